import type { Caveat } from "../../../core/caveat.ts";
import type { Dataset } from "../../../core/dataset.ts";
import type { OnHost } from "../../../core/entity.ts";
import { listedFinish } from "../../../core/finish/outlook.ts";
import { namePattern } from "../../../core/name-pattern.ts";
import { compareRanks, type Paging, pageByRank } from "../../../core/paging.ts";
import { groupBy } from "../../../core/rows.ts";
import type { Infer } from "../../../core/schema.ts";
import { groupsOf, inParallel } from "../../../util/concurrency.ts";
import { DAY } from "../../../util/time.ts";
import { count, utcTime } from "../../../util/wording.ts";
import type { BadSite } from "../advice/bad-sites.ts";
import { advise } from "../advice/next-step.ts";
import { scriptOf } from "../advice/script.ts";
import { taskFinish } from "../finish.ts";
import { ATTENTION_REASONS, isPastLifetime, reasonsAt, resubmitBy, standingReasons } from "../model/condition.ts";
import { jobsIn } from "../model/facts.ts";
import { stateWords, type TaskState } from "../model/headline.ts";
import { isUnderWay, type TaskStatus } from "../model/report.ts";
import type { Task } from "../model/task.ts";
import type { TASK_LIST } from "./answers.ts";
import { type Catalogue, type CatalogueEntry, catalogueOf, namesOf } from "./catalogue.ts";
import { exitCodesOf, finishedSince, type GROUPINGS, type RecentJobs, summaryOf, sumsBy } from "./summary.ts";

/** Well inside the 6 MB that a function may answer with. */
const PAGE_CHARACTERS = 1_500_000;
/** A task is read with all its jobs, which bounds the time that a page may take. */
const PAGE_JOBS = 500_000;
const TASKS_AT_ONCE = 16;

export type TaskList = Infer<typeof TASK_LIST>;
export type ListedTask = TaskList["tasks"][number];

export interface TaskQuery extends Paging {
  status?: TaskStatus;
  state?: TaskState;
  owner?: string;
  name?: string;
  /** Only tasks that need attention, or only those that do not. */
  attention?: boolean;
  by?: (typeof GROUPINGS)[number];
  since?: number;
  commands?: boolean;
}

export function listedTask({ host, item }: OnHost<Task>, now: number, badSites: readonly BadSite[]): ListedTask {
  const { row } = item;
  const deadline = resubmitBy(row);
  return {
    host,
    ...row,
    state: stateWords(row),
    attention: reasonsAt(now, row, standingReasons(row)),
    progress: row.jobsTotal ? jobsIn(row, "finished") / row.jobsTotal : null,
    ageDays: row.submitted === null ? null : Math.max(0, Math.floor((now - row.submitted) / DAY)),
    resubmitBy: deadline,
    daysLeftToResubmit: deadline === null ? null : Math.max(0, Math.ceil((deadline - now) / DAY)),
    nextStep: advise(row, now, badSites).nextStep,
    ...listedFinish(taskFinish(item, Math.max(now, row.reportedAt))),
  };
}

type Rank = [urgency: number, taskName: string];

/** A name starts with the time of submission, so among equals the nearest deadline comes first. */
function rankOf(task: CatalogueEntry, now: number): Rank {
  const [reason] = task.attention;
  const calm = ATTENTION_REASONS.length;
  if (reason === undefined) {
    const isOver = task.state === "dismissed" || isPastLifetime(task, now);
    return [calm + (isOver ? 4 : isUnderWay(task.status) ? 1 : task.status === "CrabFinished" ? 3 : 2), task.taskName];
  }
  const tooLate = now >= (resubmitBy(task) ?? Number.POSITIVE_INFINITY) && !isUnderWay(task.status);
  return [tooLate ? calm : ATTENTION_REASONS.indexOf(reason), task.taskName];
}

async function filterOf({ status, state, owner, attention, name }: TaskQuery) {
  const isNamed = name ? await namePattern(name) : undefined;
  return (task: CatalogueEntry) =>
    (status === undefined || task.status === status) &&
    (state === undefined || task.state === state) &&
    (owner === undefined || task.owner === owner) &&
    (attention === undefined || task.attention.length > 0 === attention) &&
    (isNamed === undefined || namesOf(task).some((each) => isNamed(each)));
}

async function* listedTasks({ load, badSites }: Catalogue, entries: readonly CatalogueEntry[], now: number) {
  for (const group of groupsOf(entries, TASKS_AT_ONCE)) {
    for (const found of await inParallel(group, load)) {
      if (found) yield { task: listedTask(found, now, badSites), jobs: found.item.jobDetails?.jobs.length ?? 0 };
    }
  }
}

async function pageOf(catalogue: Catalogue, sorted: readonly CatalogueEntry[], now: number, paging: Paging) {
  const pageWith = (limit: number | undefined) =>
    pageByRank(sorted, { cursor: paging.cursor, limit }, (entry) => rankOf(entry, now));
  const { entries, next } = pageWith(paging.limit);
  const tasks: ListedTask[] = [];
  let [characters, jobs] = [0, 0];
  for await (const listed of listedTasks(catalogue, entries, now)) {
    tasks.push(listed.task);
    characters += JSON.stringify(listed.task).length;
    jobs += listed.jobs;
    if (characters >= PAGE_CHARACTERS || jobs >= PAGE_JOBS) return { tasks, next: pageWith(tasks.length).next };
  }
  return { tasks, next };
}

async function scriptFor(catalogue: Catalogue, entries: readonly CatalogueEntry[], now: number): Promise<string> {
  const mayNeedStep = (entry: CatalogueEntry) => entry.reasons.length > 0 || entry.state === "not queried";
  const open = entries.filter((entry) => mayNeedStep(entry) && !isPastLifetime(entry, now));
  const tasks: ListedTask[] = [];
  for await (const { task } of listedTasks(catalogue, open, now)) tasks.push(task);
  return scriptOf(tasks);
}

/** What the sums lack. */
function gapsIn(
  entries: readonly CatalogueEntry[],
  { since = 0 }: TaskQuery,
  recent?: ReadonlyMap<string, RecentJobs>,
): Caveat[] {
  const caveats = (kind: Caveat["kind"], lacking: CatalogueEntry[], describe: (tasks: string) => string) =>
    groupBy(lacking, ({ host }) => host).map((group) => {
      const [{ host, path }] = group;
      return {
        kind,
        host,
        message: describe(`${count(group.length, "task")} (${path}${group.length > 1 ? " and others" : ""})`),
      };
    });
  return [
    ...caveats(
      "never-queried",
      entries.filter(({ state }) => state === "not queried"),
      (tasks) => `No report has been read of ${tasks}, so the sums lack those jobs. Run crab status.`,
    ),
    ...caveats(
      "no-earlier-report",
      entries.filter(({ taskName }) => recent?.get(taskName)?.isUpperBound),
      (tasks) =>
        `The reports of ${tasks} begin after ${utcTime(since)}, so jobs that finished earlier count as finished since. Give a later time.`,
    ),
  ];
}

/** The tasks that need attention first, then those under way, then the rest. All sums cover every page. */
export async function listTasks(
  dataset: Dataset,
  hosts: readonly string[],
  now: number,
  query: TaskQuery = {},
): Promise<TaskList> {
  const catalogue = await catalogueOf(dataset, hosts, now);
  const matching = catalogue.entries.filter(await filterOf(query));
  matching.sort((a, b) => compareRanks(rankOf(a, now), rankOf(b, now)));
  const counted = matching.filter(({ state }) => state !== "dismissed");
  const recent = query.since === undefined ? undefined : await finishedSince(catalogue, counted, query.since);
  const counts: Partial<Record<TaskStatus, number>> = {};
  for (const { status } of matching) counts[status] = (counts[status] ?? 0) + 1;
  const { tasks, next } = await pageOf(catalogue, matching, now, query);
  return {
    summary: summaryOf(counted, now, recent),
    ...(query.by && { groups: sumsBy(counted, query.by, now, recent) }),
    tasks,
    total: matching.length,
    needAttention: matching.filter(({ attention }) => attention.length > 0).length,
    counts,
    exitCodes: exitCodesOf(counted),
    badSites: catalogue.badSites.filter(({ site }) =>
      counted.some(({ siteRates }) => siteRates.some((rate) => rate.site === site && rate.failed > 0)),
    ),
    ...(query.commands && { script: await scriptFor(catalogue, counted, now) }),
    caveats: gapsIn(counted, query, recent),
    next,
  };
}
