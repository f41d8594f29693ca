import { type Dataset, QueryError } from "../core/dataset.ts";
import { compareText } from "../core/entity.ts";
import { RUNS_BY_MACHINE, runSums } from "../core/job-aggregates.ts";
import * as p from "../core/params.ts";
import { found, question, withCaveats } from "../core/question.ts";
import * as s from "../core/schema.ts";
import { newestSamples, PERIOD_SECONDS, periodStart, totalOf } from "../core/totals.ts";
import { activeDays, checkWindow } from "../core/window.ts";
import { JOB_SYSTEMS } from "../systems/index.ts";
import { localDayStart } from "../util/local-day.ts";
import { DAY } from "../util/time.ts";
import { DAY_ZONE, RUN_FILTERS, RUN_SUMS, SPAN, STEPS, seriesOf, stepsIn } from "./report.ts";

/** Each step holds the rows of all machines, so a series is kept short. */
export const SERIES_STEPS = { hour: { usual: 48, most: 168 }, day: { usual: 30, most: 92 } };
const SAMPLES_SHOWN = 20;

const FILTERS = {
  ...RUN_FILTERS,
  step: p.choice(STEPS, "by default a day"),
  timezone: DAY_ZONE,
  steps: p.count(1, SERIES_STEPS.hour.most, "a series of at most this many steps, the last of the window"),
};

const MACHINE = s.object({
  machine: s.text(),
  sites: s.list(s.text()),
  total: s.object(RUN_SUMS, "Over the window if one was asked for, else over all time"),
  step: s.oneOf(STEPS),
  from: s.int("Of the series: by default 30 days or 48 hours before `to`"),
  to: s.int("Of the series: by default the end of the last day of logs"),
  series: s.list(s.object({ ...SPAN, ...RUN_SUMS })),
  sampleJobs: s.list(s.object({ host: s.text(), system: s.text(), id: s.text(), at: s.int("When its run failed") })),
});
export type MachineDetail = s.Infer<typeof MACHINE>;
export type SampleJob = MachineDetail["sampleJobs"][number];

/** Null if the machine has never ended a run. */
export async function machineDetail(
  dataset: Dataset,
  hosts: readonly string[],
  now: number,
  machine: string,
  query: p.ValuesOf<typeof FILTERS> = {},
): Promise<MachineDetail | null> {
  const { step = "day" } = query;
  const [seconds, { usual, most }] = [PERIOD_SECONDS[step], SERIES_STEPS[step]];
  const { period, zone } = stepsIn(step, query.timezone);
  const asked = checkWindow(query, period);
  const selection = { where: { ...query, machine }, by: ["host", "system", "site"] } as const;
  const ever = await dataset.totals(RUNS_BY_MACHINE, { ...selection, hosts });
  if (ever.length === 0) return null;
  const ownHosts = [...new Set(ever.map(({ host }) => host))];

  const newestDay = async () => {
    const days = await activeDays(dataset, ownHosts, [...new Set(ever.map(({ system }) => system))], {
      now,
    });
    return Math.max(...[...days.values()].flat());
  };
  const dayEnd = (time: number) => periodStart("hour", localDayStart(time, zone, 1));
  const to = asked.to ?? Math.max(dayEnd((await newestDay()) + DAY - 1), (asked.from ?? -Infinity) + seconds);
  const from = Math.max(asked.from ?? to - usual * seconds, to - (query.steps ?? Infinity) * seconds);
  if (to - from > most * seconds) {
    throw new QueryError(`That is more than the limit of ${most} ${step}s: narrow the window with from and to`);
  }
  const rowsIn = (window: typeof asked, step?: typeof period) =>
    dataset.totals(RUNS_BY_MACHINE, { ...selection, hosts: ownHosts, window, step });
  const stepRows = await rowsIn({ from, to }, period);
  const isAllTime = asked.from === undefined && asked.to === undefined;
  // The window can begin before the series does.
  const earlier = isAllTime ? ever : from === asked.from ? [] : await rowsIn({ from: asked.from, to: from });
  const samples = [...stepRows, ...earlier]
    .flatMap(({ host, system, samples }) => newestSamples(samples).map(([at, id]) => ({ host, system, id, at })))
    .sort((a, b) => a.at - b.at || compareText(b.host + b.id, a.host + a.id));
  const distinct = new Map(samples.map((job) => [JSON.stringify([job.host, job.system, job.id]), job]));
  return {
    machine,
    sites: [...new Set(ever.map(({ site }) => site))].sort(compareText),
    total: runSums(totalOf(RUNS_BY_MACHINE, isAllTime ? ever : [...stepRows, ...earlier])),
    step,
    from,
    to,
    series: seriesOf(stepRows, step, (rows) => runSums(totalOf(RUNS_BY_MACHINE, rows)), zone),
    sampleJobs: samples
      .filter((job) => distinct.get(JSON.stringify([job.host, job.system, job.id])) === job)
      .reverse()
      .slice(0, SAMPLES_SHOWN),
  };
}

export const machineQuestion = withCaveats(
  question({
    path: "/v1/machines/{machine}",
    summary: "One machine's good, failed and preempted time, over time, and the jobs of its latest failed runs",
    params: { machine: p.text("the machine's name"), ...FILTERS },
    answer: MACHINE,
    keptUntilTick: true,
    run: async ({ dataset, hosts, now }, { machine, ...params }) =>
      found(
        await machineDetail(dataset, hosts, now, machine, params),
        "No run has ended on a machine of that name; /v1/report lists the machines",
      ),
  }),
  ({ system, from, to }) => ({ systems: system ? [system] : JOB_SYSTEMS, window: { from, to } }),
);
