import { type Dataset, QueryError, type Window } from "../core/dataset.ts";
import { compareText } from "../core/entity.ts";
import { STATE_COUNTS } from "../core/item-aggregates.ts";
import { JOB_STATES, type JobState, type JobSystem, zeroCounts } from "../core/job.ts";
import { RUNS_BY_MACHINE, RUNS_BY_SITE } from "../core/job-aggregates.ts";
import { addSums, PERIOD_SECONDS, rowKey, type Sums, splitRowKey, Totals } from "../core/totals.ts";
import { JOB_TYPES } from "../systems/index.ts";

export const DEFAULT_MACHINES = 500;
export const MAX_MACHINES = 10_000;
export const MAX_SERIES_STEPS = 1000;

export interface RunSums {
  goodJobs: number;
  badJobs: number;
  badRuns: number;
  goodSeconds: number;
  badSeconds: number;
  /** The sum of the three below. */
  preemptedSeconds: number;
  evictedSeconds: number;
  heldSeconds: number;
  removedSeconds: number;
  preemptedRuns: number;
}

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
  system?: JobSystem;
  site?: string;
}

export function runSums(sums: Sums): RunSums {
  const { evictedSeconds = 0, heldSeconds = 0, removedSeconds = 0 } = sums;
  return {
    goodJobs: sums.goodJobs ?? 0,
    badJobs: sums.badJobs ?? 0,
    badRuns: sums.badRuns ?? 0,
    goodSeconds: sums.goodSeconds ?? 0,
    badSeconds: sums.badSeconds ?? 0,
    preemptedSeconds: evictedSeconds + heldSeconds + removedSeconds,
    evictedSeconds,
    heldSeconds,
    removedSeconds,
    preemptedRuns: sums.preemptedRuns ?? 0,
  };
}

function siteSums(sums: Sums): SiteSums {
  return { ...runSums(sums), avgImageSizeMb: sums.sizedRuns ? (sums.imageKb ?? 0) / sums.sizedRuns / 1024 : null };
}

/** Runs that were lost within their first second give a site or a machine nothing to show. */
function hasAnything(sums: RunSums): boolean {
  return sums.goodJobs + sums.badRuns + sums.preemptedSeconds > 0;
}

/** The rows of the sites or machines book that pass the filters, summed over systems. */
function filtered(sheet: Totals, { system, site }: ReportFilters): Totals {
  const result = new Totals();
  for (const [key, { sums, samples }] of sheet.cells) {
    const [rowSystem, ...place] = splitRowKey(key);
    if ((system ?? rowSystem) !== rowSystem || (site ?? place[0]) !== place[0]) continue;
    result.addRows([[rowKey(place), sums, samples]]);
  }
  return result;
}

function siteTotals(sheet: Totals, filters: ReportFilters = {}): SiteTotals {
  const total: Sums = {};
  const sites: [string, SiteSums][] = [];
  for (const { row, sums } of filtered(sheet, filters).read()) {
    addSums(total, sums);
    sites.push([row[0] ?? "", siteSums(sums)]);
  }
  const shown = sites.filter(([, sums]) => hasAnything(sums));
  shown.sort(([aName, a], [bName, b]) => b.goodJobs - a.goodJobs || compareText(aName, bName));
  return { total: siteSums(total), sites: Object.fromEntries(shown) };
}

function machinesOf(sheet: Totals, filters: ReportFilters): MachineSums[] {
  const machines = Array.from(
    filtered(sheet, filters).read(),
    ({ row: [site = "", machine = ""], sums, sampleIds }) => ({
      machine,
      site,
      ...runSums(sums),
      sampleJobs: sampleIds,
    }),
  );
  return machines
    .filter(hasAnything)
    .sort(
      (a, b) =>
        b.badRuns - a.badRuns ||
        b.badSeconds - a.badSeconds ||
        compareText(a.machine, b.machine) ||
        compareText(a.site, b.site),
    );
}

function jobCounts(sheet: Totals, system: JobSystem | undefined): Record<JobState, number> {
  const counts = zeroCounts();
  for (const kind of JOB_TYPES) {
    if (system !== undefined && kind.system !== system) continue;
    for (const state of JOB_STATES) counts[state] += sheet.cells.get(rowKey([kind.name, state]))?.sums.count ?? 0;
  }
  return counts;
}

/** Throws unless the window's ends are whole hours or days, in order. */
export function checkWindow({ from, to }: Window, period: "hour" | "day" = "hour"): Window {
  for (const [name, time] of Object.entries({ from, to })) {
    if (time === undefined || time % PERIOD_SECONDS[period] === 0) continue;
    throw new QueryError(`${name} must be a whole ${period} (UTC), as runs are summed by the ${period}`);
  }
  if (from !== undefined && to !== undefined && from >= to) throw new QueryError("from must be before to");
  return { from, to };
}

export async function siteReport(
  dataset: Dataset,
  hosts: readonly string[],
  query: ReportFilters & { machines?: number } = {},
): Promise<Report> {
  const window = checkWindow(query);
  const [counts, sites, machineSheet] = await Promise.all([
    dataset.sheet(STATE_COUNTS, hosts),
    dataset.sheet(RUNS_BY_SITE, hosts, window),
    dataset.sheet(RUNS_BY_MACHINE, hosts, window),
  ]);
  const machines = machinesOf(machineSheet, query);
  return {
    counts: jobCounts(counts, query.system),
    ...siteTotals(sites, query),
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
  const sheets = await dataset.series(RUNS_BY_SITE, hosts, step, checkWindow(query, step));
  const series = sheets
    .map(([from, sheet]) => ({ from, to: from + PERIOD_SECONDS[step], ...siteTotals(sheet, query) }))
    .filter(({ sites }) => Object.keys(sites).length > 0);
  if (series.length > MAX_SERIES_STEPS) {
    throw new QueryError(
      `That is more than the limit of ${MAX_SERIES_STEPS} steps: narrow the window with from and to`,
    );
  }
  return { step, series };
}
