import type { Basis } from "../../../core/caveat.ts";
import { type Dataset, QueryError } from "../../../core/dataset.ts";
import { type Paging, pageOfList } from "../../../core/paging.ts";
import type { Asked } from "../../../core/question.ts";
import type { Infer } from "../../../core/schema.ts";
import { advise } from "../advice/next-step.ts";
import { failureCode } from "../model/job-failures.ts";
import type { TASK_DETAIL, TASK_JOB_PAGE } from "./answers.ts";
import { badSitesFor, catalogueOf, loadTask, namesOf } from "./catalogue.ts";
import { listedTask } from "./tasks.ts";

export type TaskDetail = Infer<typeof TASK_DETAIL>;
export type TaskJobList = Infer<typeof TASK_JOB_PAGE>;

/** By its name, else its request name or task id. Of tasks that share one, a dismissed task gives way. */
async function locate(dataset: Dataset, hosts: readonly string[], now: number, name: string) {
  const exact = await loadTask(dataset, hosts, name);
  if (exact) return exact;
  const { entries, load } = await catalogueOf(dataset, hosts, now);
  const named = entries.filter((entry) => namesOf(entry).includes(name));
  const kept = named.filter(({ state }) => state !== "dismissed");
  const [entry, ...others] = kept.length > 0 ? kept : named;
  if (others.length === 0) return entry && load(entry);
  const examples = named.map(({ taskName }) => taskName).sort();
  throw new QueryError(`${named.length} tasks are called ${name}, such as ${examples.slice(-3).join(", ")}`);
}

/** A flaw in another task's folder takes nothing from this one. */
export function taskBasis({ name }: { name: string }, { dataset, hosts, now }: Asked): Basis {
  const beside = async () => {
    const found = await locate(dataset, hosts, now, name);
    return found ? { host: found.host, path: found.item.row.path } : null;
  };
  return { systems: ["crab"], beside };
}

export async function findTask(
  dataset: Dataset,
  hosts: readonly string[],
  now: number,
  name: string,
): Promise<TaskDetail | null> {
  const found = await locate(dataset, hosts, now, name);
  if (!found) return null;
  const { row, history, jobDetails } = found.item;
  const badSites = await badSitesFor(row, dataset, hosts, now);
  const counts = new Map<string, number>();
  for (const { state } of jobDetails?.jobs ?? []) counts.set(state, (counts.get(state) ?? 0) + 1);
  return {
    ...listedTask(found, now, badSites),
    exitCodes: advise(row, now, badSites).exitCodes,
    history,
    jobDetails: jobDetails && { at: jobDetails.at, counts: Object.fromEntries(counts) },
  };
}

/** Null if there is no such task. */
export async function listTaskJobs(
  dataset: Dataset,
  hosts: readonly string[],
  now: number,
  name: string,
  { state, exitCode, site, ...paging }: { state?: string; exitCode?: string; site?: string } & Paging = {},
): Promise<TaskJobList | null> {
  const found = await locate(dataset, hosts, now, name);
  if (!found) return null;
  const { at = null, jobs = [] } = found.item.jobDetails ?? {};
  const wanted = jobs.filter(
    (job) =>
      (state === undefined || job.state.toLowerCase() === state.toLowerCase()) &&
      (exitCode === undefined || failureCode(job) === exitCode) &&
      (site === undefined || job.site === site),
  );
  const { entries, next } = pageOfList(wanted, paging);
  return { jobs: entries, at, next };
}
