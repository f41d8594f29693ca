import * as s from "./schema.ts";
export const JOB_STATES = ["Wait", "Idle", "Running", "Held", "Completed", "Removed"] as const;
export type JobState = (typeof JOB_STATES)[number];

/** `requeued` exited and was put back to run again; the last three lost their slot before they could exit. */
const RUN_OUTCOMES = ["succeeded", "failed", "requeued", "evicted", "held", "removed"] as const;
export type RunOutcome = (typeof RUN_OUTCOMES)[number];

/** The site that reports use for runs whose log names none. */
export const UNNAMED_SITE = "other";

export const RUN = s.object({
  site: s.textOrNull(),
  machine: s.textOrNull(),
  start: s.numberOrNull("Null when the log holds the run's end alone"),
  end: s.numberOrNull("Null, like `outcome`, while the run goes on or when its end was never logged"),
  outcome: s.orNull(s.oneOf(RUN_OUTCOMES)),
  seconds: s.number("What the run adds to reports"),
  waitedSeconds: s.numberOrNull("How long the job had been queued, holds aside, when this run started"),
  exitCode: s.numberOrNull(),
  exitSignal: s.numberOrNull(),
  imageSizeKb: s.numberOrNull("The job's latest image size when the run ended"),
  cores: s.numberOrNull("What the run held, like `gpus`"),
  gpus: s.numberOrNull(),
  reason: s.textOrNull("The batch system's message on evicting or holding it"),
  cpuSeconds: s.optional(s.numberOrNull("Only of systems that report CPU time for each run")),
  aborted: s.optional(s.boolean("It was evicted by an error in starting or supervising it, and not to make room")),
});
export type Run = s.Infer<typeof RUN>;

/** What lists show of a job. Times are epoch seconds; what the log does not say is null. */
export const JOB_ROW = s.object({
  host: s.text(),
  system: s.text(),
  id: s.text(),
  state: s.oneOf(JOB_STATES),
  since: s.number("When the job entered its state"),
  exitCode: s.numberOrNull(),
  exitSignal: s.numberOrNull(),
  submitted: s.numberOrNull(),
  started: s.numberOrNull(),
  ended: s.numberOrNull(),
  starts: s.int(),
  site: s.textOrNull("Of the latest run"),
  machine: s.textOrNull("Of the latest run"),
  user: s.textOrNull(),
  group: s.textOrNull(),
  account: s.textOrNull(),
  queue: s.textOrNull(),
  name: s.textOrNull(),
  dagNode: s.textOrNull(),
  holdReason: s.textOrNull("Of the latest hold, even after a release"),
  holdCode: s.numberOrNull(),
  holdSubcode: s.numberOrNull(),
  imageSizeKb: s.numberOrNull(),
  memoryUsedMb: s.numberOrNull(),
  memoryRequestedMb: s.numberOrNull(),
  cpusUsed: s.numberOrNull("Cores kept busy on average"),
  cpusRequested: s.numberOrNull(),
  cpuSeconds: s.numberOrNull(),
  queuedSeconds: s.number("Finished stretches only, as are runningSeconds and heldSeconds"),
  runningSeconds: s.number(),
  heldSeconds: s.number(),
  gpusRequested: s.numberOrNull(),
  waitReason: s.textOrNull("The scheduler's own word on why it waits"),
  estimatedStart: s.numberOrNull(),
});
export type JobRow = s.Infer<typeof JOB_ROW>;

const { state, holdCode, holdSubcode, holdReason } = JOB_ROW.fields;
const HOLD = s.object({ holdCode, holdSubcode, holdReason }, "Of a change to Held, where the log keeps each cause");
export type Hold = s.Infer<typeof HOLD>;

export const STATE_CHANGE = s.object({ state, at: s.number(), hold: s.optional(HOLD) });
export type StateChange = s.Infer<typeof STATE_CHANGE>;

export interface Job extends JobRow {
  runs: Run[];
  changes: StateChange[];
  /** Paths of the files that hold its events, sorted. */
  files: string[];
}

export const JOB_OUTCOMES = ["succeeded", "failed", "removed"] as const;
export const JOB_OUTCOME = s.orNull(s.oneOf(JOB_OUTCOMES), "Null until it is over, or if no log says how it ended");
export type JobOutcome = s.Infer<typeof JOB_OUTCOME>;

/** The last run decides, as in the report: a job that was killed at its time limit may still have the exit code 0. */
export function outcomeOf({ state, runs, exitCode, exitSignal }: Job): JobOutcome {
  if (state !== "Completed") return state === "Removed" ? "removed" : null;
  const last = runs.at(-1)?.outcome;
  if (last === "succeeded" || last === "failed") return last;
  return exitCode || exitSignal ? "failed" : exitCode === 0 ? "succeeded" : null;
}

export function withOutcome(job: Job): Job & { outcome: JobOutcome } {
  return { ...job, outcome: outcomeOf(job) };
}

export function isFinal(state: string): boolean {
  return state === "Completed" || state === "Removed";
}

export function jobRow({ runs: _runs, changes: _changes, files: _files, ...row }: Job): JobRow {
  return row;
}

export function zeroCounts(): Record<JobState, number> {
  return { Wait: 0, Idle: 0, Running: 0, Held: 0, Completed: 0, Removed: 0 };
}
