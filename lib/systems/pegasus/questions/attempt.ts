import type { JobFiles } from "../entities/job-files.ts";
import { type Attempt, plainState } from "../model/attempts.ts";
import type { Cluster, Invocation, Submit } from "../model/job-files.ts";
import { queueSeconds, stepSeconds, sumOf, toMilliseconds } from "../model/times.ts";
import type { NodeFiles } from "./files.ts";
import { firstThatFit, lastThatFit } from "./size.ts";

export type AttemptFiles = NodeFiles<JobFiles>["attempts"][number];

interface WorkflowEvent {
  /** From 1, within the attempt. */
  number: number;
  at: number;
  state: string;
  code: number | null;
  reason: string | null;
}

export type WorkflowTask = { number: number } & Omit<Invocation, "schedId">;

export interface WorkflowAttempt extends Omit<Attempt, "events" | "run">, Submit {
  /** From 1. */
  number: number;
  /** Its HTCondor job, for `/v1/jobs/{host}/{system}/{id}`. That is known if a job log was read too. */
  job: { host: string; system: "condor"; id: string } | null;
  /** The worker node. */
  machine: string | null;
  remoteUser: string | null;
  remoteDirectory: string | null;
  queueSeconds: number | null;
  /** By DAGMan's times. */
  runSeconds: number | null;
  postSeconds: number | null;
  /** By the tasks' own records, like `cpuSeconds`. */
  taskSeconds: number | null;
  cpuSeconds: number | null;
  cluster: (Cluster & { overheadSeconds: number | null }) | null;
  stdoutFile: string | null;
  stderrFile: string | null;
  /** Very many events are cut at their start, and very many tasks at their end. */
  events: WorkflowEvent[];
  taskCount: number;
  tasks: WorkflowTask[];
}

const NO_SUBMIT: Submit = {
  site: null,
  transformation: null,
  derivation: null,
  cores: null,
  executable: null,
  arguments: null,
  input: null,
  output: null,
  error: null,
  maxWallSeconds: null,
};

export function tasksOf({ output }: AttemptFiles): WorkflowTask[] {
  return output?.invocations.map(({ schedId: _schedId, ...task }, index) => ({ number: index + 1, ...task })) ?? [];
}

interface AttemptContext {
  host: string;
  number: number;
  submit: Submit | undefined;
  files: AttemptFiles;
  /** For its events, and again for its tasks. */
  maxBytes: number;
}

export function attemptView(
  logged: Attempt,
  { host, number, submit, files, maxBytes }: AttemptContext,
): WorkflowAttempt {
  const { events, run: _run, ...attempt } = logged;
  const tasks = tasksOf(files);
  const [first] = tasks;
  const taskSeconds = sumOf(tasks.map((task) => task.durationSeconds));
  const cluster = files.output?.cluster ?? null;
  const clusterSeconds = cluster?.durationSeconds ?? null;
  const overheadSeconds =
    clusterSeconds === null || taskSeconds === null ? null : toMilliseconds(clusterSeconds - taskSeconds);
  const numbered = events.map(({ at, state, code = null, reason = null }, index) => ({
    number: index + 1,
    at,
    state: plainState(state),
    code,
    reason,
  }));
  return {
    number,
    ...attempt,
    ...(submit ?? NO_SUBMIT),
    job: attempt.schedId === null ? null : { host, system: "condor", id: attempt.schedId },
    site: first?.resource ?? attempt.site ?? submit?.site ?? null,
    transformation: submit?.transformation ?? first?.transformation ?? null,
    derivation: submit?.derivation ?? (tasks.length === 1 ? first?.derivation : null) ?? null,
    machine: first?.hostname ?? files.error?.wrapper?.host ?? null,
    remoteUser: first?.user ?? null,
    remoteDirectory: first?.cwd ?? null,
    queueSeconds: queueSeconds(attempt),
    runSeconds: stepSeconds(attempt.main),
    postSeconds: stepSeconds(attempt.post),
    taskSeconds,
    cpuSeconds: sumOf(tasks.map((task) => task.cpuSeconds)),
    cluster: cluster && { ...cluster, overheadSeconds },
    stdoutFile: files.output?.path ?? null,
    stderrFile: files.error?.path ?? null,
    events: lastThatFit(numbered, maxBytes),
    taskCount: tasks.length,
    tasks: firstThatFit(tasks, maxBytes),
  };
}
