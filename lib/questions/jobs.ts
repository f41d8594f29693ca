import type { Dataset, Listed } from "../core/dataset.ts";
import { sortKey } from "../core/entity.ts";
import type { Job, JobRow } from "../core/job.ts";
import { type JobFilters, unindexedFilter } from "../core/job-filter.ts";
import type { ListedJob } from "../core/job-type.ts";
import { type Paging, type Part, pageThrough } from "../core/paging.ts";
import { JOB_TYPES } from "../systems/index.ts";

/** Jobs by host, system and id. */
export async function listJobs(
  dataset: Dataset,
  hosts: readonly string[],
  query: JobFilters & Paging = {},
): Promise<{ jobs: JobRow[]; next: string | null }> {
  const kinds = JOB_TYPES.filter((kind) => query.system === undefined || kind.system === query.system);
  const parts = hosts.flatMap((host) =>
    kinds.map(
      (kind): Part<Listed<ListedJob>> => ({
        name: `${host}/${kind.name}`,
        page: (after, limit) =>
          dataset.rows(kind, host, { state: query.state, descending: query.order === "desc", after, limit }),
        keyOf: ({ id }) => sortKey(kind, id),
      }),
    ),
  );
  const keep = unindexedFilter(query);
  const { entries, next } = await pageThrough(parts, query, keep && (({ row }) => keep(row)));
  return { jobs: entries.map(({ row: { files: _files, ...row } }) => row), next };
}

export interface JobDetail extends Job {
  /** Older jobs that had the same id, oldest first. */
  earlier: Job[];
}

/** The newest job with an id, with its runs and state changes. */
export async function findJob(dataset: Dataset, host: string, system: string, id: string): Promise<JobDetail | null> {
  const kind = JOB_TYPES.find((candidate) => candidate.system === system);
  const all = kind ? await dataset.items(kind, host, kind.entityIdOf?.(id) ?? id) : [];
  const jobs = all.some((job) => job.id === id) ? all.filter((job) => job.id === id) : all;
  const newest = jobs.at(-1);
  return newest ? { ...newest, earlier: jobs.slice(0, -1) } : null;
}
