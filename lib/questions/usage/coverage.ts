import type { Caveat } from "../../core/caveat.ts";
import type { Dataset } from "../../core/dataset.ts";
import { RUNS_BY_SITE } from "../../core/job-aggregates.ts";
import { PERIOD_SECONDS, periodStart } from "../../core/totals.ts";
import { USAGE } from "../../core/usage-aggregates.ts";
import type { Span } from "../../core/window.ts";
import { SYSTEMS } from "../../systems/index.ts";
import { inParallel } from "../../util/concurrency.ts";
import { DAY } from "../../util/time.ts";
import type { Zone } from "../../util/zone.ts";

/** Logs that end or begin further from a month than this are of a cluster that had closed, or not yet opened. */
const NEAR_SECONDS = 31 * DAY;

type Logs = { host: string; system: string };

/** The runs that ended on a month's first and last day. Where both have some, nothing more need be read. */
export function runsAtEdges(dataset: Dataset, hosts: readonly string[], { from, to }: Span) {
  const onDay = (start: number) =>
    dataset.totals(USAGE, { hosts, window: { from: start, to: start + DAY }, by: ["host", "system"] });
  return Promise.all([onDay(from), onDay(to - DAY)]);
}

/** From the first thing that the logs show to the last, and the longest that they are quiet within the month. */
async function coverage(dataset: Dataset, { host, system }: Logs, month: Span) {
  const hoursOf = (more: { only: "first" | "last" } | { window: Span }) =>
    dataset.totals(RUNS_BY_SITE, { hosts: [host], where: { system }, step: "hour", ...more });
  const [first, last, within, stated] = await Promise.all([
    hoursOf({ only: "first" }),
    hoursOf({ only: "last" }),
    hoursOf({ window: { from: periodStart("hour", month.from), to: periodStart("hour", month.to) } }),
    SYSTEMS.find(({ name }) => name === system)?.covered?.(dataset, host),
  ]);
  // An hour's middle is on the right day also where midnight cuts it, or as near as can be told.
  const middle = PERIOD_SECONDS.hour / 2;
  const from = Math.min((first[0]?.start ?? Infinity) + middle, stated?.from ?? Infinity);
  const to = Math.max((last.at(-1)?.start ?? -Infinity) + middle, stated?.to ?? -Infinity);
  const quiet = Math.max(0, ...within.map(({ start }, at) => start - (within[at - 1]?.start ?? start)));
  return from <= to ? [{ host, system, from, to, quiet }] : [];
}

/** A month's edge is missing if the logs show nothing on its first or last day, nor for longer than they are ever quiet. */
export async function partialMonth(
  dataset: Dataset,
  logs: readonly Logs[],
  atEdges: readonly (readonly Logs[])[],
  month: Span & { zone: Zone; now: number },
): Promise<Caveat[]> {
  const isWhole = ({ host, system }: Logs) =>
    atEdges.every((rows) => rows.some((row) => row.host === host && row.system === system));
  const doubtful = logs.filter((each) => !isWhole(each));
  const spans = (await inParallel(doubtful, (each) => coverage(dataset, each, month))).flat();
  const near = spans.filter(({ from, to }) => from < month.to + NEAR_SECONDS && to > month.from - NEAR_SECONDS);
  const date = (time: number) => new Date((time + month.zone.offsetAt(time)) * 1000).toISOString().slice(0, 10);
  const isAnyNear = near.length > 0 || doubtful.length < logs.length;
  return (isAnyNear ? near : spans).flatMap(({ host, system, from, to, quiet }) => {
    const allowed = Math.max(DAY, quiet);
    if (from - month.from < allowed && Math.min(month.to, month.now) - to <= allowed) return [];
    const message =
      `The ${system} logs cover only ${date(from)} to ${date(to)}, and so not all of ${date(month.from).slice(0, 7)}. ` +
      "Add the files of the other days, unless no job ended on them.";
    return { kind: "partial-month", host, message };
  });
}
