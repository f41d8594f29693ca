import type { Aggregate } from "../../../core/totals.ts";
import { type SiteRate, siteRates } from "../advice/bad-sites.ts";
import { type AttentionReason, standingReasons } from "./condition.ts";
import { jobsIn } from "./facts.ts";
import { stateWords, type TaskState } from "./headline.ts";
import type { TaskStatus } from "./report.ts";
import type { TaskRow } from "./task.ts";

/** The little of a task that it takes to filter, order and sum a list. It is stored, in `TASK_OUTLINES`. */
export interface Outline extends Pick<TaskRow, "taskName" | "dataset" | "path" | "reportedAt" | "unchangedSince"> {
  status: TaskStatus;
  state: TaskState;
  reasons: AttentionReason[];
  jobsTotal: number | null;
  finished: number;
  failed: number;
  errorCounts: Record<string, number>;
  /** Of the failures that usually are a site's. */
  siteRates: SiteRate[];
}

export function outlineOf(row: TaskRow): Outline {
  const { taskName, dataset, path, reportedAt, unchangedSince, status, errorCounts, lastKnown } = row;
  return {
    ...{ taskName, dataset, path, reportedAt, unchangedSince, status, errorCounts },
    state: stateWords(row),
    reasons: standingReasons(row),
    jobsTotal: lastKnown?.jobsTotal ?? row.jobsTotal,
    finished: lastKnown?.finished ?? jobsIn(row, "finished"),
    failed: lastKnown?.failed ?? jobsIn(row, "failed"),
    siteRates: siteRates(row.sites, "site"),
  };
}

/**
 * Each task's outline as JSON, so that a list reads some tens of bytes for a task that is not on its page. Sums by
 * owner or dataset would be smaller still, but could not count once a task that two hosts report.
 */
export const TASK_OUTLINES = {
  name: "crab-outlines",
  dimensions: ["outline"],
  measures: ["tasks"],
  periods: ["day"],
  shards: 1,
} as const satisfies Aggregate;

const DAYS_TOGETHER = 32 * 86_400;

/** Tasks of about one age share a stored item: a tick rewrites only the recent ones, and a year is a dozen items. */
export function outlineTime({ submitted }: TaskRow): number {
  return Math.floor((submitted ?? 0) / DAYS_TOGETHER) * DAYS_TOGETHER;
}
