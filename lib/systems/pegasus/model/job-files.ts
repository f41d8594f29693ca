/** What a submit file says. Macros are left as they are. */
export interface Submit {
  site: string | null;
  transformation: string | null;
  derivation: string | null;
  cores: number | null;
  executable: string | null;
  arguments: string | null;
  input: string | null;
  output: string | null;
  error: string | null;
  maxWallSeconds: number | null;
}

/** What joins a submit file to its node, its output and its sub-workflow. */
export interface SubmitLinks {
  node: string | null;
  jobClass: number | null;
  /** The tasks of a clustered job. */
  clusterSize: number | null;
  /** With the file's own macros filled in and its `initialdir` in front. */
  outputPath: string | null;
  errorPath: string | null;
  /** The DAG that the job runs, as a path on the submit host. */
  childDag: string | null;
}

/** One task, as `pegasus-kickstart` recorded it. */
export interface Invocation {
  transformation: string | null;
  derivation: string | null;
  resource: string | null;
  user: string | null;
  hostname: string | null;
  cwd: string | null;
  /** The HTCondor job that it ran in. */
  schedId: string | null;
  start: number | null;
  durationSeconds: number | null;
  cpuSeconds: number | null;
  maxRssKb: number | null;
  exitCode: number | null;
  signal: number | null;
  /** Why the program could not be started. */
  failure: string | null;
  executable: string | null;
  arguments: string | null;
}

/** What statistics need of a task. */
export type BriefTask = Pick<
  Invocation,
  "transformation" | "resource" | "schedId" | "durationSeconds" | "cpuSeconds"
> & {
  failed: boolean;
};

/** A record with the task's captured text, which is stored apart. */
export interface InvocationRecord {
  invocation: Invocation;
  stdout: string;
  stderr: string;
}

/** The summary line of a clustered job. */
export interface Cluster {
  tasks: number | null;
  succeeded: number | null;
  failed: number | null;
  durationSeconds: number | null;
  start: number | null;
}

/** What PegasusLite, the wrapper script, wrote to stderr. With no exit code, the job was cut short. */
export interface Wrapper {
  host: string | null;
  exitCode: number | null;
}

export function taskFailed({
  exitCode,
  signal,
  failure,
}: Pick<Invocation, "exitCode" | "signal" | "failure">): boolean {
  return (exitCode ?? 0) !== 0 || signal !== null || failure !== null;
}
