import { isFinal } from "../../../core/job.ts";
import type { AddToTotals, Aggregate } from "../../../core/totals.ts";
import type { PbsJob } from "./job.ts";
import type { PbsRun } from "./runs.ts";

export const USAGE_DIMENSIONS = ["user", "group", "account", "queue"] as const;

/** Rows: the dimensions above, with empty text where the logs name none. */
export const PBS_USAGE: Aggregate = { name: "pbs-usage", periods: ["hour", "day", "all"], shards: 16 };
/** Rows: queue, state. Holds unfinished jobs only. */
export const QUEUE_COUNTS: Aggregate = { name: "pbs-queues", periods: ["all"], shards: 1 };

function usageSums(run: PbsRun): Record<string, number> {
  const coreSeconds = run.seconds * (run.cores ?? 1);
  const sums: Record<string, number> =
    run.outcome === "requeued" ? { coreSeconds, reruns: 1, lostCoreSeconds: coreSeconds } : { coreSeconds, jobs: 1 };
  if (run.outcome === "failed") sums.failedJobs = 1;
  if (run.cpuSeconds !== null) {
    sums.cpuSeconds = run.cpuSeconds;
    // Efficiency leaves out the runs that report no CPU time, such as Torque's lost attempts.
    sums.measuredCoreSeconds = coreSeconds;
  }
  return sums;
}

export function addUsage(job: PbsJob, post: AddToTotals): void {
  const row = USAGE_DIMENSIONS.map((dimension) => job[dimension] ?? "");
  for (const run of job.runs) if (run.end !== null) post(PBS_USAGE, run.end, row, usageSums(run));
}

export function addQueue(job: PbsJob, post: AddToTotals): void {
  if (!isFinal(job.state)) post(QUEUE_COUNTS, 0, [job.queue ?? "", job.state], { jobs: 1, cores: job.cores ?? 0 });
}
