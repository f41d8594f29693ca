import type { Caveat } from "../../core/caveat.ts";
import { QueryError, type Scope } from "../../core/dataset.ts";
import type { DigestScope } from "../../core/digest.ts";
import { byCoreHoursLost } from "../../core/finding.ts";
import * as p from "../../core/params.ts";
import { question } from "../../core/question.ts";
import { groupBy } from "../../core/rows.ts";
import { PERIOD_SECONDS, periodStart, totalOf } from "../../core/totals.ts";
import { LOST_RUNS, USAGE } from "../../core/usage-aggregates.ts";
import { checkDays, type Span } from "../../core/window.ts";
import { JOB_TYPES, SYSTEMS } from "../../systems/index.ts";
import { compareText } from "../../util/compare.ts";
import { DAY } from "../../util/time.ts";
import { utcTime } from "../../util/wording.ts";
import { caveatsOf } from "../caveats.ts";
import { examineJobs } from "../diagnosis/jobs.ts";
import { finishes } from "../forecast/ask-finish.ts";
import { jobSources } from "../forecast/forecast.ts";
import { type JobSource, lastNews } from "../forecast/job-lists.ts";
import { noUsers } from "../usage/caveats.ts";
import { DIGEST, type Digest } from "./answer.ts";

const MOST_LISTED = 1000;
const CAUSES_LISTED = 5;

const PARAMS = {
  from: p.time("the start of the period (default: a day before its end)"),
  to: p.time("its end (default: now)"),
  owner: p.text("only this user's work", "user"),
};

/** Usage is summed by the quarter of an hour. The present one counts, so that nothing up to now is left out. */
function periodOf({ from, to }: p.ValuesOf<typeof PARAMS>, now: number): Span {
  const end = to === undefined ? periodStart("quarter", now) + PERIOD_SECONDS.quarter : periodStart("quarter", to);
  const start = periodStart("quarter", from ?? (to ?? now) - DAY);
  if (start >= end) throw new QueryError("from must be at least a quarter of an hour before the end of the period");
  return { from: start, to: end };
}

async function usageOf({ dataset, hosts, from, to, owner }: DigestScope) {
  const read = async (window: Span) => {
    const [ended, lost] = await Promise.all([
      dataset.totals(USAGE, { hosts, window, by: ["host", "system", "user"] }),
      dataset.totals(LOST_RUNS, { hosts, window, where: { user: owner }, by: ["system", "outcome", "cause"] }),
    ]);
    return { own: ended.filter(({ user }) => user === (owner ?? user)), ended, lost };
  };
  const [period, before] = await Promise.all([read({ from, to }), read({ from: from - (to - from), to: from })]);
  const used = ({ own, lost }: typeof period, system: string) => {
    const ofSystem = (row: { system: string }) => row.system === system;
    const { jobs, badJobs, coreSeconds, gpuSeconds } = totalOf(USAGE, own.filter(ofSystem));
    const wastedCoreHours = totalOf(LOST_RUNS, lost.filter(ofSystem)).coreSeconds / 3600;
    return { jobs, failedJobs: badJobs, coreHours: coreSeconds / 3600, gpuHours: gpuSeconds / 3600, wastedCoreHours };
  };
  const systems = [...new Set([...period.own, ...before.own].map(({ system }) => system))].sort();
  const waste = groupBy(period.lost, ({ outcome, cause }) => [outcome, cause]).map((rows) => {
    const [{ outcome, cause }, { runs, coreSeconds }] = [rows[0], totalOf(LOST_RUNS, rows)];
    return { outcome, cause: cause || null, runs, coreHours: coreSeconds / 3600 };
  });
  return {
    usage: systems.map((system) => ({ system, period: used(period, system), before: used(before, system) })),
    waste: waste.sort((a, b) => b.coreHours - a.coreHours).slice(0, CAUSES_LISTED),
    caveats: owner === undefined ? [] : noUsers(period.ended.filter(({ user }) => user === "")),
  };
}

/** What needs a person has no date, and must not take the date from the rest. */
async function forecastOf({ dataset, hosts, now, owner }: DigestScope, sources: readonly JobSource[]) {
  const { parts } = await finishes({ dataset, hosts, now }, SYSTEMS, sources, { user: owner });
  const open = parts.filter(({ outlook }) => outlook !== "finished");
  const ranges = open.flatMap(({ finish }) => finish ?? []);
  const latest = (level: "p50" | "p90") => Math.max(...ranges.map((range) => range[level]));
  const unknown = open.filter(({ outlook, finish }) => !finish && (outlook === "unknown" || outlook === "under-way"));
  return {
    finish: ranges.length > 0 ? { p50: latest("p50"), p90: latest("p90") } : null,
    half: ranges.map(({ p50 }) => p50).sort((a, b) => a - b)[Math.ceil(ranges.length / 2) - 1] ?? null,
    nouns: [
      ...new Set(open.map(({ system }) => SYSTEMS.find(({ name }) => name === system)?.work?.noun ?? "job batch")),
    ].sort(),
    dated: ranges.length,
    blocked: open.length - ranges.length - unknown.length,
    unknown: unknown.length,
  };
}

/** Else logs that have stopped coming would pass for a quiet day. */
async function oldLogs(sources: readonly JobSource[], from: number): Promise<Caveat[]> {
  const caveats = sources.map(async (source) => {
    const last = await lastNews(source);
    if (last === null || last === undefined || last >= from) return [];
    const message = `The ${source.type.system} logs of ${source.host} show nothing after ${utcTime(last)}. If jobs have run since, add newer logs; else give an earlier --from.`;
    return [{ kind: "old-logs", host: source.host, message }];
  });
  return (await Promise.all(caveats)).flat();
}

export async function digestOf(asked: Scope, params: p.ValuesOf<typeof PARAMS>): Promise<Digest> {
  const { dataset, hosts } = asked;
  const [now, { owner }] = [Math.floor(asked.now), params];
  const { from, to } = periodOf(params, now);
  const days = checkDays({ from: periodStart("day", from), to: periodStart("day", to - 1) + DAY });
  const scope = { dataset, hosts, now, from, to, owner };
  const [sources, used, examined, shared, ...ofSystems] = await Promise.all([
    jobSources(scope, undefined),
    usageOf(scope),
    examineJobs({ ...scope, ...days }, JOB_TYPES),
    caveatsOf(dataset, { hosts, now, window: { from: from - (to - from), to } }),
    ...SYSTEMS.map((system) => system.digest?.(scope)),
  ]);
  const parts = ofSystems.flatMap((part) => part ?? []);
  const latestFirst = <T extends { at: number; name: string }>(news: T[]) =>
    news.sort((a, b) => b.at - a.at || compareText(a.name, b.name));
  const finished = latestFirst(parts.flatMap((part) => part.finished));
  const broken = latestFirst(parts.flatMap((part) => part.broken));
  const findings = examined
    .flatMap((part) => part.findings)
    .filter(({ user }) => owner === undefined || user === owner)
    .sort(byCoreHoursLost)
    .map(({ kind, subject, host, system, summary, advice }) => ({ kind, subject, host, system, summary, advice }));
  return {
    ...{ from, to: params.to === undefined ? now : to, at: now, owner: owner ?? null },
    progress: parts.map(({ progress }) => progress).filter(({ total }) => total > 0),
    forecast: await forecastOf(scope, sources),
    ...{ finished: finished.slice(0, MOST_LISTED), finishedCount: finished.length },
    ...{ broken: broken.slice(0, MOST_LISTED), brokenCount: broken.length },
    ...{ findings: findings.slice(0, MOST_LISTED), findingCount: findings.length },
    ...used,
    caveats: [...shared, ...(await oldLogs(sources, from)), ...used.caveats, ...parts.flatMap((part) => part.caveats)],
  };
}

export const digestQuestion = question({
  path: "/v1/digest",
  summary: "What finished and what broke in a period, what to run, and usage and waste against the period before",
  params: PARAMS,
  answer: DIGEST,
  run: ({ dataset, hosts, now }, params) => digestOf({ dataset, hosts, now }, params),
});
