import { jobsIn } from "./facts.ts";
import { isKilled, isUnderWay } from "./report.ts";
import type { TaskRow } from "./task.ts";
import { LIFETIME_SECONDS, RESUBMIT_SECONDS } from "./task-name.ts";

/** Lists use these; alerts do too, unless they are configured otherwise. */
export const THRESHOLDS = {
  deadlineDays: 3,
  /** A little over the default time limit of a job. */
  stalledHours: 24,
  bootstrapHours: 1,
  failingShare: 0.5,
  failingJobs: 10,
} as const;

/** Null if the task's name does not tell when it was submitted. */
export function resubmitBy({ submitted }: Pick<TaskRow, "submitted">): number | null {
  return submitted === null ? null : submitted + RESUBMIT_SECONDS;
}

/** It failed in a way that `crab resubmit` cannot mend, as it has no jobs or was killed. */
export function needsNewTask(task: TaskRow): boolean {
  const neverStarted = ["SUBMITREFUSED", "SUBMITFAILED", "FAILED"].includes(task.statusOnServer);
  return task.failed && (neverStarted || task.bootstrapFailed || isKilled(task));
}

export function hasJobsToResubmit(task: TaskRow): boolean {
  if (task.failed) return !needsNewTask(task) && task.statusOnServer !== "KILLFAILED";
  return task.status === "InProgress" && jobsIn(task, "failed") > 0;
}

export function isNearDeadline(
  task: Pick<TaskRow, "submitted">,
  now: number,
  days: number = THRESHOLDS.deadlineDays,
): boolean {
  const left = (resubmitBy(task) ?? 0) - now;
  return left > 0 && left <= days * 86_400;
}

/** Its scheduler has dropped it, so nothing can be done about it any more. */
export function isPastLifetime({ submitted }: Pick<TaskRow, "submitted">, now: number): boolean {
  return submitted !== null && now >= submitted + LIFETIME_SECONDS;
}

/** Measured between reports, not by the clock: a task that nobody has queried is not known to be stuck. */
export function secondsUnchanged(task: TaskRow): number {
  return Math.max(task.reportedAt - task.unchangedSince, task.bootstrapSeconds ?? 0);
}

export function isStalled(
  task: TaskRow,
  hours: number = THRESHOLDS.stalledHours,
  bootstrapHours: number = THRESHOLDS.bootstrapHours,
): boolean {
  if (!isUnderWay(task.status) || task.status === "TapeRecall" || task.statusOnServer === "UPLOADED") return false;
  return secondsUnchanged(task) >= (task.status === "Bootstrapped" ? bootstrapHours : hours) * 3600;
}

/** More than `share` of the jobs that have ended so far have failed. */
export function isMostlyFailing(
  task: TaskRow,
  share: number = THRESHOLDS.failingShare,
  leastJobs: number = THRESHOLDS.failingJobs,
): boolean {
  const failed = jobsIn(task, "failed");
  return task.status === "InProgress" && failed >= leastJobs && failed > share * (failed + jobsIn(task, "finished"));
}

/** Old clients say `finished`. */
export function publishedFiles({ publication }: TaskRow): number {
  return (publication?.fileCounts.done ?? 0) + (publication?.fileCounts.finished ?? 0);
}

export function failedPublications({ publication }: TaskRow): number {
  return publication?.fileCounts.failed ?? 0;
}

/** Queries fail while the task may still change, so what is shown may be wrong. */
export function isStale({ stale, status, lastKnown }: TaskRow): boolean {
  return stale !== null && stale.cause !== "purged" && (lastKnown?.status ?? status) !== "CrabFinished";
}

/** The most pressing first. */
export const ATTENTION_REASONS = [
  "failed",
  "deadline",
  "mostly-failing",
  "stalled",
  "stale",
  "publication-failed",
  "input-skipped",
] as const;
export type AttentionReason = (typeof ATTENTION_REASONS)[number];

/** The reasons that its reports give. Which of them hold at a given time is for `reasonsAt` to say. */
export function standingReasons(task: TaskRow): AttentionReason[] {
  const holds: Record<AttentionReason, boolean> = {
    failed: task.failed,
    deadline: hasJobsToResubmit(task),
    "mostly-failing": isMostlyFailing(task),
    stalled: isStalled(task),
    stale: isStale(task),
    "publication-failed": failedPublications(task) > 0,
    "input-skipped": task.warningCategories.includes("BlocksSkipped"),
  };
  return task.dismissed ? [] : ATTENTION_REASONS.filter((reason) => holds[reason]);
}

export function reasonsAt(
  now: number,
  task: Pick<TaskRow, "submitted">,
  standing: readonly AttentionReason[],
): AttentionReason[] {
  return isPastLifetime(task, now)
    ? []
    : standing.filter((reason) => reason !== "deadline" || isNearDeadline(task, now));
}
