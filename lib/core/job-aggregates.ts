import { bucketName } from "./histogram.ts";
import { type Job, type Run, UNNAMED_SITE } from "./job.ts";
import type { AddToTotals, Aggregate, Sums } from "./totals.ts";

/** Rows: system, site. Samples are the jobs of evicted runs. */
export const RUNS_BY_SITE: Aggregate = { name: "sites", periods: ["hour", "day", "all"], shards: 1 };
/** Rows: system, site, machine. Samples are the jobs of failed runs. */
export const RUNS_BY_MACHINE: Aggregate = { name: "machines", periods: ["hour", "day", "all"], shards: 16 };
/** Rows: system, site, queue (or empty). Sums: the histograms of `TIMES`, and their totals. */
export const JOB_TIMES: Aggregate = { name: "times", periods: ["hour", "day", "all"], shards: 4 };

export const TIMES = {
  wait: { prefix: "w", total: "waited" },
  run: { prefix: "r", total: "ran" },
} as const;

function outcomeSums({ outcome, seconds }: Run): Sums | null {
  switch (outcome) {
    case "succeeded":
      return { goodJobs: 1, goodSeconds: seconds };
    case "failed":
      return { badJobs: 1, badRuns: 1, badSeconds: seconds };
    case "requeued":
      return { badRuns: 1, badSeconds: seconds };
    case "evicted":
      return { preemptedRuns: 1, evictedSeconds: seconds, evictedRuns: 1 };
    case "held":
      return { preemptedRuns: 1, heldSeconds: seconds };
    case "removed":
      return { preemptedRuns: 1, removedSeconds: seconds };
    case null:
      return null;
  }
}

/** Books each ended run at its end, to its site and to its machine. */
export function addRuns(job: Job, post: AddToTotals): void {
  for (const run of job.runs) {
    const sums = outcomeSums(run);
    if (sums === null || run.end === null) continue;
    const site = run.site ?? UNNAMED_SITE;
    if (run.machine !== null) {
      post(RUNS_BY_MACHINE, run.end, [job.system, site, run.machine], sums, sums.badRuns ? job.id : undefined);
    }
    const siteRow = [job.system, site];
    post(RUNS_BY_SITE, run.end, siteRow, sums, sums.evictedRuns ? job.id : undefined);
    if (run.imageSizeKb !== null)
      post(RUNS_BY_SITE, run.end, siteRow, { sizedRuns: 1, imageKb: Math.round(run.imageSizeKb) });
  }
}

/** False where `seconds` is 0 only because an HTCondor log lacks the run's start. PBS states the time itself. */
export function hasKnownLength(job: Job, run: Run): boolean {
  return run.start !== null || job.system === "pbs";
}

/** Books each wait when its run starts, and the length of a job's last run when the job exits. */
export function addTimes(job: Job, post: AddToTotals): void {
  for (const run of job.runs) {
    const row = [job.system, run.site ?? UNNAMED_SITE, job.queue ?? ""];
    const aggregate = (time: number, { prefix, total }: (typeof TIMES)[keyof typeof TIMES], seconds: number) =>
      post(JOB_TIMES, time, row, { [bucketName(prefix, seconds)]: 1, [total]: seconds });
    if (run.start !== null && run.waitedSeconds !== null) aggregate(run.start, TIMES.wait, run.waitedSeconds);
    const exited = run.outcome === "succeeded" || run.outcome === "failed";
    if (exited && run.end !== null && hasKnownLength(job, run)) aggregate(run.end, TIMES.run, run.seconds);
  }
}
