import { allEntries, type Dataset } from "../../../core/dataset.ts";
import { compareText, type EntityType } from "../../../core/entity.ts";
import { DEFAULT_LIMIT, decodeCursor, encodeCursor, MAX_LIMIT, type Paging } from "../../../core/paging.ts";
import { type ExitCodeCount, rankExitCodes } from "../advice/exit-codes.ts";
import { type NextStep, nextStep } from "../advice/next-step.ts";
import { FAILED_QUERIES, type FailedQuery, isUnderWay, TASKS } from "../entities.ts";
import { ATTENTION_REASONS, type AttentionReason, attentionReasons, resubmitBy } from "../model/condition.ts";
import { jobsIn } from "../model/facts.ts";
import type { TaskStatus } from "../model/report.ts";
import { staleBy, type TaskRow } from "../model/task.ts";

const DAY = 86_400;
/** Well inside the 6 MB that a function may answer with. */
const PAGE_CHARACTERS = 1_500_000;

export interface TaskFilters {
  status?: TaskStatus;
  owner?: string;
  /** Only tasks that need attention, or only those that do not. */
  attention?: boolean;
}

export interface ListedTask extends TaskRow {
  host: string;
  /** Why it needs its owner, the most pressing reason first; empty if it does not. */
  attention: AttentionReason[];
  /** The share of its jobs that have finished, from 0 to 1. */
  progress: number | null;
  ageDays: number | null;
  resubmitBy: number | null;
  /** Rounded up, so 0 means that it is too late. */
  daysLeftToResubmit: number | null;
  nextStep: NextStep | null;
}

export interface TaskList {
  tasks: ListedTask[];
  /** This and the next three cover every task that matches, on every page. */
  total: number;
  needAttention: number;
  counts: Partial<Record<TaskStatus, number>>;
  exitCodes: (ExitCodeCount & { tasks: number })[];
  next: string | null;
}

/** `failedQuery` is the newest in the file that the task's report came from. */
export function listedTask(host: string, row: TaskRow, failedQuery: FailedQuery | undefined, now: number): ListedTask {
  const overwritten = failedQuery && failedQuery.at > Math.max(row.reportedAt, row.stale?.at ?? 0);
  const task = overwritten ? { ...row, stale: staleBy(failedQuery.cause, failedQuery.at) } : row;
  const deadline = resubmitBy(task);
  return {
    host,
    ...task,
    attention: attentionReasons(task, now),
    progress: task.jobsTotal ? jobsIn(task, "finished") / task.jobsTotal : null,
    ageDays: task.submitted === null ? null : Math.max(0, Math.floor((now - task.submitted) / DAY)),
    resubmitBy: deadline,
    daysLeftToResubmit: deadline === null ? null : Math.max(0, Math.ceil((deadline - now) / DAY)),
    nextStep: nextStep(task, now),
  };
}

async function* tasksOf(dataset: Dataset, host: string, now: number): AsyncGenerator<ListedTask> {
  const everyRow = <Fact, Item, Row>(kind: EntityType<Fact, Item, Row>) =>
    allEntries((after) => dataset.rows(kind, host, { after, limit: MAX_LIMIT }));
  const failedQueries = new Map<string, FailedQuery>();
  for await (const { id, row } of everyRow(FAILED_QUERIES)) failedQueries.set(id, row);
  for await (const { row } of everyRow(TASKS)) yield listedTask(host, row, failedQueries.get(row.path), now);
}

type Rank = [urgency: number, taskName: string, host: string];

/** A name starts with the time of submission, so among equals the nearest deadline comes first. */
function rankOf(task: ListedTask): Rank {
  const [reason] = task.attention;
  const calm = ATTENTION_REASONS.length;
  if (reason === undefined) {
    return [calm + (isUnderWay(task.status) ? 1 : task.status === "CrabFinished" ? 3 : 2), task.taskName, task.host];
  }
  const tooLate = task.daysLeftToResubmit === 0 && !isUnderWay(task.status);
  return [tooLate ? calm : ATTENTION_REASONS.indexOf(reason), task.taskName, task.host];
}

function compareRanks(a: Rank, b: Rank): number {
  return a[0] - b[0] || compareText(a[1], b[1]) || compareText(a[2], b[2]);
}

function isRank([urgency, taskName, host]: unknown[]): boolean {
  return typeof urgency === "number" && typeof taskName === "string" && typeof host === "string";
}

function matches(task: ListedTask, { status, owner, attention }: TaskFilters): boolean {
  return (
    (status === undefined || task.status === status) &&
    (owner === undefined || task.owner === owner) &&
    (attention === undefined || task.attention.length > 0 === attention)
  );
}

function totalsOf(tasks: readonly ListedTask[]): Omit<TaskList, "tasks" | "next"> {
  const counts: TaskList["counts"] = {};
  const jobsByCode = new Map<string, number>();
  const tasksByCode = new Map<string, number>();
  for (const task of tasks) {
    counts[task.status] = (counts[task.status] ?? 0) + 1;
    for (const [code, jobs] of Object.entries(task.errorCounts)) {
      jobsByCode.set(code, (jobsByCode.get(code) ?? 0) + jobs);
      tasksByCode.set(code, (tasksByCode.get(code) ?? 0) + 1);
    }
  }
  return {
    total: tasks.length,
    needAttention: tasks.filter((task) => task.attention.length > 0).length,
    counts,
    exitCodes: rankExitCodes(jobsByCode).map((entry) => ({ ...entry, tasks: tasksByCode.get(entry.code) ?? 0 })),
  };
}

/** The tasks that need attention first, then those under way, then the rest. */
export async function allTasks(
  dataset: Dataset,
  hosts: readonly string[],
  now: number,
  filters: TaskFilters,
): Promise<Omit<TaskList, "next">> {
  const tasks: ListedTask[] = [];
  for (const host of hosts) {
    for await (const task of tasksOf(dataset, host, now)) if (matches(task, filters)) tasks.push(task);
  }
  return { tasks: tasks.sort((a, b) => compareRanks(rankOf(a), rankOf(b))), ...totalsOf(tasks) };
}

/** One page of `allTasks`. */
export async function listTasks(
  dataset: Dataset,
  hosts: readonly string[],
  now: number,
  { limit = DEFAULT_LIMIT, cursor, ...filters }: TaskFilters & Paging = {},
): Promise<TaskList> {
  const after = cursor ? decodeCursor<Rank>(cursor, isRank) : null;
  const all = await allTasks(dataset, hosts, now, filters);
  const rest = after ? all.tasks.filter((task) => compareRanks(rankOf(task), after) > 0) : all.tasks;
  let characters = 0;
  const tasks = rest.slice(0, limit).filter((task) => {
    const fits = characters < PAGE_CHARACTERS;
    characters += JSON.stringify(task).length;
    return fits;
  });
  const last = tasks.length < rest.length ? tasks.at(-1) : undefined;
  return { ...all, tasks, next: last ? encodeCursor(rankOf(last)) : null };
}
