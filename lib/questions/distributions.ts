import { type Dataset, QueryError } from "../core/dataset.ts";
import { compareText } from "../core/entity.ts";
import { Histogram, RELATIVE_ERROR } from "../core/histogram.ts";
import { JOB_TIMES, TIMES } from "../core/job-aggregates.ts";
import { entryOf } from "../core/rows.ts";
import { addSums, PERIOD_SECONDS, type Sums, type Totals } from "../core/totals.ts";
import { checkWindow, MAX_SERIES_STEPS, type ReportFilters } from "./report.ts";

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

function spreadOf(sums: Sums, { prefix, total }: (typeof TIMES)[keyof Times]): Spread {
  const histogram = new Histogram(sums, prefix);
  const { count } = histogram;
  const mean = count > 0 ? Math.round((sums[total] ?? 0) / count) : null;
  return { count, mean, p50: histogram.percentile(50), p90: histogram.percentile(90), p99: histogram.percentile(99) };
}

const timesOf = (sums: Sums): Times => ({ wait: spreadOf(sums, TIMES.wait), run: spreadOf(sums, TIMES.run) });

function groupedTimes(sheet: Totals, query: DistributionQuery): GroupedTimes {
  const total: Sums = {};
  const byName = new Map<string, Sums>();
  for (const { row, sums } of sheet.read()) {
    const [system, site = "", queue = ""] = row;
    if ([query.system, query.site, query.queue].some((asked, at) => asked && asked !== [system, site, queue][at]))
      continue;
    addSums(total, sums);
    addSums(
      entryOf(byName, query.by === "queue" ? queue : site, () => ({})),
      sums,
    );
  }
  const groups = Array.from(byName, ([name, sums]) => ({ name: name || null, ...timesOf(sums) }));
  const size = ({ wait, run }: Times) => wait.count + run.count;
  groups.sort((a, b) => size(b) - size(a) || compareText(a.name ?? "", b.name ?? ""));
  return { total: timesOf(total), groups };
}

/** Percentiles of queue wait and run time. */
export async function distributions(
  dataset: Dataset,
  hosts: readonly string[],
  query: DistributionQuery = {},
): Promise<Distributions> {
  const { by = "site", step = null } = query;
  const window = checkWindow(query, step ?? "hour");
  const [sheet, sheets] = await Promise.all([
    dataset.sheet(JOB_TIMES, hosts, window),
    step ? dataset.series(JOB_TIMES, hosts, step, window) : [],
  ]);
  if (sheets.length > MAX_SERIES_STEPS) {
    throw new QueryError(
      `That is more than the limit of ${MAX_SERIES_STEPS} steps: narrow the window with from and to`,
    );
  }
  const series = sheets
    .map(([from, part]) => ({ from, to: from + PERIOD_SECONDS[step ?? "day"], ...groupedTimes(part, query) }))
    .filter(({ groups }) => groups.length > 0);
  return { by, relativeError: RELATIVE_ERROR, ...groupedTimes(sheet, query), step, series };
}
