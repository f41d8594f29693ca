import { type Dataset, QueryError, type Window } from "../../core/dataset.ts";
import type { JobSystem } from "../../core/job.ts";
import { RUNS_BY_SITE } from "../../core/job-aggregates.ts";
import { type Aggregate, PERIOD_SECONDS, periodStart, splitRowKey, type Totals } from "../../core/totals.ts";
import { checkWindow } from "../report.ts";

export const DAY = PERIOD_SECONDS.day;
export const DEFAULT_DAYS = 7;
const MAX_DAYS = 366;

export type Span = Required<Window>;

export function checkDays(window: Window): Window {
  const { from, to } = checkWindow(window, "day");
  if (from !== undefined && to !== undefined && to - from > MAX_DAYS * DAY) {
    throw new QueryError(`That is more than the limit of ${MAX_DAYS} days: narrow the window with from and to`);
  }
  return { from, to };
}

/**
 * What was asked for, with an open end closed by the logs and not by the clock, so that old logs have findings too.
 * A time more than a day ahead of the clock counts only where there is no other.
 */
export function spanOf({ from, to }: Window, times: readonly number[], now: number, days = DEFAULT_DAYS): Span | null {
  const past = times.filter((time) => time <= now + DAY);
  const newest = (past.length > 0 ? past : times).reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
  if (times.length === 0) return null;
  const end = to ?? periodStart("day", Math.max(newest, from ?? newest)) + DAY;
  checkDays({ from, to: end });
  return { from: from ?? end - days * DAY, to: end };
}

/** The days of a book up to `to`. All of its history is read only if the last few weeks hold nothing that is wanted. */
export async function recentDays(
  dataset: Dataset,
  aggregate: Aggregate,
  hosts: readonly string[],
  { to, now }: { to?: number; now: number },
  isEnough: (days: [number, Totals][]) => boolean,
): Promise<[number, Totals][]> {
  const from = periodStart("day", to ?? now) - 4 * DEFAULT_DAYS * DAY;
  const recent = await dataset.series(aggregate, hosts, "day", { from, to });
  if (isEnough(recent.filter(([day]) => day <= now + DAY))) return recent;
  return [...(await dataset.series(aggregate, hosts, "day", { to: from })), ...recent];
}

/** The recent days on which each of the systems ended a run. */
export async function activeDays(
  dataset: Dataset,
  hosts: readonly string[],
  systems: readonly JobSystem[],
  until: { to?: number; now: number },
): Promise<Map<JobSystem, number[]>> {
  const daysOf = (system: JobSystem, days: [number, Totals][]) =>
    days.filter(([, { cells }]) => [...cells.keys()].some((key) => splitRowKey(key)[0] === system)).map(([day]) => day);
  const days = await recentDays(dataset, RUNS_BY_SITE, hosts, until, (recent) =>
    systems.every((system) => daysOf(system, recent).length > 0),
  );
  return new Map(systems.map((system) => [system, daysOf(system, days)]));
}
