import { jobsIn } from "./facts.ts";
import { isBeingResubmitted, isKilled } from "./report.ts";
import type { TaskRow } from "./task.ts";

export const TASK_STATES = [
  "not queried",
  "submitted",
  "waiting for tape",
  "starting",
  "running",
  "resubmitted",
  "finished",
  "failed",
  "killed",
  "killed by CRAB",
  "refused",
  "not submitted",
  "not started",
  "not resubmitted",
  "not killed",
  "purged",
  "unknown",
  "dismissed",
] as const;
export type TaskState = (typeof TASK_STATES)[number];

const SERVER_WORDS = new Map<string, TaskState>([
  ["SUBMITREFUSED", "refused"],
  ["SUBMITFAILED", "not submitted"],
  ["RESUBMITFAILED", "not resubmitted"],
  ["KILLFAILED", "not killed"],
]);

/** The task's state in a word or two, which tells apart what one status lumps together. */
export function stateWords(task: TaskRow): TaskState {
  if (task.dismissed) return "dismissed";
  if (!task.queried) return "not queried";
  const killed = task.failed ? "killed by CRAB" : "killed";
  switch (task.status) {
    case "WaitingForRecovery":
      if (task.bootstrapFailed) return "not started";
      return SERVER_WORDS.get(task.statusOnServer) ?? (isKilled(task) ? killed : "failed");
    case "Submitted":
      return isBeingResubmitted(task) ? "resubmitted" : "submitted";
    case "Bootstrapped":
      return "starting";
    case "TapeRecall":
      return "waiting for tape";
    case "InProgress":
      return "running";
    case "CrabFinished":
      return "finished";
    default:
      return task.stale?.cause === "purged" ? "purged" : "unknown";
  }
}

/** Why it failed, in CRAB's own words, if it gave any. */
export function failureText(task: TaskRow): string | null {
  const killedByCrab = task.warnings[task.warningCategories.indexOf("KilledByCrab")];
  return task.failureReason ?? killedByCrab ?? task.holdReason;
}

export function failedJobsText(task: TaskRow): string | null {
  return task.jobsTotal === null ? null : `${jobsIn(task, "failed")} of ${task.jobsTotal} jobs failed`;
}
