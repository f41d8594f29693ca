import { bucketName } from "./histogram.ts";
import { type Job, type Run, UNNAMED_SITE } from "./job.ts";
import type { JobRules } from "./job-rules.ts";
import type { AddToTotals, Aggregate, Amounts, SumsOf } from "./totals.ts";

const RUN_MEASURES = [
  "goodJobs",
  "badJobs",
  "badRuns",
  "preemptedRuns",
  "evictedRuns",
  "goodSeconds",
  "badSeconds",
  "evictedSeconds",
  "heldSeconds",
  "removedSeconds",
] as const;

/** Samples are the jobs of evicted runs. */
export const RUNS_BY_SITE = {
  name: "sites",
  dimensions: ["system", "site"],
  measures: [...RUN_MEASURES, "sizedRuns", "imageKb"],
  periods: ["hour", "day", "all"],
  shards: 1,
} as const satisfies Aggregate;

/** Samples are the jobs of failed runs. */
export const RUNS_BY_MACHINE = {
  name: "machines",
  dimensions: ["system", "site", "machine"],
  measures: RUN_MEASURES,
  periods: ["hour", "day", "all"],
  shards: 16,
} as const satisfies Aggregate;

/** Also holds the two histograms of `TIMES`. */
export const JOB_TIMES = {
  name: "times",
  dimensions: ["system", "site", "queue"],
  measures: ["waited", "ran"],
  periods: ["hour", "day", "all"],
  shards: 4,
} as const satisfies Aggregate;

export const TIMES = {
  wait: { prefix: "w", total: "waited" },
  run: { prefix: "r", total: "ran" },
} as const;

export type RunMeasures = SumsOf<typeof RUNS_BY_MACHINE>;

/** What every answer shows of a set of ended runs. */
export interface RunSums extends Omit<RunMeasures, "evictedRuns"> {
  /** The sum of the evicted, held and removed seconds. */
  preemptedSeconds: number;
}

export function runSums(sums: RunMeasures): RunSums {
  const { goodJobs, badJobs, badRuns, goodSeconds, badSeconds, evictedSeconds, heldSeconds, removedSeconds } = sums;
  const preemptedSeconds = evictedSeconds + heldSeconds + removedSeconds;
  const preempted = {
    preemptedSeconds,
    evictedSeconds,
    heldSeconds,
    removedSeconds,
    preemptedRuns: sums.preemptedRuns,
  };
  return { goodJobs, badJobs, badRuns, goodSeconds, badSeconds, ...preempted };
}

export const endedRuns = ({ goodJobs, badRuns, preemptedRuns }: RunMeasures) => goodJobs + badRuns + preemptedRuns;

function outcomeSums({ outcome, seconds }: Run): Amounts<typeof RUNS_BY_MACHINE> | null {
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

/** A run counts at its end, for its site and for its machine. */
export function addRuns(job: Job, add: AddToTotals): void {
  for (const run of job.runs) {
    const sums = outcomeSums(run);
    if (sums === null || run.end === null) continue;
    const row = { system: job.system, site: run.site ?? UNNAMED_SITE, machine: run.machine };
    if (run.machine !== null) add(RUNS_BY_MACHINE, run.end, row, sums, sums.badRuns ? job.id : undefined);
    add(RUNS_BY_SITE, run.end, row, sums, sums.evictedRuns ? job.id : undefined);
    if (run.imageSizeKb !== null)
      add(RUNS_BY_SITE, run.end, row, { sizedRuns: 1, imageKb: Math.round(run.imageSizeKb) });
  }
}

/** False where `seconds` is 0 only because the log lacks the run's start. */
export function hasKnownLength(rules: JobRules, run: Run): boolean {
  return run.start !== null || rules.statesRunLength;
}

/** A wait counts when its run starts, and the length of a job's last run when the job exits. */
export function addTimes(job: Job, rules: JobRules, add: AddToTotals): void {
  for (const run of job.runs) {
    const row = { system: job.system, site: run.site ?? UNNAMED_SITE, queue: job.queue };
    const addTime = (time: number, { prefix, total }: (typeof TIMES)[keyof typeof TIMES], seconds: number) =>
      add(JOB_TIMES, time, row, { [bucketName(prefix, seconds)]: 1, [total]: seconds });
    if (run.start !== null && run.waitedSeconds !== null) addTime(run.start, TIMES.wait, run.waitedSeconds);
    const exited = run.outcome === "succeeded" || run.outcome === "failed";
    if (exited && run.end !== null && hasKnownLength(rules, run)) addTime(run.end, TIMES.run, run.seconds);
  }
}
