import { needsNewTask, publishedFiles } from "../model/condition.ts";
import { isKilled, isUnderWay } from "../model/report.ts";
import type { TaskRow } from "../model/task.ts";

/** The longest that a task goes without a poll, and an unchanged one without a record, until it has ended. */
export const REFRESH_SECONDS = 3 * 3600;
/** The client says that the scheduler has purged a task of this age, and asks no further. */
const PURGE_SECONDS = 40 * 86_400;
const UNCHANGED_POLLS_TO_SLOW_DOWN = 3;

export function isPurged({ submitted }: Pick<TaskRow, "submitted">, now: number): boolean {
  return submitted !== null && now >= submitted + PURGE_SECONDS;
}

function isPublished(task: TaskRow): boolean {
  const { state = "disabled", filesTotal = null } = task.publication ?? {};
  return state === "disabled" || (state === "reported" && publishedFiles(task) >= (filesTotal ?? 0));
}

/** Nothing more will happen to it, unless its owner does something. */
function hasEnded(task: TaskRow, now: number): boolean {
  if (isPurged(task, now) || task.stale?.cause === "purged" || needsNewTask(task)) return true;
  if (task.status === "CrabFinished") return isPublished(task);
  return isKilled(task) && task.pendingCommand === null && !task.failed;
}

/**
 * How many rounds of polling to pass over, after this many polls in a row with the same report; null for all.
 * A task that is under way can fail at any time, so it never misses two rounds in a row.
 */
export function roundsToSkip(task: TaskRow, unchangedPolls: number, now: number): number | null {
  if (hasEnded(task, now)) return null;
  if (isUnderWay(task.status) || task.status === "Unknown")
    return Number(unchangedPolls >= UNCHANGED_POLLS_TO_SLOW_DOWN);
  return 2 ** Math.min(unchangedPolls, 10) - 1;
}
