import type { SiteSeries } from "../../questions/report.ts";

const DAY = 86_400;
const DAYS_DRAWN = 90;
/** Up to this many days say more by the hour. */
export const HOURLY_DAYS = 7;
/** In days before now. The API refuses a series of more than 1,000 steps, so old logs are looked for in stretches. */
const STRETCHES = [DAYS_DRAWN, 365, 1365, 2365, Infinity];

export type SeriesWindow = { step: "hour" | "day"; from?: number; to?: number };

/** What a chart of all time draws: the last days in which runs ended, however long ago that was. */
export async function latestSeries(
  ask: (window: SeriesWindow) => Promise<Omit<SiteSeries, "caveats">>,
  now: number,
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
    return drawn.every((day) => day.from >= hourly.from) ? ask(hourly) : { step: "day", series: drawn };
  }
  return { step: "day", series: [] };
}
