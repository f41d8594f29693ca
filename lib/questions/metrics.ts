import type { Dataset } from "../core/dataset.ts";
import type { EntityType } from "../core/entity.ts";
import { HOLDS } from "../core/evidence/aggregates.ts";
import { Histogram, ROUND_BOUNDS } from "../core/histogram.ts";
import { STATE_COUNTS } from "../core/item-aggregates.ts";
import { endedRuns, JOB_TIMES, RUNS_BY_SITE, type RunMeasures, runSums, TIMES } from "../core/job-aggregates.ts";
import { question } from "../core/question.ts";
import { groupBy, sumOf } from "../core/rows.ts";
import * as s from "../core/schema.ts";
import { type TotalsRow, totalOf } from "../core/totals.ts";
import { ENTITY_TYPES, JOB_TYPES, SYSTEMS } from "../systems/index.ts";
import type { Family, Labels, Series } from "./metrics-text.ts";
import { METRICS_CONTENT_TYPE, metricsText } from "./metrics-text.ts";

/** Sites come from log text, so their number is bounded here, over all hosts together. */
export const MAX_SITE_ROWS = 500;
/** HTCondor's own codes stay below this. Any other is shown as `other`. */
const HOLD_CODES = 100;

export interface HostUploads {
  host: string;
  lastUpload: number | null;
  pending: number;
}

/** Every state of a type that a host has at all, so that a state which empties reads 0 and does not vanish. */
function stateSeries(
  counts: readonly TotalsRow<typeof STATE_COUNTS>[],
  { name, states }: Pick<EntityType, "name" | "states">,
  labels: Labels = {},
): Series[] {
  return groupBy(
    counts.filter(({ type }) => type === name),
    ({ host }) => host,
  ).flatMap((rows) =>
    states.map((state) => ({
      labels: { host: rows[0].host, ...labels, state },
      value: rows.find((row) => row.state === state)?.sums.count ?? 0,
    })),
  );
}

function outcomeSeries(labels: Labels, sums: RunMeasures, unit: "runs" | "seconds"): Series[] {
  const { goodJobs, badRuns, preemptedRuns, goodSeconds, badSeconds, preemptedSeconds } = runSums(sums);
  const values =
    unit === "runs"
      ? { good: goodJobs, failed: badRuns, preempted: preemptedRuns }
      : { good: goodSeconds, failed: badSeconds, preempted: preemptedSeconds };
  return Object.entries(values).map(([outcome, value]) => ({ labels: { ...labels, outcome }, value }));
}

function histogramSeries(
  rows: readonly TotalsRow<typeof JOB_TIMES, "host" | "system">[],
  { prefix, total }: (typeof TIMES)["wait" | "run"],
): Series[] {
  return rows.flatMap(({ host, system, sums }) => {
    const labels = { host, system };
    const histogram = new Histogram(sums, prefix);
    const buckets = [...ROUND_BOUNDS, Number.POSITIVE_INFINITY].map((bound) => ({
      suffix: "_bucket",
      labels: { ...labels, le: Number.isFinite(bound) ? String(bound) : "+Inf" },
      value: histogram.countUpTo(bound),
    }));
    return [
      ...buckets,
      { suffix: "_sum", labels, value: sums[total] },
      { suffix: "_count", labels, value: histogram.count },
    ];
  });
}

function holdSeries(rows: readonly TotalsRow<typeof HOLDS, "host" | "system" | "code">[]): Series[] {
  const labelsOf = ({ host, system, code }: (typeof rows)[number]) => ({
    host,
    system,
    code: code === "" ? "none" : Number(code) >= 0 && Number(code) < HOLD_CODES ? code : "other",
  });
  return groupBy(rows, labelsOf).map((group) => ({
    labels: labelsOf(group[0]),
    value: sumOf(group, ({ sums }) => sums.jobs),
  }));
}

/** It reads only sums over all time, so a scrape costs the same however many jobs there are. */
export async function metricFamilies(dataset: Dataset, hosts: readonly HostUploads[], now: number): Promise<Family[]> {
  const names = hosts.map(({ host }) => host);
  const [counts, sites, times, holds] = await Promise.all([
    dataset.totals(STATE_COUNTS, { hosts: names, by: ["host", "type", "state"] }),
    dataset.totals(RUNS_BY_SITE, { hosts: names, by: ["host", "system", "site"] }),
    dataset.totals(JOB_TIMES, { hosts: names, by: ["host", "system"] }),
    dataset.totals(HOLDS, { hosts: names, by: ["host", "system", "code"] }),
  ]);
  const ofSystems = (unit: "runs" | "seconds") =>
    groupBy(sites, ({ host, system }) => [host, system]).flatMap((rows) =>
      outcomeSeries({ host: rows[0].host, system: rows[0].system }, totalOf(RUNS_BY_SITE, rows), unit),
    );
  const busiest = sites.toSorted((a, b) => endedRuns(b.sums) - endedRuns(a.sums)).slice(0, MAX_SITE_ROWS);
  const ofSites = (unit: "runs" | "seconds") =>
    busiest.flatMap(({ host, system, site, sums }) => outcomeSeries({ host, system, site }, sums, unit));
  const family = (name: string, type: Family["type"], help: string, series: Series[]) => ({
    name: `jobtrail_${name}`,
    type,
    help,
    series,
  });
  const uploads = hosts.flatMap(({ host, lastUpload }) =>
    lastUpload === null ? [] : { labels: { host }, value: lastUpload },
  );
  const pending = hosts.map(({ host, pending }) => ({ labels: { host }, value: pending }));
  const merged = (
    await Promise.all(
      SYSTEMS.map(
        (system) =>
          system.mergedCounts?.({ dataset, hosts: names, now }) ??
          counts.filter(({ type }) => system.entities.some(({ name }) => name === type)),
      ),
    )
  ).flat();
  const jobs = JOB_TYPES.flatMap((type) => stateSeries(counts, type, { system: type.system }));
  return [
    family("host_last_upload_timestamp_seconds", "gauge", "When the host last uploaded a file.", uploads),
    family("host_pending_uploads", "gauge", "Uploads that were seen and are not in the numbers yet.", pending),
    family("jobs", "gauge", "HTCondor and PBS jobs by state.", jobs),
    family("held_jobs", "gauge", "Held jobs by hold code.", holdSeries(holds)),
    ...ENTITY_TYPES.flatMap(({ gauge, ...type }) =>
      gauge ? family(gauge.name, "gauge", gauge.help, stateSeries(merged, type)) : [],
    ),
    family("runs_total", "counter", "Runs that have ended.", ofSystems("runs")),
    family("run_seconds_total", "counter", "Wall time of the runs that have ended.", ofSystems("seconds")),
    family("site_runs_total", "counter", "Runs that have ended, at the busiest sites.", ofSites("runs")),
    family("site_run_seconds_total", "counter", "Wall time of ended runs, at the busiest sites.", ofSites("seconds")),
    family("omitted_sites", "gauge", "Sites that are left out of the series by site.", [
      { labels: {}, value: Math.max(0, sites.length - MAX_SITE_ROWS) },
    ]),
    family("queue_wait_seconds", "histogram", "Time queued before each run.", histogramSeries(times, TIMES.wait)),
    family(
      "job_duration_seconds",
      "histogram",
      "Length of the last run of each job that exited.",
      histogramSeries(times, TIMES.run),
    ),
  ];
}

export const metricsQuestion = question({
  path: "/metrics",
  summary: "States, runs, waits and each host's last upload, for Prometheus",
  answer: s.text(),
  contentType: METRICS_CONTENT_TYPE,
  run: async ({ dataset, activity, now }) => metricsText(await metricFamilies(dataset, await activity.hosts(), now)),
});
