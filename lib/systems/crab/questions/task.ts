import { allEntries, type Dataset, QueryError } from "../../../core/dataset.ts";
import { DEFAULT_LIMIT, decodeCursor, encodeCursor, MAX_LIMIT, type Paging } from "../../../core/paging.ts";
import { type ExitCodeCount, rankExitCodes } from "../advice/exit-codes.ts";
import { FAILED_QUERIES, TASKS } from "../entities.ts";
import type { Progress, Task } from "../model/task.ts";
import type { TaskJob } from "../parse/job-details.ts";
import { type ListedTask, listedTask } from "./tasks.ts";

export interface TaskDetail extends ListedTask {
  exitCodes: ExitCodeCount[];
  history: Progress[];
  /** When the newest report with `--json` was made, and its jobs by state. */
  jobDetails: { at: number; counts: Record<string, number> } | null;
}

export interface TaskJobList {
  jobs: TaskJob[];
  /** When the newest report with `--json` was made; null if there has been none. */
  at: number | null;
  next: string | null;
}

interface Found {
  host: string;
  task: Task;
}

async function fullName(dataset: Dataset, hosts: readonly string[], short: string): Promise<string | undefined> {
  const names = new Set<string>();
  for (const host of hosts) {
    for await (const { row } of allEntries((after) => dataset.rows(TASKS, host, { after, limit: MAX_LIMIT }))) {
      if ([row.taskId, row.requestName].includes(short) || row.requestName === `crab_${short}`) names.add(row.taskName);
    }
  }
  if (names.size <= 1) return [...names][0];
  throw new QueryError(`${names.size} tasks are called ${short}, such as ${[...names].slice(-3).join(", ")}`);
}

/** By its name, else its request name or task id. Of several hosts that know it, the one with the newest report. */
async function locate(dataset: Dataset, hosts: readonly string[], name: string): Promise<Found | undefined> {
  const named = async (id: string | undefined) => {
    const found: Found[] = [];
    for (const host of hosts) {
      for (const task of id === undefined ? [] : await dataset.items(TASKS, host, id)) found.push({ host, task });
    }
    return found.sort((a, b) => b.task.row.reportedAt - a.task.row.reportedAt)[0];
  };
  return (await named(name)) ?? named(await fullName(dataset, hosts, name));
}

export async function findTask(
  dataset: Dataset,
  hosts: readonly string[],
  now: number,
  name: string,
): Promise<TaskDetail | null> {
  const found = await locate(dataset, hosts, name);
  if (!found) return null;
  const { row, history, jobDetails } = found.task;
  const [failedQuery] = await dataset.items(FAILED_QUERIES, found.host, row.path);
  const counts = new Map<string, number>();
  for (const { state } of jobDetails?.jobs ?? []) counts.set(state, (counts.get(state) ?? 0) + 1);
  return {
    ...listedTask(found.host, row, failedQuery, now),
    exitCodes: rankExitCodes(Object.entries(row.errorCounts)),
    history,
    jobDetails: jobDetails && { at: jobDetails.at, counts: Object.fromEntries(counts) },
  };
}

/** Null if there is no such task. */
export async function listTaskJobs(
  dataset: Dataset,
  hosts: readonly string[],
  name: string,
  { state, limit = DEFAULT_LIMIT, cursor }: { state?: string } & Paging = {},
): Promise<TaskJobList | null> {
  const [from] = cursor ? decodeCursor<[number]>(cursor, ([at]) => Number.isInteger(at) && Number(at) >= 0) : [0];
  const found = await locate(dataset, hosts, name);
  if (!found) return null;
  const { at = null, jobs = [] } = found.task.jobDetails ?? {};
  const wanted = jobs.filter((job) => state === undefined || job.state.toLowerCase() === state.toLowerCase());
  const to = from + limit;
  return { jobs: wanted.slice(from, to), at, next: to < wanted.length ? encodeCursor([to]) : null };
}
