import type { Dataset } from "../core/dataset.ts";
import type { EntityType } from "../core/entity.ts";
import { HOLDS } from "../core/evidence/aggregates.ts";
import { Histogram, ROUND_BOUNDS } from "../core/histogram.ts";
import { STATE_COUNTS } from "../core/item-aggregates.ts";
import { JOB_SYSTEMS } from "../core/job.ts";
import { JOB_TIMES, RUNS_BY_SITE, TIMES } from "../core/job-aggregates.ts";
import { groupBy, type HostRow, rowsOf, sumOf, totalOf } from "../core/rows.ts";
import { rowKey, type Sums, type Totals } from "../core/totals.ts";
import { TASKS } from "../systems/crab/entities.ts";
import { JOB_TYPES } from "../systems/index.ts";
import { WORKFLOWS } from "../systems/pegasus/entities/workflow.ts";
import { inParallel } from "../util/concurrency.ts";
import type { Family, Labels, Series } from "./metrics-text.ts";
import { runSums } from "./report.ts";

/** Sites come from log text, so their number is bounded here, over all hosts together. */
export const MAX_SITE_ROWS = 500;
/** HTCondor's own codes stay below this. Any other is shown as `other`. */
const HOLD_CODES = 100;

export interface HostUploads {
  host: string;
  lastUpload: number | null;
  pending: number;
}

interface Books {
  host: string;
  counts: Totals;
  sites: Totals;
  times: Totals;
  holds: Totals;
}

type SystemRows = { labels: Labels; rows: HostRow[] };

function bySystem(all: readonly Books[], aggregate: "sites" | "times" | "holds"): SystemRows[] {
  return all.flatMap(({ host, ...sheets }) =>
    JOB_SYSTEMS.map((system) => ({ labels: { host, system }, rows: rowsOf(sheets[aggregate], host, system) })).filter(
      ({ rows }) => rows.length > 0,
    ),
  );
}

/** Every state of a kind that a host has at all, so that a state which empties reads 0 and does not vanish. */
function stateSeries(all: readonly Books[], kind: Pick<EntityType, "name" | "states">, labels: Labels = {}): Series[] {
  return all.flatMap(({ host, counts }) => {
    const series = kind.states.map((state) => ({
      labels: { host, ...labels, state },
      value: counts.cells.get(rowKey([kind.name, state]))?.sums.count ?? 0,
    }));
    return series.some(({ value }) => value > 0) ? series : [];
  });
}

function outcomeSeries(labels: Labels, sums: Sums, unit: "runs" | "seconds"): Series[] {
  const { goodJobs, badRuns, preemptedRuns, goodSeconds, badSeconds, preemptedSeconds } = runSums(sums);
  const values =
    unit === "runs"
      ? { good: goodJobs, failed: badRuns, preempted: preemptedRuns }
      : { good: goodSeconds, failed: badSeconds, preempted: preemptedSeconds };
  return Object.entries(values).map(([outcome, value]) => ({ labels: { ...labels, outcome }, value }));
}

function histogramSeries(systems: readonly SystemRows[], { prefix, total }: (typeof TIMES)["wait" | "run"]): Series[] {
  return systems.flatMap(({ labels, rows }) => {
    const sums = totalOf(rows);
    const histogram = new Histogram(sums, prefix);
    const buckets = [...ROUND_BOUNDS, Number.POSITIVE_INFINITY].map((bound) => ({
      suffix: "_bucket",
      labels: { ...labels, le: Number.isFinite(bound) ? String(bound) : "+Inf" },
      value: histogram.countUpTo(bound),
    }));
    return [
      ...buckets,
      { suffix: "_sum", labels, value: sums[total] ?? 0 },
      { suffix: "_count", labels, value: histogram.count },
    ];
  });
}

function holdSeries({ labels, rows }: SystemRows): Series[] {
  const codeOf = ({ columns: [code = ""] }: HostRow) =>
    code === "" ? "none" : Number(code) >= 0 && Number(code) < HOLD_CODES ? code : "other";
  return groupBy(rows, codeOf).map((group) => ({
    labels: { ...labels, code: codeOf(group[0]) },
    value: sumOf(group, ({ sums }) => sums.jobs),
  }));
}

/** It reads only sums over all time, so a scrape costs the same however many jobs there are. */
export async function metricFamilies(dataset: Dataset, hosts: readonly HostUploads[]): Promise<Family[]> {
  const all = await inParallel(hosts, async ({ host }): Promise<Books> => {
    const [counts, sites, times, holds] = await Promise.all([
      dataset.sheet(STATE_COUNTS, [host]),
      dataset.sheet(RUNS_BY_SITE, [host]),
      dataset.sheet(JOB_TIMES, [host]),
      dataset.sheet(HOLDS, [host]),
    ]);
    return { host, counts, sites, times, holds };
  });
  const [systems, times] = [bySystem(all, "sites"), bySystem(all, "times")];
  const runsOf = ({ goodJobs = 0, badRuns = 0, preemptedRuns = 0 }: Sums) => goodJobs + badRuns + preemptedRuns;
  const sites = systems
    .flatMap(({ labels, rows }) =>
      rows.map(({ columns: [site = ""], sums }) => ({ labels: { ...labels, site }, sums })),
    )
    .sort((a, b) => runsOf(b.sums) - runsOf(a.sums));
  const ofSystems = (unit: "runs" | "seconds") =>
    systems.flatMap(({ labels, rows }) => outcomeSeries(labels, totalOf(rows), unit));
  const ofSites = (unit: "runs" | "seconds") =>
    sites.slice(0, MAX_SITE_ROWS).flatMap(({ labels, sums }) => outcomeSeries(labels, sums, unit));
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
  const jobs = JOB_TYPES.flatMap((kind) => stateSeries(all, kind, { system: kind.system }));
  return [
    family("host_last_upload_timestamp_seconds", "gauge", "When the host last uploaded a file.", uploads),
    family("host_pending_uploads", "gauge", "Uploads that were seen and are not in the numbers yet.", pending),
    family("jobs", "gauge", "HTCondor and PBS jobs by state.", jobs),
    family("held_jobs", "gauge", "Held jobs by hold code.", bySystem(all, "holds").flatMap(holdSeries)),
    family("workflows", "gauge", "Pegasus and DAGMan workflows by state.", stateSeries(all, WORKFLOWS)),
    family("crab_tasks", "gauge", "CRAB tasks by state.", stateSeries(all, TASKS)),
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
