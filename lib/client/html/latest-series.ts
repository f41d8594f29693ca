import type { SiteSeries } from "../../questions/report.ts";
import { localDayStart } from "../../util/local-day.ts";
import { findZone } from "../../util/zone.ts";

const HOUR = 3600;
const DAY = 86_400;
const DAYS_DRAWN = 90;
/** Up to this many days say more by the hour. */
export const HOURLY_DAYS = 7;
/** In days before now. The API refuses a series of more than 1,000 steps, so old logs are looked for in stretches. */
const STRETCHES = [DAYS_DRAWN, 365, 1365, 2365, Infinity];

export type SeriesWindow = { step: "hour" | "day"; from?: number; to?: number; timezone?: string };

/** What a chart of all time draws: the last days in which runs ended, however long ago that was. */
export async function latestSeries(
  ask: (window: SeriesWindow) => Promise<Omit<SiteSeries, "caveats">>,
  now: number,
  timezone?: string,
): Promise<Omit<SiteSeries, "caveats">> {
  let to: number | undefined;
  for (const days of STRETCHES) {
    const from = days === Infinity ? undefined : (Math.floor(now / DAY) - days) * DAY;
    const { series } = await ask({ step: "day", from, to });
    const end = series.at(-1)?.to;
    to = from;
    if (end === undefined) continue;
    const drawn = series.filter((day) => day.from >= end - DAYS_DRAWN * DAY);
    const hourly = { step: "hour", from: end - HOURLY_DAYS * DAY, to: end } as const;
    const [first] = drawn;
    if (!first || first.from >= hourly.from) return ask(hourly);
    const zone = timezone && findZone(timezone);
    if (!zone) return { step: "day", series: drawn };
    // Local days are summed from hours, so the cheaper UTC days have found the stretch to draw.
    return ask({ step: "day", from: Math.floor(localDayStart(first.from, zone) / HOUR) * HOUR, timezone });
  }
  return { step: "day", series: [] };
}
