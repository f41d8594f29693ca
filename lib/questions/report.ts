import { type Dataset, QueryError, type Window } from "../core/dataset.ts";
import { STATE_COUNTS } from "../core/item-aggregates.ts";
import { type JobState, zeroCounts } from "../core/job.ts";
import { RUNS_BY_MACHINE, RUNS_BY_SITE, type RunSums, runSums } from "../core/job-aggregates.ts";
import { groupBy, sampleIdsOf } from "../core/rows.ts";
import { PERIOD_SECONDS, type SumsOf, type TotalsRow, totalOf } from "../core/totals.ts";
import { checkWindow } from "../core/window.ts";
import { JOB_TYPES } from "../systems/index.ts";

export const DEFAULT_MACHINES = 500;
export const MAX_MACHINES = 10_000;
const MAX_SERIES_STEPS = 1000;

export interface SiteSums extends RunSums {
  avgImageSizeMb: number | null;
}

export interface MachineSums extends RunSums {
  machine: string;
  site: string;
  /** The jobs of its latest failed runs. */
  sampleJobs: string[];
}

export interface SiteTotals {
  total: SiteSums;
  sites: Record<string, SiteSums>;
}

export interface Report extends SiteTotals {
  /** The present, whatever the window and the site. */
  counts: Record<JobState, number>;
  /** Most failed runs first, cut to the number asked for. */
  machines: MachineSums[];
  machineCount: number;
}

export interface ReportFilters extends Window {
  system?: string;
  site?: string;
}

function siteSums(sums: SumsOf<typeof RUNS_BY_SITE>): SiteSums {
  return { ...runSums(sums), avgImageSizeMb: sums.sizedRuns ? sums.imageKb / sums.sizedRuns / 1024 : null };
}

/** Runs that were lost within their first second give a site or a machine nothing to show. */
function hasAnything(sums: RunSums): boolean {
  return sums.goodJobs + sums.badRuns + sums.preemptedSeconds > 0;
}

function siteTotals(rows: readonly TotalsRow<typeof RUNS_BY_SITE, "site">[]): SiteTotals {
  const sites = rows
    .map(({ site, sums }) => [site, siteSums(sums)] as const)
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

function jobCounts(rows: readonly TotalsRow<typeof STATE_COUNTS, "type" | "state">[]): Record<JobState, number> {
  const counts = zeroCounts();
  for (const { type, state, sums } of rows) {
    if (JOB_TYPES.some(({ name }) => name === type)) counts[state as JobState] += sums.count;
  }
  return counts;
}

/** One entry for each hour or day that has rows, oldest first. */
export function seriesOf<Row extends { start: number }, Step>(
  rows: readonly Row[],
  step: "hour" | "day",
  describe: (rows: Row[]) => Step,
) {
  const steps = groupBy(rows, ({ start }) => start);
  if (steps.length > MAX_SERIES_STEPS) {
    throw new QueryError(
      `That is more than the limit of ${MAX_SERIES_STEPS} steps: narrow the window with from and to`,
    );
  }
  return steps.map((group) => ({
    from: group[0].start,
    to: group[0].start + PERIOD_SECONDS[step],
    ...describe(group),
  }));
}

/** Throws unless the window's ends are whole hours or days, in order. */
export async function siteReport(
  dataset: Dataset,
  hosts: readonly string[],
  query: ReportFilters & { machines?: number } = {},
): Promise<Report> {
  const selection = { hosts, window: checkWindow(query), where: query };
  const [counts, sites, machineRows] = await Promise.all([
    dataset.totals(STATE_COUNTS, { hosts, where: { type: query.system }, by: ["type", "state"] }),
    dataset.totals(RUNS_BY_SITE, { ...selection, by: ["site"] }),
    dataset.totals(RUNS_BY_MACHINE, { ...selection, by: ["machine", "site"] }),
  ]);
  const machines = machinesOf(machineRows);
  return {
    counts: jobCounts(counts),
    ...siteTotals(sites),
    machines: machines.slice(0, query.machines ?? DEFAULT_MACHINES),
    machineCount: machines.length,
  };
}

export interface SiteSeries {
  step: "hour" | "day";
  /** Oldest first. A step in which no run ended is left out. */
  series: (SiteTotals & { from: number; to: number })[];
}

/** The site report for each hour or day of a window. */
export async function siteSeries(
  dataset: Dataset,
  hosts: readonly string[],
  query: ReportFilters & { step?: "hour" | "day" } = {},
): Promise<SiteSeries> {
  const { step = "day" } = query;
  const window = checkWindow(query, step);
  const rows = await dataset.totals(RUNS_BY_SITE, { hosts, window, where: query, by: ["site"], step });
  return { step, series: seriesOf(rows, step, siteTotals).filter(({ sites }) => Object.keys(sites).length > 0) };
}
