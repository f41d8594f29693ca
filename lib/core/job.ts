export const JOB_STATES = ["Wait", "Idle", "Running", "Held", "Completed", "Removed"] as const;
export type JobState = (typeof JOB_STATES)[number];

/** `requeued` exited and was put back to run again; the last three lost their slot before they could exit. */
export const RUN_OUTCOMES = ["succeeded", "failed", "requeued", "evicted", "held", "removed"] as const;
export type RunOutcome = (typeof RUN_OUTCOMES)[number];

/** The site that reports use for runs whose log names none. */
export const UNNAMED_SITE = "other";

export type Hold = Pick<JobRow, "holdCode" | "holdSubcode" | "holdReason">;

export interface StateChange {
  state: JobState;
  at: number;
  /** Of a change to Held, where the log keeps the cause of each hold. */
  hold?: Hold;
}

export interface Run {
  site: string | null;
  machine: string | null;
  /** Null when the log holds the run's end alone. */
  start: number | null;
  /** Null, like `outcome`, while the run goes on or when its end was never logged. */
  end: number | null;
  outcome: RunOutcome | null;
  /** What the run adds to reports. */
  seconds: number;
  /** How long the job had been queued, holds aside, when this run started. */
  waitedSeconds: number | null;
  exitCode: number | null;
  exitSignal: number | null;
  /** The job's latest image size when the run ended. */
  imageSizeKb: number | null;
  /** What the run held, like `gpus`. Null where the log does not say. */
  cores: number | null;
  gpus: number | null;
  /** The batch system's message on evicting or holding it. */
  reason: string | null;
  /** Only of systems that report CPU time for each run. Otherwise usage takes that of the job. */
  cpuSeconds?: number | null;
  /** It was evicted by an error in starting or supervising it, and not to make room. */
  aborted?: true;
}

/** What lists show of a job. Times are epoch seconds; what the log does not say is null. */
export interface JobRow {
  host: string;
  system: string;
  id: string;
  state: JobState;
  /** When the job entered `state`. */
  since: number;
  exitCode: number | null;
  exitSignal: number | null;
  submitted: number | null;
  started: number | null;
  ended: number | null;
  starts: number;
  /** Of the latest run, like `machine`. */
  site: string | null;
  machine: string | null;
  user: string | null;
  group: string | null;
  account: string | null;
  queue: string | null;
  name: string | null;
  dagNode: string | null;
  /** Of the latest hold, even after a release. */
  holdReason: string | null;
  holdCode: number | null;
  holdSubcode: number | null;
  imageSizeKb: number | null;
  memoryUsedMb: number | null;
  memoryRequestedMb: number | null;
  /** Cores kept busy on average, such as 0.93. */
  cpusUsed: number | null;
  cpusRequested: number | null;
  cpuSeconds: number | null;
  /** These three sum finished stretches only, so they do not depend on the clock. */
  queuedSeconds: number;
  runningSeconds: number;
  heldSeconds: number;
  gpusRequested: number | null;
  /** The scheduler's own word on why a job waits, and on when it will start. */
  waitReason: string | null;
  estimatedStart: number | null;
}

export interface Job extends JobRow {
  runs: Run[];
  changes: StateChange[];
  /** Paths of the files that hold its events, sorted. */
  files: string[];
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
