import type { Job, JobOutcome } from "../../core/job.ts";
import type { RunSums } from "../../core/job-aggregates.ts";
import { addressOf } from "../address.ts";

/** What a report file holds in place of a service. */
export interface Snapshot {
  at: number;
  /** The window of its sums, if it has one. */
  from?: number;
  to?: number;
  /** Of its summed days and months, unless that is UTC. */
  timezone?: string;
  /** By `answerKey`. Each list is whole. */
  answers: Record<string, unknown>;
  /** By system and id. */
  jobs: (Job & { outcome: JobOutcome })[];
  /** With those that a limit left out. */
  jobCount: number;
  /** Every limit that left something out, in words. */
  omissions: string[];
}

/** The same for the same question, however it is paged. */
export function answerKey(path: string, parameters: object = {}): string {
  const given = Object.entries(parameters).filter(([name]) => name !== "limit" && name !== "host");
  return addressOf(path, Object.fromEntries(given.sort()));
}

/** Those that the dashboard offers and a file holds. The first is the usual one. */
export const USAGE_GROUPINGS = [
  "month,group",
  "month,account",
  "month,user",
  "month",
  "group,user",
  "user",
  "group",
  "account",
  "queue",
  "site",
  "system",
] as const;

/** What ranks sites, both in their table and for a place in a report file. */
export function lostRuns({ badRuns, preemptedRuns }: RunSums): number {
  return badRuns + preemptedRuns;
}
