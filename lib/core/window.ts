import { DAY } from "../util/time.ts";
import { type Dataset, QueryError, type Window } from "./dataset.ts";
import { RUNS_BY_SITE } from "./job-aggregates.ts";
import { type Aggregate, PERIOD_SECONDS, periodStart, type TotalsQuery } from "./totals.ts";

export const DEFAULT_DAYS = 7;
export const MAX_DAYS = 366;

export type Span = Required<Window>;

export function checkWindow({ from, to }: Window, period: keyof typeof PERIOD_SECONDS = "hour"): Window {
  for (const [name, time] of Object.entries({ from, to })) {
    if (time === undefined || time % PERIOD_SECONDS[period] === 0) continue;
    const unit = period === "quarter" ? "quarter of an hour" : period;
    throw new QueryError(`${name} must be a whole ${unit} (UTC), as runs are summed by the ${unit}`);
  }
  if (from !== undefined && to !== undefined && from >= to) throw new QueryError("from must be before to");
  return { from, to };
}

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

/** The days with rows in the last few weeks up to `to`, or else at least the latest before them. */
export async function recentDays<A extends Aggregate>(
  dataset: Dataset,
  aggregate: A,
  selection: Pick<TotalsQuery<A, never>, "hosts" | "where">,
  { to, now }: { to?: number; now: number },
): Promise<number[]> {
  const daysIn = async (window: Window, only?: "last") =>
    (await dataset.totals(aggregate, { ...selection, window, step: "day", only })).map(({ start }) => start);
  const from = periodStart("day", to ?? now) - 4 * DEFAULT_DAYS * DAY;
  const recent = await daysIn({ from, to });
  return recent.some((day) => day <= now + DAY) ? recent : [...(await daysIn({ to: from }, "last")), ...recent];
}

/** The recent days on which each of the systems ended a run. */
export async function activeDays(
  dataset: Dataset,
  hosts: readonly string[],
  systems: readonly string[],
  until: { to?: number; now: number },
): Promise<Map<string, number[]>> {
  const daysOf = async (system: string) =>
    [system, await recentDays(dataset, RUNS_BY_SITE, { hosts, where: { system } }, until)] as const;
  return new Map(await Promise.all(systems.map(daysOf)));
}
