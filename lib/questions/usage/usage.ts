import { type Dataset, QueryError, type Window } from "../../core/dataset.ts";
import { STATE_COUNTS } from "../../core/item-aggregates.ts";
import { type Paging, pageOfList } from "../../core/paging.ts";
import * as p from "../../core/params.ts";
import { question } from "../../core/question.ts";
import { groupBy } from "../../core/rows.ts";
import { addSums, periodStart, type SumsOf, type TotalsRow, totalOf } from "../../core/totals.ts";
import { LOST_RUNS, RUN_EDGES, USAGE, USAGE_DIMENSIONS } from "../../core/usage-aggregates.ts";
import { checkWindow, type Span } from "../../core/window.ts";
import { DEFAULT_USAGE_SYSTEM, JOB_SYSTEMS } from "../../systems/index.ts";
import { compareText } from "../../util/compare.ts";
import { DAY } from "../../util/time.ts";
import { findZone } from "../../util/zone.ts";
import { caveatsOf } from "../caveats.ts";
import { OWNER_FILTERS } from "../report.ts";
import { type LostTime, USAGE_ANSWER, type Usage, type UsageRow, type UsageSums, type Utilisation } from "./answer.ts";
import { type Capacity, capacityOf } from "./capacity.ts";
import { noUsers, otherSystems, runningJobs, unknownGpus } from "./caveats.ts";
import { partialMonth, runsAtEdges } from "./coverage.ts";
import { monthsOf, type Segment, windowOfMonth } from "./months.ts";
import { prorations } from "./prorate.ts";

export const USAGE_KEYS = ["user", "group", "account", "queue", "site", "system", "month"] as const;
const DEFAULT_CAUSES = 10;

type Key = (typeof USAGE_KEYS)[number];
type Dimension = (typeof USAGE_DIMENSIONS)[number];

const PARAMS = {
  by: p.text("one or two of user, group, account, queue, site, system and month (default: user)", "keys"),
  system: p.choice(
    [...JOB_SYSTEMS, "all"],
    `only this batch system (default: ${DEFAULT_USAGE_SYSTEM} if it has jobs, else all)`,
  ),
  month: p.text("only this month, in place of from and to", "YYYY-MM"),
  timezone: p.text("where months begin and end; UTC by default"),
  prorate: p.flag("charge a run for its hours within the window or month"),
  capacity: p.count(1, 1e9, "the cores to measure utilisation against", "cores"),
  causes: p.count(0, 1000, `how many causes of lost time to list (default: ${DEFAULT_CAUSES})`),
  from: p.time("only runs that ended at or after this time", "quarter"),
  to: p.time("only runs that ended before this time", "quarter"),
  ...OWNER_FILTERS,
  site: p.text("only this site's jobs"),
};
export type UsageFilters = p.ValuesOf<typeof PARAMS>;

function checked({ by = "user", month, timezone = "UTC", from, to }: UsageFilters) {
  const keys = by.split(",").map((key) => USAGE_KEYS.find((known) => known === key.trim()));
  if (!keys.every((key) => key !== undefined) || keys.length > 2 || keys[0] === keys[1]) {
    throw new QueryError(`by takes one or two of ${USAGE_KEYS.join(", ")}, such as group,user`);
  }
  const zone = findZone(timezone);
  if (!zone) throw new QueryError(`"${timezone}" is not a time zone`);
  if (month !== undefined && (from ?? to) !== undefined) throw new QueryError("month cannot be given with from or to");
  const monthSpan = month === undefined ? null : windowOfMonth(month, zone);
  return { keys, zone, monthSpan, window: checkWindow(monthSpan ?? { from, to }, "quarter") };
}

const systemsIn = (system: string) => JOB_SYSTEMS.filter((name) => system === "all" || name === system);

function usageSums(rows: readonly { sums: SumsOf<typeof USAGE> }[]): UsageSums {
  const sums = totalOf(USAGE, rows);
  return {
    jobs: sums.jobs,
    failedJobs: sums.badJobs,
    coreHours: sums.coreSeconds / 3600,
    cpuHours: sums.cpuSeconds / 3600,
    cpuEfficiency: sums.measuredCoreSeconds ? sums.cpuSeconds / sums.measuredCoreSeconds : null,
    reruns: sums.reruns,
    lostCoreHours: sums.lostCoreSeconds / 3600,
    gpuHours: sums.gpuSeconds / 3600,
  };
}

function usageRows(
  rows: readonly (Partial<Record<Key, string>> & { sums: SumsOf<typeof USAGE> })[],
  keys: readonly Key[],
): UsageRow[] {
  const monthOf = (row: UsageRow) => row.keys.month ?? "";
  return groupBy(rows, (row) => keys.map((key) => row[key]))
    .map((group) => {
      const values = keys.map((key) => group[0][key] || null);
      const name = values.some(Boolean) ? values.map((value) => value ?? "-").join(" / ") : null;
      return { name, keys: Object.fromEntries(keys.map((key, at) => [key, values[at]])), ...usageSums(group) };
    })
    .filter(({ jobs, reruns, coreHours, gpuHours }) => jobs + reruns + coreHours + gpuHours > 0)
    .sort(
      (a, b) =>
        compareText(monthOf(a), monthOf(b)) || b.coreHours - a.coreHours || compareText(a.name ?? "", b.name ?? ""),
    );
}

function lostByCause(rows: readonly TotalsRow<typeof LOST_RUNS, "outcome" | "cause">[]): LostTime[] {
  return groupBy(rows, ({ outcome, cause }) => [outcome, cause])
    .map((group) => {
      const [{ outcome, cause }, { runs, coreSeconds, gpuSeconds }] = [group[0], totalOf(LOST_RUNS, group)];
      return { outcome, cause: cause || null, runs, coreHours: coreSeconds / 3600, gpuHours: gpuSeconds / 3600 };
    })
    .sort((a, b) => b.coreHours - a.coreHours || b.runs - a.runs);
}

interface Selection {
  hosts: readonly string[];
  where: Partial<Record<Dimension, string>>;
}

/** Closes a window's open ends at the first and the last day (UTC) of any run. Null if there is no run. */
async function closed(dataset: Dataset, selection: Selection, window: Window): Promise<Span | null> {
  const openEnds = (["first", "last"] as const).filter((end) => window[end === "first" ? "from" : "to"] === undefined);
  const queries = openEnds.map((only) => ({ ...selection, window, step: "day", only }) as const);
  const rows = await Promise.all(
    queries.flatMap((query) => [dataset.totals(USAGE, query), dataset.totals(RUN_EDGES, query)]),
  );
  const days = [...new Set(rows.flat().map(({ start }) => start))];
  const { from = Math.min(...days), to = Math.max(...days) + DAY } = window;
  return from < to ? { from, to } : null;
}

async function utilisationOf(
  dataset: Dataset,
  selection: Selection,
  window: Window,
  now: number,
  capacity: Capacity,
): Promise<Utilisation | null> {
  const span = await closed(dataset, selection, window);
  if (!span) return null;
  const [from, to] = [span.from, Math.min(span.to, periodStart("quarter", now))];
  if (from >= to) return null;
  // From the first day on, all time less what came after reads no day in between.
  const isFromFirst = window.from === undefined;
  const part = isFromFirst ? { from: to } : { from, to };
  const [ever, ended, [moved = []]] = await Promise.all([
    isFromFirst ? dataset.totals(USAGE, selection) : [],
    dataset.totals(USAGE, { ...selection, window: part }),
    prorations(dataset, selection, [part]),
  ]);
  const used = totalOf(USAGE, ever);
  addSums(used, totalOf(USAGE, [...ended, ...moved]), isFromFirst ? -1 : 1);
  const { coreSeconds, gpuSeconds } = used;
  const gpuShare = capacity.gpus && gpuSeconds / capacity.gpus / (to - from);
  return { ...capacity, from, to, coreShare: coreSeconds / capacity.cores / (to - from), gpuShare };
}

/** Who used what. A run counts when it ends, whole unless it is prorated. */
export async function usage(
  dataset: Dataset,
  hosts: readonly string[],
  now: number,
  query: UsageFilters & Paging = {},
): Promise<Usage> {
  const { keys, zone, monthSpan, window } = checked(query);
  const { prorate = false, system: asked = "all" } = query;
  const caveatsFor = (system: string) => caveatsOf(dataset, { hosts, window, systems: systemsIn(system), now });
  // Rows keep their system, so that one pass over the jobs serves whichever turns out to be the default.
  const selection = { hosts, where: { ...query, system: undefined } };
  const by = USAGE_DIMENSIONS.filter((dimension) => dimension === "system" || keys.includes(dimension));
  const span = keys.includes("month") ? await closed(dataset, selection, window) : null;
  const segments: Segment[] = span ? monthsOf(span, window, zone) : [window];
  const [counts, everyone, lost, ended, moved, ofAsked, atEdges] = await Promise.all([
    dataset.totals(STATE_COUNTS, { hosts, by: ["host", "type", "state"] }),
    dataset.totals(USAGE, { hosts, window, by: ["host", "system", "user"] }),
    dataset.totals(LOST_RUNS, { ...selection, window, by: ["outcome", "cause", "system"] }),
    Promise.all(segments.map((segment) => dataset.totals(USAGE, { ...selection, window: segment, by }))),
    prorate ? prorations(dataset, { ...selection, by }, segments) : [],
    caveatsFor(asked),
    monthSpan ? runsAtEdges(dataset, hosts, monthSpan) : [],
  ]);

  const system =
    query.system ?? (counts.some(({ type }) => type === DEFAULT_USAGE_SYSTEM) ? DEFAULT_USAGE_SYSTEM : "all");
  const systems = systemsIn(system);
  const isShown = (row: { system: string }) => systems.includes(row.system);
  const rows = segments.flatMap(({ month }, at) =>
    [...(ended[at] ?? []), ...(moved[at] ?? [])].filter(isShown).map((row) => ({ ...row, month })),
  );
  const { entries, next } = pageOfList(usageRows(rows, keys), query);
  const causes = lostByCause(lost.filter(isShown));

  const present = counts.map((row) => ({ ...row, system: row.type })).filter(isShown);
  const capacity: Capacity | null = query.capacity
    ? { cores: query.capacity, gpus: null, source: "stated" }
    : await capacityOf(dataset, present);
  const ofSystem = { hosts, where: { ...query, system: system === "all" ? undefined : system } };
  const namesPeople = (["user", "group", "account"] as const).some(
    (key) => keys.includes(key) || query[key] !== undefined,
  );
  const running = present.filter(({ state }) => state === "Running");
  const logs = groupBy(present, (row) => [row.host, row.system]).map(([row]) => row);
  return {
    by: keys.join(","),
    system,
    from: window.from ?? null,
    to: window.to ?? null,
    prorated: prorate,
    total: usageSums(rows),
    usage: entries,
    utilisation: capacity && (await utilisationOf(dataset, ofSystem, window, now, capacity)),
    lostByCause: causes.slice(0, query.causes ?? DEFAULT_CAUSES),
    causeCount: causes.length,
    caveats: [
      ...(system === asked ? ofAsked : await caveatsFor(system)),
      ...(monthSpan ? await partialMonth(dataset, logs, atEdges, { ...monthSpan, zone, now }) : []),
      ...(query.system === undefined
        ? otherSystems(
            system,
            everyone.filter((row) => !isShown(row)),
          )
        : []),
      ...(namesPeople ? noUsers(everyone.filter((row) => isShown(row) && row.user === "")) : []),
      ...(await unknownGpus(dataset, hosts, window, systems)),
      ...(prorate && window.to !== undefined ? await runningJobs(dataset, running, window.to) : []),
    ],
    next,
  };
}

export const usageQuestion = question({
  path: "/v1/usage",
  summary: "Jobs, core-hours, GPU-hours, CPU efficiency and lost time",
  params: PARAMS,
  answer: USAGE_ANSWER,
  list: "usage",
  run: ({ dataset, hosts, now }, params) => usage(dataset, hosts, now, params),
});
