import { isFinal } from "../../../core/job.ts";
import type { AddToTotals, Aggregate } from "../../../core/totals.ts";
import type { PbsJob } from "./job.ts";

/** Holds unfinished jobs only. */
export const QUEUE_COUNTS = {
  name: "pbs-queues",
  dimensions: ["queue", "state"],
  measures: ["jobs", "cores"],
  periods: ["all"],
  shards: 1,
} as const satisfies Aggregate;

export function addQueue(job: PbsJob, add: AddToTotals): void {
  if (!isFinal(job.state)) add(QUEUE_COUNTS, 0, job, { jobs: 1, cores: job.cores ?? 0 });
}
