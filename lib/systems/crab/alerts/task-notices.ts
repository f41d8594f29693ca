import * as z from "zod";
import type { EntityRule } from "../../../core/alert-rule.ts";
import { utcTime, wholeDuration } from "../../../util/wording.ts";
import { queryAgain } from "../advice/next-step.ts";
import { TASKS } from "../entities.ts";
import {
  hasJobsToResubmit,
  isMostlyFailing,
  isNearDeadline,
  isStale,
  isStalled,
  resubmitBy,
  secondsUnchanged,
  THRESHOLDS,
} from "../model/condition.ts";
import { jobsIn } from "../model/facts.ts";
import { stateWords } from "../model/headline.ts";
import { isUnderWay } from "../model/report.ts";
import type { Task } from "../model/task.ts";
import { aboutTask, CUT_OFF_SECONDS, problemNotice } from "./task-notice.ts";

const positive = (usual: number) => z.number().positive().default(usual);

const deadlineOptions = { days: positive(THRESHOLDS.deadlineDays) };

/** Once in a task's life. */
export const taskDeadline: EntityRule<typeof deadlineOptions, true, Task> = {
  kind: "task-deadline",
  onByDefault: true,
  options: deadlineOptions,
  watches: TASKS,
  async check({ row }, situation) {
    const { now, options, memory } = situation;
    const deadline = resubmitBy(row);
    if (memory || row.dismissed || deadline === null || now >= deadline || !hasJobsToResubmit(row)) return {};
    if (!isNearDeadline(row, now, options.days)) return { wakeAt: deadline - options.days * 86_400 };
    const notice = await problemNotice(row, situation, "Last days to resubmit CRAB task");
    return {
      notices: [{ ...notice, summary: `${wholeDuration(deadline - now)} left, ${notice.summary}` }],
      memory: true,
    };
  },
};

const stalledOptions = {
  hours: positive(THRESHOLDS.stalledHours),
  bootstrapHours: positive(THRESHOLDS.bootstrapHours),
};

/** Once for each point at which a task comes to a stop. */
export const taskStalled: EntityRule<typeof stalledOptions, string, Task> = {
  kind: "task-stalled",
  onByDefault: true,
  options: stalledOptions,
  watches: TASKS,
  async check({ row, failures }, situation) {
    const { options, memory } = situation;
    const point = [failures.length, row.status, jobsIn(row, "finished"), jobsIn(row, "failed")].join(" ");
    if (memory === point || row.dismissed || !isStalled(row, options.hours, options.bootstrapHours)) return {};
    const jobs = Object.entries(row.jobCounts).map(([state, count]) => `${count} ${state}`);
    const notice = await problemNotice(row, situation, "CRAB task stalled");
    const details = [`Its jobs: ${jobs.join(", ") || "none yet"}.`, ...(notice.details ?? [])];
    const summary = `${stateWords(row)}, no progress for ${wholeDuration(secondsUnchanged(row))}`;
    return { notices: [{ ...notice, cause: null, summary, details }], memory: point };
  },
};

const failingOptions = {
  share: z.number().min(0).lt(1).default(THRESHOLDS.failingShare),
  jobs: z.int().positive().default(THRESHOLDS.failingJobs),
};

/** Once in each round of submission, however the share swings. */
export const taskFailing: EntityRule<typeof failingOptions, number, Task> = {
  kind: "task-failing",
  onByDefault: true,
  options: failingOptions,
  watches: TASKS,
  async check({ row, failures }, situation) {
    const { options, memory } = situation;
    if (memory === failures.length || row.dismissed || !isMostlyFailing(row, options.share, options.jobs)) return {};
    const failed = jobsIn(row, "failed");
    const summary = `${failed} of the ${failed + jobsIn(row, "finished")} jobs that have ended failed`;
    return {
      notices: [{ ...(await problemNotice(row, situation, "Jobs are failing in CRAB task")), summary }],
      memory: failures.length,
    };
  },
};

const staleOptions = { hours: positive(6) };

/**
 * Once for each run of failed queries. Without it, an expired proxy would silence every other alert.
 * It remembers that it has told, or since when it has waited for the rest of a report.
 */
export const taskStale: EntityRule<typeof staleOptions, true | number, Task> = {
  kind: "task-stale",
  onByDefault: true,
  options: staleOptions,
  watches: TASKS,
  check({ row }, { now, options, memory }) {
    const { stale, lastKnown } = row;
    if (!stale || row.dismissed) return { memory: null };
    const seen = lastKnown ?? { at: row.reportedAt, status: row.status };
    if (memory === true) return {};
    if (!isStale(row) || !isUnderWay(seen.status) || stale.at - seen.at < options.hours * 3600) {
      return { memory: null };
    }
    const waitingSince = memory ?? Math.floor(now);
    if (stale.cause === "incomplete" && now < waitingSince + CUT_OFF_SECONDS) {
      return { memory: waitingSince, wakeAt: waitingSince + CUT_OFF_SECONDS };
    }
    const { advice, command } = queryAgain(row);
    const notice = {
      ...aboutTask(row),
      title: "No news of CRAB task",
      cause: stale.message,
      summary: `last seen ${utcTime(seen.at)}`,
      details: [`At the last query, ${stale.message}.`, advice],
      command,
    };
    return { notices: [notice], memory: true };
  },
};
