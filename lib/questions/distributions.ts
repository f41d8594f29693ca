import { CAVEATS } from "../core/caveat.ts";
import type { Dataset } from "../core/dataset.ts";
import { Histogram, RELATIVE_ERROR } from "../core/histogram.ts";
import { JOB_TIMES, namesOwner, TIMES, TIMES_BY_OWNER } from "../core/job-aggregates.ts";
import * as p from "../core/params.ts";
import { question } from "../core/question.ts";
import * as s from "../core/schema.ts";
import { type SumsOf, type TotalsRow, totalOf } from "../core/totals.ts";
import { checkWindow } from "../core/window.ts";
import { REPORT_FILTERS, reportCaveats, SPAN, STEPS, seriesOf } from "./report.ts";

const GROUPINGS = ["site", "queue"] as const;

const PARAMS = {
  by: p.choice(GROUPINGS, "what to group by (default: site)", "group"),
  step: p.choice(STEPS, "also show each hour or day"),
  ...REPORT_FILTERS,
  from: p.time("only from this whole hour on, or whole day with a step of a day", "hour"),
  to: p.time("only before this whole hour or day", "hour"),
};

const seconds = s.intOrNull();
const SPREAD = s.object({ count: s.int(), mean: seconds, p50: seconds, p90: seconds, p99: seconds });
const WAIT_AND_RUN = s.object({
  wait: s.describe(SPREAD, "Seconds queued before each run, holds aside, counted when the run starts"),
  run: s.describe(SPREAD, "Seconds of the last run of each job that exited, counted when it ends"),
});
const GROUPED = s.object({
  total: WAIT_AND_RUN,
  groups: s.list(s.object({ name: s.textOrNull(), ...WAIT_AND_RUN.fields }), "The busiest first"),
});
const DISTRIBUTIONS = s.object({
  by: s.oneOf(GROUPINGS),
  relativeError: s.number("Each percentile is within this share of the true one. Counts and means are exact"),
  ...GROUPED.fields,
  step: s.orNull(s.oneOf(STEPS)),
  series: s.list(s.object({ ...SPAN, ...GROUPED.fields }), "Oldest first, and empty without `step`"),
  caveats: CAVEATS,
});

export type Times = s.Infer<typeof WAIT_AND_RUN>;
export type GroupedTimes = s.Infer<typeof GROUPED>;
export type Distributions = s.Infer<typeof DISTRIBUTIONS>;

function spreadOf(sums: SumsOf<typeof JOB_TIMES>, { prefix, total }: (typeof TIMES)[keyof Times]) {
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
  query: p.ValuesOf<typeof PARAMS> = {},
): Promise<Distributions> {
  const { by = "site", step = null } = query;
  const selection = { hosts, window: checkWindow(query, step ?? "hour"), where: query, by: [by] };
  const aggregate = namesOwner(query) ? TIMES_BY_OWNER : JOB_TIMES;
  const [rows, stepRows, caveats] = await Promise.all([
    dataset.totals(aggregate, selection),
    step ? dataset.totals(aggregate, { ...selection, step }) : [],
    reportCaveats(dataset, hosts, query),
  ]);
  const series = seriesOf(stepRows, step ?? "day", (ofStep) => groupedTimes(ofStep, by));
  return { by, relativeError: RELATIVE_ERROR, ...groupedTimes(rows, by), step, series, caveats };
}

export const distributionsQuestion = question({
  path: "/v1/distributions",
  summary: "Queue wait and run time at the 50th, 90th and 99th percentile, by site or queue and over time",
  params: PARAMS,
  answer: DISTRIBUTIONS,
  keptUntilTick: true,
  run: ({ dataset, hosts }, params) => distributions(dataset, hosts, params),
});
