import type { Dataset } from "../core/dataset.ts";
import { Histogram, RELATIVE_ERROR } from "../core/histogram.ts";
import { JOB_TIMES, TIMES } from "../core/job-aggregates.ts";
import { type SumsOf, type TotalsRow, totalOf } from "../core/totals.ts";
import { checkWindow } from "../core/window.ts";
import { type ReportFilters, seriesOf } from "./report.ts";

export const GROUPINGS = ["site", "queue"] as const;

export interface DistributionQuery extends ReportFilters {
  queue?: string;
  by?: (typeof GROUPINGS)[number];
  step?: "hour" | "day";
}

/** In seconds, but for `count`. All else is null when that is 0. */
interface Spread {
  count: number;
  mean: number | null;
  p50: number | null;
  p90: number | null;
  p99: number | null;
}

export interface Times {
  wait: Spread;
  run: Spread;
}

export interface GroupedTimes {
  total: Times;
  /** The busiest first. A null name stands for jobs with no queue. */
  groups: (Times & { name: string | null })[];
}

export interface Distributions extends GroupedTimes {
  by: (typeof GROUPINGS)[number];
  /** Each percentile is within this share of the true one. Counts and means are exact. */
  relativeError: number;
  step: "hour" | "day" | null;
  /** Oldest first, and empty without `step`. A step with nothing in it is left out. */
  series: (GroupedTimes & { from: number; to: number })[];
}

function spreadOf(sums: SumsOf<typeof JOB_TIMES>, { prefix, total }: (typeof TIMES)[keyof Times]): Spread {
  const histogram = new Histogram(sums, prefix);
  const { count } = histogram;
  const mean = count > 0 ? Math.round(sums[total] / count) : null;
  return { count, mean, p50: histogram.percentile(50), p90: histogram.percentile(90), p99: histogram.percentile(99) };
}

const timesOf = (sums: SumsOf<typeof JOB_TIMES>): Times => ({
  wait: spreadOf(sums, TIMES.wait),
  run: spreadOf(sums, TIMES.run),
});

function groupedTimes<By extends string>(rows: readonly TotalsRow<typeof JOB_TIMES, By>[], by: By): GroupedTimes {
  const groups = rows.map((row) => ({ name: row[by] || null, ...timesOf(row.sums) }));
  const size = ({ wait, run }: Times) => wait.count + run.count;
  return { total: timesOf(totalOf(JOB_TIMES, rows)), groups: groups.sort((a, b) => size(b) - size(a)) };
}

/** Percentiles of queue wait and run time. */
export async function distributions(
  dataset: Dataset,
  hosts: readonly string[],
  query: DistributionQuery = {},
): Promise<Distributions> {
  const { by = "site", step = null } = query;
  const selection = { hosts, window: checkWindow(query, step ?? "hour"), where: query, by: [by] };
  const [rows, stepRows] = await Promise.all([
    dataset.totals(JOB_TIMES, selection),
    step ? dataset.totals(JOB_TIMES, { ...selection, step }) : [],
  ]);
  const series = seriesOf(stepRows, step ?? "day", (ofStep) => groupedTimes(ofStep, by));
  return { by, relativeError: RELATIVE_ERROR, ...groupedTimes(rows, by), step, series };
}
