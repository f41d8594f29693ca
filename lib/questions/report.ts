import { CAVEATS } from "../core/caveat.ts";
import { type Dataset, QueryError } from "../core/dataset.ts";
import { STATE_COUNTS } from "../core/item-aggregates.ts";
import { JOB_STATES, type JobState, zeroCounts } from "../core/job.ts";
import {
  namesOwner,
  RUNS_BY_MACHINE,
  RUNS_BY_SITE,
  type RunSums,
  runSums,
  STATES_BY_OWNER,
} from "../core/job-aggregates.ts";
import * as p from "../core/params.ts";
import { question } from "../core/question.ts";
import { groupBy, sampleIdsOf } from "../core/rows.ts";
import * as s from "../core/schema.ts";
import { PERIOD_SECONDS, periodStart, type SumsOf, type TotalsRow, totalOf } from "../core/totals.ts";
import { USAGE } from "../core/usage-aggregates.ts";
import { checkWindow } from "../core/window.ts";
import { JOB_SYSTEMS } from "../systems/index.ts";
import { localDayStart } from "../util/local-day.ts";
import { findZone, UTC, type Zone } from "../util/zone.ts";
import { caveatsOf } from "./caveats.ts";
import { noUsers } from "./usage/caveats.ts";

const DEFAULT_MACHINES = 500;
const MAX_MACHINES = 10_000;
const MAX_SERIES_STEPS = 1000;

export const RUN_SUMS = {
  goodJobs: s.int(),
  badJobs: s.int(),
  badRuns: s.int("Failed jobs, and runs that exited and were requeued"),
  goodSeconds: s.int(),
  badSeconds: s.int(),
  preemptedSeconds: s.int("The sum of evictedSeconds, heldSeconds and removedSeconds"),
  evictedSeconds: s.int(),
  heldSeconds: s.int(),
  removedSeconds: s.int(),
  preemptedRuns: s.int(),
};

const SITE_SUMS = s.object({
  ...RUN_SUMS,
  avgImageSizeMb: s.numberOrNull(),
  coreHours: s.number("Of all runs, as in `usage`"),
});
const SITE_TOTALS = s.object({ total: SITE_SUMS, sites: s.record(SITE_SUMS) });
const MACHINE_SUMS = s.object({
  machine: s.text(),
  site: s.text(),
  ...RUN_SUMS,
  sampleJobs: s.list(s.text(), "The jobs of its latest failed runs"),
});
const REPORT = s.object({
  counts: s.recordOf(JOB_STATES, s.int(), "The present, whatever the window and the site"),
  ...SITE_TOTALS.fields,
  machines: s.list(
    MACHINE_SUMS,
    "Most failed runs first. Empty with user, group, account or queue, which machines are not summed by",
  ),
  machineCount: s.int(),
  caveats: CAVEATS,
});

export const STEPS = ["hour", "day"] as const;
export const SPAN = { from: s.int(), to: s.int() };
const SITE_SERIES = s.object({
  step: s.oneOf(STEPS),
  series: s.list(s.object({ ...SPAN, ...SITE_TOTALS.fields })),
  caveats: CAVEATS,
});

export const RUN_FILTERS = {
  from: p.time("only runs that ended at or after this whole hour", "hour"),
  to: p.time("only runs that ended before this whole hour", "hour"),
  site: p.text("only this site; `other` stands for runs that name none"),
  system: p.choice(JOB_SYSTEMS, "only this batch system"),
};

export const DAY_ZONE = p.text("where the days of a series begin, to the whole hour; UTC by default", "zone");

export const OWNER_FILTERS = {
  user: p.text("only this user's jobs"),
  group: p.text("only this group's jobs"),
  account: p.text("only this account's jobs"),
  queue: p.text("only this queue's jobs"),
};

export const REPORT_FILTERS = { ...RUN_FILTERS, ...OWNER_FILTERS };

export type SiteSums = s.Infer<typeof SITE_SUMS>;
export type SiteTotals = s.Infer<typeof SITE_TOTALS>;
export type MachineSums = s.Infer<typeof MACHINE_SUMS>;
export type Report = s.Infer<typeof REPORT>;
export type SiteSeries = s.Infer<typeof SITE_SERIES>;
export type ReportFilters = p.ValuesOf<typeof REPORT_FILTERS>;

function siteSums(sums: SumsOf<typeof RUNS_BY_SITE>): SiteSums {
  const avgImageSizeMb = sums.sizedRuns ? sums.imageKb / sums.sizedRuns / 1024 : null;
  return { ...runSums(sums), avgImageSizeMb, coreHours: sums.coreSeconds / 3600 };
}

/** Runs that were lost within their first second give a site or a machine nothing to show. */
function hasAnything(sums: RunSums): boolean {
  return sums.goodJobs + sums.badRuns + sums.preemptedSeconds > 0;
}

function siteTotals(rows: readonly TotalsRow<typeof RUNS_BY_SITE, "site">[]): SiteTotals {
  const sites = groupBy(rows, ({ site }) => site)
    .map((group) => [group[0].site, siteSums(totalOf(RUNS_BY_SITE, group))] as const)
    .filter(([, sums]) => hasAnything(sums))
    .sort(([, a], [, b]) => b.goodJobs - a.goodJobs);
  return { total: siteSums(totalOf(RUNS_BY_SITE, rows)), sites: Object.fromEntries(sites) };
}

function machinesOf(rows: readonly TotalsRow<typeof RUNS_BY_MACHINE, "machine" | "site">[]): MachineSums[] {
  return rows
    .map((row) => ({ machine: row.machine, site: row.site, ...runSums(row.sums), sampleJobs: sampleIdsOf([row]) }))
    .filter(hasAnything)
    .sort((a, b) => b.badRuns - a.badRuns || b.badSeconds - a.badSeconds);
}

export const isByOwner = (filters: ReportFilters) => namesOwner(filters) || filters.queue !== undefined;

async function jobCounts(
  dataset: Dataset,
  hosts: readonly string[],
  where: ReportFilters,
): Promise<Record<JobState, number>> {
  const rows = isByOwner(where)
    ? await dataset.totals(STATES_BY_OWNER, { hosts, where, by: ["state"] })
    : (await dataset.totals(STATE_COUNTS, { hosts, where: { type: where.system }, by: ["type", "state"] })).filter(
        ({ type }) => JOB_SYSTEMS.includes(type),
      );
  const counts = zeroCounts();
  for (const { state, sums } of rows) counts[state as JobState] += sums.count;
  return counts;
}

/** `USAGE` has the same sums for each owner, at more cost. */
function siteRows(
  dataset: Dataset,
  hosts: readonly string[],
  where: ReportFilters,
  step?: "hour" | "day",
): Promise<TotalsRow<typeof RUNS_BY_SITE, "site">[]> {
  const query = { hosts, window: { from: where.from, to: where.to }, where, by: ["site"] as const, step };
  return isByOwner(where) ? dataset.totals(USAGE, query) : dataset.totals(RUNS_BY_SITE, query);
}

export async function reportCaveats(dataset: Dataset, hosts: readonly string[], filters: ReportFilters) {
  const { system, site, from, to } = filters;
  const window = { from, to };
  const [shared, unnamed] = await Promise.all([
    caveatsOf(dataset, { hosts, window, systems: system ? [system] : JOB_SYSTEMS, waitingAt: Infinity }),
    namesOwner(filters)
      ? dataset.totals(USAGE, { hosts, window, where: { system, site, user: "" }, by: ["host", "system"] })
      : [],
  ]);
  return [...shared, ...noUsers(unnamed)];
}

/** Days are stored by UTC, so those of another zone are put together from hours. */
export function stepsIn(step: "hour" | "day", timezone = "UTC") {
  const zone = findZone(timezone);
  if (!zone) throw new QueryError(`"${timezone}" is not a time zone`);
  return step === "day" && zone !== UTC ? ({ period: "hour", zone } as const) : { period: step, zone: UTC };
}

/** The step that holds the period at `start`. An hour that a midnight cuts belongs to the later day. */
function spanAround(start: number, step: "hour" | "day", zone: Zone) {
  if (zone === UTC) return { from: start, to: start + PERIOD_SECONDS[step] };
  const midnight = (days: number) => periodStart("hour", localDayStart(start + PERIOD_SECONDS.hour - 1, zone, days));
  return { from: midnight(0), to: midnight(1) };
}

/** One entry for each hour or day that has rows, oldest first. */
export function seriesOf<Row extends { start: number }, Step>(
  rows: readonly Row[],
  step: "hour" | "day",
  describe: (rows: Row[]) => Step,
  zone = UTC,
) {
  const steps = groupBy(rows, ({ start }) => spanAround(start, step, zone).from);
  if (steps.length > MAX_SERIES_STEPS) {
    throw new QueryError(
      `That is more than the limit of ${MAX_SERIES_STEPS} steps: narrow the window with from and to`,
    );
  }
  return steps.map((group) => ({ ...spanAround(group[0].start, step, zone), ...describe(group) }));
}

export async function siteReport(
  dataset: Dataset,
  hosts: readonly string[],
  query: ReportFilters & { machines?: number } = {},
): Promise<Report> {
  const window = checkWindow(query);
  const [counts, sites, machineRows, caveats] = await Promise.all([
    jobCounts(dataset, hosts, query),
    siteRows(dataset, hosts, query),
    isByOwner(query) ? [] : dataset.totals(RUNS_BY_MACHINE, { hosts, window, where: query, by: ["machine", "site"] }),
    reportCaveats(dataset, hosts, query),
  ]);
  const machines = machinesOf(machineRows);
  return {
    counts,
    ...siteTotals(sites),
    machines: machines.slice(0, query.machines ?? DEFAULT_MACHINES),
    machineCount: machines.length,
    caveats,
  };
}

/** The site report for each hour or day of a window. */
export async function siteSeries(
  dataset: Dataset,
  hosts: readonly string[],
  query: ReportFilters & { step?: "hour" | "day"; timezone?: string } = {},
): Promise<SiteSeries> {
  const { step = "day" } = query;
  const { period, zone } = stepsIn(step, query.timezone);
  checkWindow(query, period);
  const [rows, caveats] = await Promise.all([
    siteRows(dataset, hosts, query, period),
    reportCaveats(dataset, hosts, query),
  ]);
  const series = seriesOf(rows, step, siteTotals, zone).filter(({ sites }) => Object.keys(sites).length > 0);
  return { step, series, caveats };
}

export const reportQuestion = question({
  path: "/v1/report",
  summary: "Jobs by state, and good, failed and preempted time by site and machine",
  params: {
    ...REPORT_FILTERS,
    machines: p.count(0, MAX_MACHINES, `how many machines to list (default: ${DEFAULT_MACHINES}; fewer in a table)`),
  },
  answer: REPORT,
  keptUntilTick: true,
  run: ({ dataset, hosts }, params) => siteReport(dataset, hosts, params),
});

export const reportSeriesQuestion = question({
  path: "/v1/report/series",
  summary: "The site report for each hour or day in which a run ended, oldest first",
  params: { ...REPORT_FILTERS, step: p.choice(STEPS, "the sites for each UTC hour or day"), timezone: DAY_ZONE },
  answer: SITE_SERIES,
  keptUntilTick: true,
  run: ({ dataset, hosts }, params) => siteSeries(dataset, hosts, params),
});
