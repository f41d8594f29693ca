import { isFinal } from "../../../core/job.ts";
import type { AddToTotals, Aggregate } from "../../../core/totals.ts";
import type { PbsJob } from "./job.ts";
import type { PbsRun } from "./runs.ts";

export const USAGE_DIMENSIONS = ["user", "group", "account", "queue"] as const;

export const PBS_USAGE = {
  name: "pbs-usage",
  dimensions: USAGE_DIMENSIONS,
  measures: ["jobs", "failedJobs", "reruns", "coreSeconds", "lostCoreSeconds", "cpuSeconds", "measuredCoreSeconds"],
  periods: ["hour", "day", "all"],
  shards: 16,
} as const satisfies Aggregate;

/** Holds unfinished jobs only. */
export const QUEUE_COUNTS = {
  name: "pbs-queues",
  dimensions: ["queue", "state"],
  measures: ["jobs", "cores"],
  periods: ["all"],
  shards: 1,
} as const satisfies Aggregate;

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

export function addUsage(job: PbsJob, add: AddToTotals): void {
  for (const run of job.runs) if (run.end !== null) add(PBS_USAGE, run.end, job, usageSums(run));
}

export function addQueue(job: PbsJob, add: AddToTotals): void {
  if (!isFinal(job.state)) add(QUEUE_COUNTS, 0, job, { jobs: 1, cores: job.cores ?? 0 });
}
