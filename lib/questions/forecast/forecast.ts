import type { Caveat } from "../../core/caveat.ts";
import { QueryError, type Scope } from "../../core/dataset.ts";
import { STATE_COUNTS } from "../../core/item-aggregates.ts";
import * as p from "../../core/params.ts";
import { question } from "../../core/question.ts";
import { JOB_TYPES, SYSTEM_NAMES, SYSTEMS } from "../../systems/index.ts";
import { DAY } from "../../util/time.ts";
import { utcTime } from "../../util/wording.ts";
import { caveatsOf } from "../caveats.ts";
import { FORECAST, type Forecast } from "./answer.ts";
import { finishes } from "./ask-finish.ts";
import { jobWait, queueWaits } from "./ask-wait.ts";
import { backtest } from "./backtest.ts";
import { type JobSource, lastNews } from "./job-lists.ts";

const BACKTEST_DAYS = { usual: 90, most: 730 };
/** Gaps in the logs before this many days matter little to a forecast. */
const CAVEAT_DAYS = 28;
/** Logs with no news for longer than this have probably stopped coming. */
const OLD_DAYS = 3;

const UNIT_SECONDS: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600, d: DAY };

function parseWalltime(text: string): number | undefined {
  const [, days = 0, hours, minutes, seconds] = /^(?:(\d{1,3})-)?(\d{1,4}):([0-5]\d):([0-5]\d)$/.exec(text) ?? [];
  if (hours) return Number(days) * DAY + Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds) || undefined;
  const [, amount, unit = ""] = /^(\d{1,9}(?:\.\d+)?)([smhd]?)$/.exec(text) ?? [];
  return Math.round(Number(amount) * (UNIT_SECONDS[unit] ?? 1)) || undefined;
}

const PARAMS = {
  job: p.text("the wait that this job has left", "id"),
  queue: p.text("the wait of a job submitted to this queue; without it, queues are compared"),
  user: p.text("whose job it would be, or whose work is to finish"),
  cores: p.count(1, 10_000_000, "how many cores the job would ask for"),
  walltime: {
    ...p.text("the wall time that it would ask for, such as 12:00:00 or 12h", "time"),
    expected: "HH:MM:SS, a time such as 90m, 12h or 2d, or seconds",
    parse: parseWalltime,
  } satisfies p.Param<number>,
  batch: p.text("the finish of a cluster or an array by its number, or of the jobs whose name matches this glob"),
  task: p.text("the finish of the tasks whose name matches this glob"),
  workflow: p.text("the finish of the workflows whose id or name matches this glob"),
  production: p.flag("the finish of every batch, task and workflow that is not over"),
  backtest: p.flag("forecast the past of these logs, and give the error beside that of a simple rule"),
  days: p.count(1, BACKTEST_DAYS.most, `how many of the last days to back-test; ${BACKTEST_DAYS.usual} by default`),
  at: p.time("ask at this time, using nothing later; now by default"),
  system: p.choice(SYSTEM_NAMES, "only this system"),
};
type Params = p.ValuesOf<typeof PARAMS>;

/** What each way of asking takes besides `at`, `host` and `system`. With none of them, it asks about queues. */
const WAYS: [keyof Params, (keyof Params)[]][] = [
  ["job", ["user", "cores", "walltime"]],
  ["batch", ["user"]],
  ["task", ["user"]],
  ["workflow", ["user"]],
  ["production", ["user"]],
  ["backtest", ["days"]],
];

function wayOf(params: Params): keyof Params {
  const given = (Object.keys(PARAMS) as (keyof Params)[]).filter((name) => (params[name] ?? false) !== false);
  const [way, takes] = WAYS.find(([name]) => given.includes(name)) ?? ["queue", ["user", "cores", "walltime"]];
  const stray = given.find((name) => ![way, ...takes, "at", "system"].includes(name));
  if (stray) throw new QueryError(stray === "days" ? "days goes with backtest" : `${stray} does not go with ${way}`);
  return way;
}

export async function jobSources({ dataset, hosts }: Scope, system: string | undefined): Promise<JobSource[]> {
  const counted = await dataset.totals(STATE_COUNTS, { hosts, by: ["host", "type"] });
  return counted.flatMap(({ host, type: name }) =>
    JOB_TYPES.filter((type) => type.name === name && type.system === (system ?? type.system)).map((type) => ({
      dataset,
      type,
      host,
    })),
  );
}

async function oldLogs(sources: readonly JobSource[], at: number): Promise<Caveat[]> {
  const caveats = sources.map(async (source) => {
    const last = (await lastNews(source)) ?? at;
    if (at - last <= OLD_DAYS * DAY) return [];
    const message = `The latest ${source.type.system} job in the logs last changed at ${utcTime(last)}, so the forecast may rest on a queue that is gone. Add newer logs, or ask about that time with --at.`;
    return [{ kind: "old-logs", host: source.host, message }];
  });
  return (await Promise.all(caveats)).flat();
}

async function backtests(sources: readonly JobSource[], days: number, at: number) {
  const scores: Forecast["backtest"] = [];
  for (const source of sources) {
    const to = Math.min(at, ((await lastNews(source)) ?? at) + DAY);
    scores.push(...(await backtest(source, to - days * DAY, to)));
  }
  const reason = scores.length > 0 ? null : "Too little history: the logs hold too few waits and batches to ask about";
  return { backtest: scores, reason };
}

export const forecastQuestion = question({
  path: "/v1/forecast",
  summary: "When a job will start, or when a batch, task or workflow will finish: a median and a 90% bound",
  params: PARAMS,
  answer: FORECAST,
  async run({ dataset, hosts, now }, params): Promise<Forecast> {
    const way = wayOf(params);
    const { job = "", days = BACKTEST_DAYS.usual, at = Math.floor(now), system } = params;
    const scope = { dataset, hosts, now: at };
    const systems = SYSTEMS.filter(({ name, work }) => {
      const isOfWay = way === "task" || way === "workflow" ? work?.noun === way : way === "production" || !work;
      return isOfWay && name === (system ?? name);
    });
    const window = way === "backtest" ? {} : { from: at - (at % DAY) - CAVEAT_DAYS * DAY, to: at - (at % DAY) + DAY };
    const [sources, shared] = await Promise.all([
      way === "task" || way === "workflow" ? [] : jobSources(scope, system),
      caveatsOf(dataset, { hosts, window, now, systems: systems.map(({ name }) => name) }),
    ]);
    const ask = (): Promise<Partial<Forecast>> => {
      if (way === "job") return jobWait(sources, job, params, at);
      if (way === "queue") return queueWaits(sources, params, at);
      return way === "backtest" ? backtests(sources, days, at) : finishes(scope, systems, sources, params);
    };
    const [answer, old] = await Promise.all([ask(), way === "backtest" ? [] : oldLogs(sources, at)]);
    return {
      at,
      ...{ wait: null, reason: null, rough: null, trackRecord: null, finish: null, outlook: null, job: null },
      ...{ queues: [], parts: [], partsLeftOut: 0, backtest: [] },
      ...answer,
      caveats: [...shared, ...old, ...(answer.caveats ?? [])],
    };
  },
});
