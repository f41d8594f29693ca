import { HOURLY_DAYS, type SeriesWindow } from "../../lib/client/html/latest-series.ts";
import type { Session } from "./answers.ts";

const HOUR = 3600;
const DAY = 24 * HOUR;

export const STEP_SECONDS = { hour: HOUR, day: DAY };

export const WINDOWS = [
  ["24h", "Last 24 hours", DAY],
  ["7d", "Last 7 days", 7 * DAY],
  ["30d", "Last 30 days", 30 * DAY],
  ["90d", "Last 90 days", 90 * DAY],
] as const;

/** The window that `from` and `to` in the address give: UTC dates, both included. */
export const BETWEEN_DATES = "dates";

const stepFor = (seconds: number) => (seconds > HOURLY_DAYS * DAY ? "day" : "hour");

function dayOf(date = ""): number | undefined {
  const time = /^\d{4}-\d\d-\d\d$/.test(date) ? Date.parse(date) : Number.NaN;
  return Number.isNaN(time) ? undefined : time / 1000;
}

/** The window that the address names, and the step of its charts. A report file has one window: all its logs. */
export function windowOf({ place: { filters }, now, source }: Session): SeriesWindow {
  if (source.snapshot) return { step: "day" };
  if (filters.window === BETWEEN_DATES) {
    const [from, last] = [dayOf(filters.from), dayOf(filters.to)];
    const to = last === undefined ? undefined : last + DAY;
    return { step: stepFor((to ?? Infinity) - (from ?? -Infinity)), from, to };
  }
  const seconds = WINDOWS.find(([name]) => name === filters.window)?.[2];
  if (seconds === undefined) return { step: "day" };
  const step = stepFor(seconds);
  const to = (Math.floor(now / STEP_SECONDS[step]) + 1) * STEP_SECONDS[step];
  return { step, from: to - seconds, to };
}
