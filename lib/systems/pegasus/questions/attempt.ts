import type { JobFiles } from "../entities/job-files.ts";
import { type Attempt, plainState } from "../model/attempts.ts";
import type { Submit } from "../model/job-files.ts";
import { queueSeconds, stepSeconds, sumOf, toMilliseconds } from "../model/times.ts";
import type { WorkflowAttempt, WorkflowTask } from "./answers.ts";
import type { NodeFiles } from "./files.ts";
import { firstThatFit, lastThatFit } from "./size.ts";

export type AttemptFiles = NodeFiles<JobFiles>["attempts"][number];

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
