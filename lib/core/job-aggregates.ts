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
  measures: [...RUN_MEASURES, "coreSeconds", "gpuSeconds", "sizedRuns", "imageKb"],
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
  // Every glidein has a name of its own.
  rowsAnItem: 250,
} as const satisfies Aggregate;

/** Also holds the two histograms of `TIMES`. */
export const JOB_TIMES = {
  name: "times",
  dimensions: ["system", "site", "queue"],
  measures: ["waited", "ran"],
  periods: ["hour", "day", "all"],
  shards: 4,
} as const satisfies Aggregate;

export const OWNER_DIMENSIONS = ["user", "group", "account", "queue"] as const;

/** Like `JOB_TIMES`, of the jobs whose records name a user, a group or an account. */
export const TIMES_BY_OWNER = {
  ...JOB_TIMES,
  name: "owner-times",
  dimensions: ["system", "site", ...OWNER_DIMENSIONS],
  shards: 8,
} as const satisfies Aggregate;

/** Jobs by their present state, if their records name any of `OWNER_DIMENSIONS`. */
export const STATES_BY_OWNER = {
  name: "owner-counts",
  dimensions: ["system", ...OWNER_DIMENSIONS, "state"],
  measures: ["count"],
  periods: ["all"],
  shards: 1,
} as const satisfies Aggregate;

type Owner = Partial<Record<(typeof OWNER_DIMENSIONS)[number], string | null>>;

export const namesOwner = (owner: Owner) => Boolean(owner.user || owner.group || owner.account);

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

function outcomeSums({ outcome, seconds }: Run): Amounts<typeof RUNS_BY_MACHINE> {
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
      return {};
  }
}

/** A run that names no cores is taken to have had what its job asked for, or else one. */
export const coresOf = (job: Job, run?: Run) => run?.cores ?? (job.cpusRequested || 1);

/** Far above any real run, and low enough that the sums of a damaged record stay exact. */
export const MAX_RUN_AMOUNT = 1e12;

export const secondsOn = (units: number, run: Run) => Math.min(Math.round(units * run.seconds), MAX_RUN_AMOUNT);

export function runRow({ system, user, group, account, queue }: Job, { site, machine }: Run) {
  return { system, site: site ?? UNNAMED_SITE, machine, user, group, account, queue };
}

/** Adds to `amounts` what only sites sum. */
export function siteAmounts(job: Job, run: Run, amounts: Amounts<typeof RUNS_BY_SITE> = outcomeSums(run)) {
  if (run.outcome !== null && run.imageSizeKb !== null) {
    amounts.sizedRuns = 1;
    amounts.imageKb = Math.round(run.imageSizeKb);
  }
  amounts.coreSeconds = secondsOn(coresOf(job, run), run);
  if (run.gpus) amounts.gpuSeconds = secondsOn(run.gpus, run);
  return amounts;
}

/** A run counts at its end, for its site and for its machine. */
export function addRuns(job: Job, add: AddToTotals): void {
  for (const run of job.runs) {
    if (run.end === null) continue;
    const [row, sums] = [runRow(job, run), outcomeSums(run)];
    if (run.machine !== null) add(RUNS_BY_MACHINE, run.end, row, sums, sums.badRuns ? job.id : undefined);
    add(RUNS_BY_SITE, run.end, row, siteAmounts(job, run, sums), sums.evictedRuns ? job.id : undefined);
  }
}

export function addState(job: Job, add: AddToTotals): void {
  if (namesOwner(job) || job.queue) add(STATES_BY_OWNER, 0, job, { count: 1 });
}

/** False where `seconds` is 0 only because the log lacks the run's start. */
export function hasKnownLength(rules: JobRules, run: Run): boolean {
  return run.start !== null || rules.statesRunLength;
}

/** A wait counts when its run starts, and the length of a job's last run when the job exits. */
export function addTimes(job: Job, rules: JobRules, add: AddToTotals): void {
  for (const run of job.runs) {
    const row = runRow(job, run);
    const addTime = (time: number, { prefix, total }: (typeof TIMES)[keyof typeof TIMES], seconds: number) => {
      const amounts = { [bucketName(prefix, seconds)]: 1, [total]: seconds };
      add(JOB_TIMES, time, row, amounts);
      if (namesOwner(job)) add(TIMES_BY_OWNER, time, row, amounts);
    };
    if (run.start !== null && run.waitedSeconds !== null) addTime(run.start, TIMES.wait, run.waitedSeconds);
    const exited = run.outcome === "succeeded" || run.outcome === "failed";
    if (exited && run.end !== null && hasKnownLength(rules, run)) addTime(run.end, TIMES.run, run.seconds);
  }
}
