import {
  failedPublications,
  hasJobsToResubmit,
  isMostlyFailing,
  isStale,
  isStalled,
  needsNewTask,
  resubmitBy,
} from "../model/condition.ts";
import { type FailureCategory, isKilled } from "../model/report.ts";
import type { TaskRow } from "../model/task.ts";
import { type Remedy, remedyFor } from "./exit-codes.ts";

export const NEXT_ACTIONS = ["resubmit", "new-task", "recovery-task", "kill", "publish", "inspect", "query"] as const;

export interface NextStep {
  action: (typeof NEXT_ACTIONS)[number];
  advice: string;
  /** Quoted for a POSIX shell. */
  command: string;
}

/** CRAB's default request and its ceiling, for a job with one core. */
const MEMORY_MB = { usual: 2000, most: 5000, step: 500 };
const RUNTIME_MINUTES = { usual: 1250, most: 2750, step: 250 };

const FAILURE_ADVICE: Record<FailureCategory, string> = {
  CannotLocateFile: "The data catalogue may have been down. Check that the dataset is on disk",
  StageoutDenied: "Get write access at the destination, and test it with crab checkwrite",
  TooManyJobs: "Put more work in each job, or split the input between tasks",
  RequestTooLarge: "Request less",
  ProxyProblem: "Renew your credential with crab createmyproxy",
  SchedulerUnreachable: "The fault was the service's. Wait a little",
  TapeRecallTimeout: "The input did not come from tape in time. Check that the dataset is on disk",
  Unknown: "Mend what the reason names",
};

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** A report that was saved without its first line names no directory, but CRAB can make one from the task's name. */
function crab(task: TaskRow, command: string, ...options: string[]): string {
  const directory = task.projectDirectory ?? task.requestName ?? task.taskName;
  const line = ["crab", command, "-d", shellWord(directory), ...options].join(" ");
  return task.projectDirectory === null ? `crab remake --task=${shellWord(task.taskName)}; ${line}` : line;
}

/** A quarter above all that the task is known to have asked for or used; none if that is at the ceiling already. */
function raised(option: string, limits: typeof MEMORY_MB, known: readonly number[]): string[] {
  const highest = Math.max(limits.usual, ...known);
  if (highest >= limits.most) return [];
  return [`${option}=${Math.min(limits.most, Math.ceil((highest * 1.25) / limits.step) * limits.step)}`];
}

function figuresIn(task: TaskRow, pattern: RegExp): number[] {
  const texts = [...task.warnings, ...task.errorMessages.map(({ message }) => message)];
  return texts.flatMap((text) => Array.from(text.matchAll(pattern), (match) => Number(match[1] ?? match[2])));
}

function resubmission(task: TaskRow): NextStep {
  const remedies = Object.keys(task.errorCounts).map(remedyFor);
  const needs = (remedy: Remedy) => remedies.includes(remedy);
  const memory = [
    task.runSummary?.memoryMb?.max ?? 0,
    ...figuresIn(task, /(?:Task requests |requested value \()(\d{1,6}) MB|\((\d{1,6}) used vs/g),
  ];
  const minutes = [
    (task.runSummary?.runtimeSeconds?.max ?? 0) / 60,
    ...figuresIn(task, /(?:Task requests |requested value \()(\d{1,6}) min/g),
  ];
  const options = [
    ...(needs("memory") ? raised("--maxmemory", MEMORY_MB, memory) : []),
    ...(needs("runtime") ? raised("--maxjobruntime", RUNTIME_MINUTES, minutes) : []),
  ];
  const atCeiling = options.length < Number(needs("memory")) + Number(needs("runtime"));
  const advice =
    needs("new-task") || atCeiling
      ? "Resubmit the failed jobs, but expect those with a fault of their own to fail again: they need a new task."
      : "Resubmit the failed jobs.";
  return { action: "resubmit", advice, command: crab(task, "resubmit", ...options) };
}

function newTask(task: TaskRow): NextStep {
  const first = isKilled(task)
    ? "Check the destination site and your quota there"
    : task.bootstrapFailed
      ? "The fault was the scheduler's. Tell CRAB support"
      : FAILURE_ADVICE[task.failureCategory ?? "Unknown"];
  const advice = `${first}, then submit a new task under a new request name. This one cannot be resubmitted.`;
  return { action: "new-task", advice, command: "crab submit" };
}

export function queryAgain(task: TaskRow): NextStep {
  const status = crab(task, "status");
  return task.stale?.cause === "proxy"
    ? { action: "query", advice: "Renew the proxy.", command: `voms-proxy-init --voms cms --valid 192:00; ${status}` }
    : { action: "query", advice: "Ask for the status again.", command: status };
}

/** Null if there is nothing to do. */
export function nextStep(task: TaskRow, now: number): NextStep | null {
  if (needsNewTask(task)) return newTask(task);
  if (task.failed && task.statusOnServer === "KILLFAILED") {
    return { action: "kill", advice: "The task was not killed. Try again.", command: crab(task, "kill") };
  }
  if (isMostlyFailing(task)) {
    const advice = "Find the cause before more jobs fail. If it is in the task, kill it and submit a new one.";
    return { action: "inspect", advice, command: crab(task, "status", "--verboseErrors") };
  }
  const inTime = now < (resubmitBy(task) ?? Number.POSITIVE_INFINITY);
  if (hasJobsToResubmit(task) && inTime) return resubmission(task);
  if (hasJobsToResubmit(task)) {
    const advice = "It is too late for crab resubmit. List the unprocessed input, and submit a recovery task for it.";
    return { action: "recovery-task", advice, command: crab(task, "report") };
  }
  if (isStale(task)) return queryAgain(task);
  if (isStalled(task)) {
    const advice = "See where the jobs wait. If none has started, tell CRAB support.";
    return { action: "inspect", advice, command: crab(task, "status", "--long") };
  }
  if (failedPublications(task) === 0 || !inTime) return null;
  return {
    action: "publish",
    advice: "Publish the failed files again.",
    command: crab(task, "resubmit", "--publication"),
  };
}
