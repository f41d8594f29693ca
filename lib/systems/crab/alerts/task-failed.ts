import * as z from "zod";
import type { Notice } from "../../../core/alert.ts";
import type { EntityRule } from "../../../core/alert-rule.ts";
import { utcTime } from "../../../util/wording.ts";
import { TASKS } from "../entities.ts";
import { jobsIn } from "../model/facts.ts";
import { type FailedReport, type Failure, failureOf } from "../model/failures.ts";
import { stateWords } from "../model/headline.ts";
import { hasAllJobCounts } from "../model/report.ts";
import type { Task, TaskRow } from "../model/task.ts";
import { aboutTask, CUT_OFF_SECONDS, problemNotice } from "./task-notice.ts";

const TITLE = "CRAB task failed";
const RECOVERED = "task-recovered";

type Memory = {
  /** The time of the newest report when the task was first seen. */
  watchedSince: number;
  /**
   * One report of each failure that has been alerted. A late upload can change a failure's start and its number, but
   * not which failure a report belongs to.
   */
  told: FailedReport[];
  /** The last alert said that the task had failed. */
  down: boolean;
  cutOffSince: number | null;
};

function earlierFailure(task: TaskRow, { since, failedJobs, jobsTotal }: Failure): Notice {
  return {
    ...aboutTask(task),
    title: TITLE,
    cause: "earlier, and was resubmitted since",
    summary: jobsTotal === null ? "no jobs ran" : `${failedJobs} of ${jobsTotal} jobs failed`,
    details: [`This was on ${utcTime(since)}. The task was then resubmitted, and has failed again.`],
  };
}

function recovery(task: TaskRow): Notice {
  const finished = task.jobsTotal === null ? "" : `, ${jobsIn(task, "finished")} of ${task.jobsTotal} jobs finished`;
  return { ...aboutTask(task), kind: RECOVERED, title: "CRAB task recovered", summary: stateWords(task) + finished };
}

/**
 * Each failure is alerted once. An earlier one counts if it came while the task was watched, or was the last report of
 * some file. One that is only further up in a file seen for the first time does not.
 */
function unalerted({ failures }: Task, { told, watchedSince }: Memory): Failure[] {
  const known = new Set(told.map((report) => failureOf(failures, report)));
  return failures.filter(
    (failure) => !known.has(failure) && (failure.open || failure.endedAFile || failure.since > watchedSince),
  );
}

const options = { notifyRecovery: z.boolean().default(true) };

export const taskFailed: EntityRule<typeof options, Memory, Task> = {
  kind: "task-failed",
  alsoRaises: [RECOVERED],
  onByDefault: true,
  options,
  watches: TASKS,
  async check(task, situation) {
    const { now, options, memory: remembered } = situation;
    const { row } = task;
    if (row.dismissed) return {};
    const memory = remembered ?? { watchedSince: row.reportedAt, told: [], down: false, cutOffSince: null };
    if (!row.failed) {
      // A kill, or a report with no job data, is no recovery.
      const recovered = memory.down && task.alive;
      const notices = recovered && options.notifyRecovery ? [recovery(row)] : [];
      return { notices, memory: { ...memory, down: memory.down && !recovered, cutOffSince: null } };
    }
    const news = unalerted(task, memory);
    const cutOffSince = memory.cutOffSince ?? Math.floor(now);
    if (news.length > 0 && row.cutOff && !hasAllJobCounts(row) && now < cutOffSince + CUT_OFF_SECONDS) {
      return { memory: { ...memory, cutOffSince }, wakeAt: cutOffSince + CUT_OFF_SECONDS };
    }
    const notices = news.map((failure) =>
      failure.open ? problemNotice(row, situation, TITLE) : earlierFailure(row, failure),
    );
    return {
      notices: await Promise.all(notices),
      memory: { ...memory, told: [...memory.told, ...news.map(({ newest }) => newest)], down: true, cutOffSince: null },
    };
  },
};
