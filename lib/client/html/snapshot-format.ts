import type { Job } from "../../core/job.ts";
import type { RunSums } from "../../core/job-aggregates.ts";

export type Parameters = Record<string, string | number | undefined>;

/** What a report file holds in place of a service. */
export interface Snapshot {
  at: number;
  /** By `answerKey`. Each list is whole. */
  answers: Record<string, unknown>;
  /** By system and id. */
  jobs: Job[];
  /** With those that a limit left out. */
  jobCount: number;
  /** Every limit that left something out, in words. */
  omissions: string[];
}

/** The same for the same question, however it is paged. */
export function answerKey(route: string, parameters: Parameters = {}): string {
  const given = Object.entries(parameters).filter(([name, value]) => value !== undefined && name !== "limit");
  return JSON.stringify([route, ...given.map(([name, value]) => `${name}=${value}`).sort()]);
}

/** A route or a dashboard address, with each value encoded. */
export function address(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map((value) => encodeURIComponent(value)));
}

/** What ranks sites, both in their table and for a place in a report file. */
export function lostRuns({ badRuns, preemptedRuns }: RunSums): number {
  return badRuns + preemptedRuns;
}
