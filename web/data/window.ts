import { HOURLY_DAYS, type SeriesWindow } from "../../lib/client/html/latest-series.ts";
import { localDayStart } from "../../lib/util/local-day.ts";
import type { Session } from "./answers.ts";
import { zone } from "./zone.ts";

const HOUR = 3600;
const DAY = 24 * HOUR;

export const STEP_SECONDS = { hour: HOUR, day: DAY };

export const WINDOWS = [
  ["24h", "Last 24 hours", DAY],
  ["7d", "Last 7 days", 7 * DAY],
  ["30d", "Last 30 days", 30 * DAY],
  ["90d", "Last 90 days", 90 * DAY],
] as const;

/** The window that `from` and `to` in the address give: dates in the page's zone, both included. */
export const BETWEEN_DATES = "dates";

/** For a link whose number does not depend on the window. */
export const NO_WINDOW = { window: undefined, from: undefined, to: undefined };

const stepFor = (seconds: number) => (seconds > HOURLY_DAYS * DAY ? "day" : "hour");

function midnightOf(date = "", daysLater = 0): number | undefined {
  const wall = /^\d{4}-\d\d-\d\d$/.test(date) ? Date.parse(date) / 1000 : Number.NaN;
  return Number.isNaN(wall) ? undefined : zone.earlierInstant(wall + daysLater * DAY);
}

/**
 * The window that the address names, and the step of its charts. Its ends fall on the periods that the answer is summed
 * by. A report file has one window: all that it holds.
 */
export function windowOf({ place: { filters }, now, source }: Session, period = HOUR): SeriesWindow {
  if (source.snapshot) return { step: "day" };
  const whole = (time?: number) => time && Math.floor(time / period) * period;
  if (filters.window === BETWEEN_DATES) {
    const [from, to] = [whole(midnightOf(filters.from)), whole(midnightOf(filters.to, 1))];
    return { step: stepFor((to ?? Infinity) - (from ?? -Infinity)), from, to };
  }
  const seconds = WINDOWS.find(([name]) => name === filters.window)?.[2];
  if (seconds === undefined) return { step: "day" };
  if (stepFor(seconds) === "day") {
    const startOf = (days: number) => whole(localDayStart(now, zone, days));
    return { step: "day", from: startOf(1 - seconds / DAY), to: startOf(1) };
  }
  const to = (Math.floor(now / HOUR) + 1) * HOUR;
  return { step: "hour", from: to - seconds, to };
}

/** The zone of summed days and months, as a parameter. A report file has summed them already, in the zone of its logs. */
export function summingZone({ source }: Session): string | undefined {
  if (source.snapshot) return source.snapshot.timezone;
  return zone.name === "UTC" ? undefined : zone.name;
}
