import { type Dataset, QueryError } from "../core/dataset.ts";
import { compareText } from "../core/entity.ts";
import { JOB_SYSTEMS, type JobSystem } from "../core/job.ts";
import { RUNS_BY_MACHINE } from "../core/job-aggregates.ts";
import { entryOf, totalOf } from "../core/rows.ts";
import { addSums, newestSamples, PERIOD_SECONDS, type Sums, splitRowKey, type Totals } from "../core/totals.ts";
import { activeDays, DAY } from "./diagnosis/window.ts";
import { checkWindow, type ReportFilters, type RunSums, runSums } from "./report.ts";

/** Each step is a sheet of all machines, so a series is kept short. */
const STEPS = { hour: { usual: 48, most: 168 }, day: { usual: 30, most: 92 } };
const SAMPLES_SHOWN = 20;

export interface MachineQuery extends ReportFilters {
  step?: "hour" | "day";
}

export interface SampleJob {
  host: string;
  system: JobSystem;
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
  const rowsIn = (sheet: Totals, host: string) =>
    [...sheet.cells].flatMap(([key, cell]) => {
      const [rowSystem, site = "", name] = splitRowKey(key);
      const system = JOB_SYSTEMS.find((known) => known === rowSystem && known === (query.system ?? known));
      return system && name === machine && site === (query.site ?? site) ? [{ host, system, site, ...cell }] : [];
    });
  const ever = (
    await Promise.all(hosts.map(async (host) => rowsIn(await dataset.sheet(RUNS_BY_MACHINE, [host]), host)))
  ).flat();
  if (ever.length === 0) return null;
  const ownHosts = [...new Set(ever.map(({ host }) => host))];

  const newestDay = async () => {
    const days = await activeDays(dataset, ownHosts, [...new Set(ever.map(({ system }) => system))], { now });
    return Math.max(...[...days.values()].flat());
  };
  const to = asked.to ?? Math.max((await newestDay()) + DAY, (asked.from ?? Number.NEGATIVE_INFINITY) + seconds);
  const from = asked.from ?? to - usual * seconds;
  if (to - from > most * seconds) {
    throw new QueryError(`That is more than the limit of ${most} ${step}s: narrow the window with from and to`);
  }
  const byStep = new Map<number, Sums>();
  const stepRows: typeof ever = [];
  for (const host of ownHosts) {
    for (const [start, sheet] of await dataset.series(RUNS_BY_MACHINE, [host], step, { from, to })) {
      for (const row of rowsIn(sheet, host)) {
        addSums(
          entryOf(byStep, start, () => ({})),
          row.sums,
        );
        stepRows.push(row);
      }
    }
  }
  const isAllTime = asked.from === undefined && asked.to === undefined;
  const samples = (isAllTime ? [...stepRows, ...ever] : stepRows)
    .flatMap(({ host, system, samples }) => newestSamples(samples).map(([at, id]) => ({ host, system, id, at })))
    .sort((a, b) => a.at - b.at || compareText(b.host + b.id, a.host + a.id));
  const distinct = new Map(samples.map((job) => [JSON.stringify([job.host, job.system, job.id]), job]));
  return {
    machine,
    sites: [...new Set(ever.map(({ site }) => site))].sort(compareText),
    total: runSums(totalOf(isAllTime ? ever : stepRows)),
    step,
    from,
    to,
    series: [...byStep]
      .sort(([a], [b]) => a - b)
      .map(([from, sums]) => ({ from, to: from + seconds, ...runSums(sums) })),
    sampleJobs: samples
      .filter((job) => distinct.get(JSON.stringify([job.host, job.system, job.id])) === job)
      .reverse()
      .slice(0, SAMPLES_SHOWN),
  };
}
