import { type Dataset, type Listed, QueryError } from "../core/dataset.ts";
import { sortKey } from "../core/entity.ts";
import type { Job, JobRow } from "../core/job.ts";
import { JOB_ROW, RUN, STATE_CHANGE } from "../core/job.ts";
import { JOB_FILTERS, type JobFilters, unindexedFilter } from "../core/job-filter.ts";
import type { JobType, ListedJob } from "../core/job-type.ts";
import { type Paging, type Part, pageThrough } from "../core/paging.ts";
import * as p from "../core/params.ts";
import { found, question } from "../core/question.ts";
import * as s from "../core/schema.ts";
import { JOB_SYSTEMS, JOB_TYPES } from "../systems/index.ts";

const ROW = s.object({
  ...JOB_ROW.fields,
  cores: s.optional(s.numberOrNull("PBS only, like the three below")),
  wallSeconds: s.optional(s.numberOrNull()),
  requestedWallSeconds: s.optional(s.numberOrNull()),
  unlisted: s.optional(s.numberOrNull("When qstat stopped listing it, while nothing else shows that it is over")),
});

const JOB = s.object({
  ...ROW.fields,
  runs: s.list(RUN),
  changes: s.list(STATE_CHANGE),
  files: s.list(s.text()),
});

const SERVERS_TRIED = 5;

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

/** A number alone, such as `5233`, stands for the one id that goes on from it with a server's name. */
async function entityIdFor(dataset: Dataset, kind: JobType, host: string, id: string): Promise<string> {
  if (!kind.rules.namesServer || id.includes(".")) return kind.entityIdOf?.(id) ?? id;
  if ((await dataset.items(kind, host, id)).length > 0) return id;
  const { entries } = await dataset.rows(kind, host, { after: sortKey(kind, `${id}.`), limit: SERVERS_TRIED });
  const ids = [...new Set(entries.map((entry) => entry.id).filter((full) => full.startsWith(`${id}.`)))];
  if (ids.length > 1) throw new QueryError(`Several servers have a job ${id}. Give one of: ${ids.join(", ")}`);
  return ids[0] ?? id;
}

/** The newest job with an id, with its runs and state changes. */
export async function findJob(dataset: Dataset, host: string, system: string, id: string): Promise<JobDetail | null> {
  const kind = JOB_TYPES.find((candidate) => candidate.system === system);
  const all = kind ? await dataset.items(kind, host, await entityIdFor(dataset, kind, host, id)) : [];
  const jobs = all.some((job) => job.id === id) ? all.filter((job) => job.id === id) : all;
  const newest = jobs.at(-1);
  return newest ? { ...newest, earlier: jobs.slice(0, -1) } : null;
}

export const jobsQuestion = question({
  path: "/v1/jobs",
  summary: "Jobs by host, system and id. Filters other than those and state may leave a page empty with `next` set",
  params: { system: p.choice(JOB_SYSTEMS, "only this batch system"), ...JOB_FILTERS },
  answer: s.object({ jobs: s.list(ROW), next: s.next }),
  list: "jobs",
  run: ({ dataset, hosts }, params) => listJobs(dataset, hosts, params),
});

export const jobQuestion = question({
  path: "/v1/jobs/{host}/{system}/{id}",
  summary: "One job with its runs and state changes",
  params: {
    host: p.text("the job's submit host"),
    system: p.choice(JOB_SYSTEMS, "the job's batch system"),
    id: p.text("such as 1234.0 or 4215033.server"),
  },
  answer: s.object({ ...JOB.fields, earlier: s.list(JOB, "Older jobs that had the same id, oldest first") }),
  run: async ({ dataset, hosts }, { host, system, id }) =>
    found(
      hosts.includes(host) ? await findJob(dataset, host, system, id) : null,
      `No log of ${host} holds the ${system} job ${id}`,
    ),
});
