import { allEntries, type Dataset, type RowRange } from "../../core/dataset.ts";
import type { Job } from "../../core/job.ts";
import type { JobType, ListedJob } from "../../core/job-type.ts";
import { MAX_LIMIT } from "../../core/paging.ts";

/** One batch system's jobs on one host. */
export interface JobSource {
  dataset: Dataset;
  type: JobType;
  host: string;
}

const FIRST_PAGE = 16;

/** Pages start small and grow, as most callers stop early. */
export async function* listed(
  { dataset, type, host }: JobSource,
  range: Omit<RowRange, "limit">,
): AsyncGenerator<ListedJob> {
  let limit = FIRST_PAGE / 4;
  const page = (after: string | null) => {
    limit = Math.min(MAX_LIMIT, limit * 4);
    return dataset.rows(type, host, { ...range, after: after ?? range.after, limit, brief: true });
  };
  for await (const { row } of allEntries(page)) yield row;
}

/** An array's parent is listed, but it is in no state and is no job. */
export function isJob({ type }: JobSource, row: ListedJob): boolean {
  return type.status({ ...row, runs: [], changes: [] }).state !== null;
}

/** A listed job's runs and changes. */
export async function wholeJob({ dataset, type, host }: JobSource, row: ListedJob): Promise<Job | undefined> {
  const jobs = await dataset.items(type, host, type.entityIdOf?.(row.id) ?? row.id);
  return jobs.findLast(({ id, submitted }) => id === row.id && submitted === row.submitted);
}

export const submittedAt = (job: Pick<Job, "submitted" | "started" | "since">): number =>
  job.submitted ?? job.started ?? job.since;

/** The number that an id begins with, which the jobs of a cluster or an array share. */
export const numberOf = (id: string): string => /^\d*/.exec(id)?.[0] ?? "";

/** When the jobs with the highest ids last changed. Null if there are none. */
export async function lastNews({ dataset, type, host }: JobSource): Promise<number | null> {
  const { entries } = await dataset.rows(type, host, { descending: true, limit: FIRST_PAGE });
  return entries.length > 0 ? Math.max(...entries.map(({ row }) => row.since)) : null;
}
