import { type Dataset, QueryError } from "../core/dataset.ts";
import { compareText } from "../core/entity.ts";
import { RUNS_BY_MACHINE, type RunSums, runSums } from "../core/job-aggregates.ts";
import { newestSamples, PERIOD_SECONDS, totalOf } from "../core/totals.ts";
import { activeDays, checkWindow, DAY } from "../core/window.ts";
import { type ReportFilters, seriesOf } from "./report.ts";

/** Each step holds the rows of all machines, so a series is kept short. */
const STEPS = { hour: { usual: 48, most: 168 }, day: { usual: 30, most: 92 } };
const SAMPLES_SHOWN = 20;

export interface MachineQuery extends ReportFilters {
  step?: "hour" | "day";
}

export interface SampleJob {
  host: string;
  system: string;
  id: string;
  /** When its run failed. */
  at: number;
}

export interface MachineDetail {
  machine: string;
  sites: string[];
  /** Over the window if one was asked for, else over all time. */
  total: RunSums;
  step: "hour" | "day";
  /** The span of the series: what was asked for, or else the last steps up to the newest logs. */
  from: number;
  to: number;
  series: (RunSums & { from: number; to: number })[];
  /** Jobs of its failed runs, newest first. */
  sampleJobs: SampleJob[];
}

/** Null if the machine has never ended a run. */
export async function machineDetail(
  dataset: Dataset,
  hosts: readonly string[],
  now: number,
  machine: string,
  query: MachineQuery = {},
): Promise<MachineDetail | null> {
  const { step = "day" } = query;
  const [seconds, { usual, most }] = [PERIOD_SECONDS[step], STEPS[step]];
  const asked = checkWindow(query, step);
  const selection = { where: { ...query, machine }, by: ["host", "system", "site"] } as const;
  const ever = await dataset.totals(RUNS_BY_MACHINE, { ...selection, hosts });
  if (ever.length === 0) return null;
  const ownHosts = [...new Set(ever.map(({ host }) => host))];

  const newestDay = async () => {
    const days = await activeDays(dataset, ownHosts, [...new Set(ever.map(({ system }) => system as string))], {
      now,
    });
    return Math.max(...[...days.values()].flat());
  };
  const to = asked.to ?? Math.max((await newestDay()) + DAY, (asked.from ?? Number.NEGATIVE_INFINITY) + seconds);
  const from = asked.from ?? to - usual * seconds;
  if (to - from > most * seconds) {
    throw new QueryError(`That is more than the limit of ${most} ${step}s: narrow the window with from and to`);
  }
  const stepRows = await dataset.totals(RUNS_BY_MACHINE, { ...selection, hosts: ownHosts, window: { from, to }, step });
  const isAllTime = asked.from === undefined && asked.to === undefined;
  const samples = (isAllTime ? [...stepRows, ...ever] : stepRows)
    .flatMap(({ host, system, samples }) =>
      newestSamples(samples).map(([at, id]) => ({ host, system: system as string, id, at })),
    )
    .sort((a, b) => a.at - b.at || compareText(b.host + b.id, a.host + a.id));
  const distinct = new Map(samples.map((job) => [JSON.stringify([job.host, job.system, job.id]), job]));
  return {
    machine,
    sites: [...new Set(ever.map(({ site }) => site))].sort(compareText),
    total: runSums(totalOf(RUNS_BY_MACHINE, isAllTime ? ever : stepRows)),
    step,
    from,
    to,
    series: seriesOf(stepRows, step, (rows) => runSums(totalOf(RUNS_BY_MACHINE, rows))),
    sampleJobs: samples
      .filter((job) => distinct.get(JSON.stringify([job.host, job.system, job.id])) === job)
      .reverse()
      .slice(0, SAMPLES_SHOWN),
  };
}
