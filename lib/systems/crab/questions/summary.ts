import { groupBy, sumOf } from "../../../core/rows.ts";
import type { Infer } from "../../../core/schema.ts";
import { compareText } from "../../../util/compare.ts";
import { inParallel } from "../../../util/concurrency.ts";
import { type ExitCodeCount, rankExitCodes } from "../advice/exit-codes.ts";
import { isPastLifetime } from "../model/condition.ts";
import type { Task } from "../model/task.ts";
import type { SUMMARY } from "./answers.ts";
import type { Catalogue, CatalogueEntry } from "./catalogue.ts";

export type ProductionSummary = Infer<typeof SUMMARY>;

/** The jobs of a task that have finished since some time. */
export interface RecentJobs {
  finished: number;
  /** No report is from before that time, so some of them may have finished earlier. */
  isUpperBound: boolean;
}

function recentJobs({ row, history }: Task, since: number): RecentJobs {
  const before = history.findLast(({ at, jobsTotal }) => at <= since && jobsTotal !== null);
  const counted = history.filter(({ jobsTotal }) => jobsTotal !== null);
  const wasUnseen = (row.submitted ?? 0) < since && (history[0]?.at ?? 0) > since;
  return {
    finished: Math.max(0, (counted.at(-1)?.finished ?? 0) - (before?.finished ?? 0)),
    isUpperBound: wasUnseen && (counted[0]?.finished ?? 0) > 0,
  };
}

/** By task name. Only the tasks that have changed since then are read. */
export async function finishedSince({ load }: Catalogue, entries: readonly CatalogueEntry[], since: number) {
  const recent = new Map<string, RecentJobs>();
  const changed = entries.filter(({ unchangedSince, finished }) => unchangedSince > since && finished > 0);
  await inParallel(changed, async (entry) => {
    const found = await load(entry);
    if (found) recent.set(entry.taskName, recentJobs(found.item, since));
  });
  return recent;
}

function isBlocked(entry: CatalogueEntry, now: number): boolean {
  return (
    !isPastLifetime(entry, now) && entry.reasons.some((reason) => ["failed", "deadline", "stalled"].includes(reason))
  );
}

export function summaryOf(
  entries: readonly CatalogueEntry[],
  now: number,
  recent?: ReadonlyMap<string, RecentJobs>,
): ProductionSummary {
  const [jobsTotal, jobsFinished] = [
    sumOf(entries, (task) => task.jobsTotal ?? 0),
    sumOf(entries, (task) => task.finished),
  ];
  return {
    tasks: entries.length,
    tasksBlocked: entries.filter((entry) => isBlocked(entry, now)).length,
    tasksWithoutJobs: entries.filter((entry) => entry.jobsTotal === null).length,
    jobsTotal,
    jobsFinished,
    jobsFailed: sumOf(entries, ({ failed }) => failed),
    progress: jobsTotal > 0 ? jobsFinished / jobsTotal : null,
    ...(recent && { finishedSince: sumOf(entries, ({ taskName }) => recent.get(taskName)?.finished) }),
  };
}

export const GROUPINGS = ["dataset", "owner"] as const;

export function sumsBy(
  entries: readonly CatalogueEntry[],
  by: (typeof GROUPINGS)[number],
  now: number,
  recent?: ReadonlyMap<string, RecentJobs>,
): (ProductionSummary & { name: string })[] {
  const nameOf = (entry: CatalogueEntry) => entry[by] ?? "unknown";
  return groupBy(entries, nameOf)
    .map((group) => ({ name: nameOf(group[0]), ...summaryOf(group, now, recent) }))
    .sort((a, b) => compareText(a.name, b.name));
}

export function exitCodesOf(entries: readonly CatalogueEntry[]): (ExitCodeCount & { tasks: number })[] {
  const byCode = groupBy(
    entries.flatMap(({ errorCounts }) => Object.entries(errorCounts)),
    ([code]) => code,
  );
  const tasks = new Map(byCode.map((group) => [group[0][0], group.length]));
  const ranked = rankExitCodes(byCode.map((group) => [group[0][0], sumOf(group, ([, jobs]) => jobs)]));
  return ranked.map((entry) => ({ ...entry, tasks: tasks.get(entry.code) ?? 0 }));
}
