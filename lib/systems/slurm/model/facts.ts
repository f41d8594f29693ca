/** One row of `sacct` or one jobcomp record: a job from one submission or requeue to its end. Times are epoch seconds. */
export interface Attempt {
  type: "sacct" | "jobcomp";
  /** The first word, such as CANCELLED. */
  state: string;
  ran: boolean;
  /** What the brackets hold, if the row stands for several tasks of an array. */
  range: string | undefined;
  cluster: string | undefined;
  user: string | undefined;
  group: string | undefined;
  account: string | undefined;
  partition: string | undefined;
  name: string | undefined;
  reason: string | undefined;
  submit: number | undefined;
  start: number | undefined;
  end: number | undefined;
  /** Left out while the job runs, so that listing it again says nothing new. */
  wallSeconds: number | undefined;
  limitSeconds: number | undefined;
  /** Never 0, which Slurm also prints where it has no code. */
  exitCode: number | undefined;
  exitSignal: number | undefined;
  machine: string | undefined;
  cores: number | undefined;
  gpus: number | undefined;
  cpusRequested: number | undefined;
  gpusRequested: number | undefined;
  memoryRequestedMb: number | undefined;
  cpuSeconds: number | undefined;
}

/** A step of the attempt that was submitted, or else started, at `of`. */
export interface Step {
  type: "step";
  of: number;
  name: string;
  memoryKb: number;
  cpuSeconds: number;
}

/** What `squeue` says of a pending job. The database's Reason lags, and it has no estimate. */
interface Waiting {
  type: "waiting";
  submit: number;
  reason: string | undefined;
  estimatedStart: number | undefined;
}

/** Told to an array: this task has a row of its own. The last to leave the range takes over the array's raw id. */
interface TaskListed {
  type: "task";
  task: number | "last";
  submit: number | undefined;
}

export type JobFact = Attempt | Step | Waiting | TaskListed;

export const isAttempt = (fact: JobFact): fact is Attempt => fact.type === "sacct" || fact.type === "jobcomp";
