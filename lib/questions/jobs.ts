import { CAVEATS, type Caveat } from "../core/caveat.ts";
import { type Dataset, type Listed, QueryError } from "../core/dataset.ts";
import { sortKey } from "../core/entity.ts";
import { STATE_COUNTS } from "../core/item-aggregates.ts";
import { isFinal, JOB_OUTCOME, JOB_ROW, RUN, STATE_CHANGE, withOutcome } from "../core/job.ts";
import { STATES_BY_OWNER } from "../core/job-aggregates.ts";
import { chosenJob, JOB_FILTERS, type JobFilters, unindexedFilter } from "../core/job-filter.ts";
import type { JobType, ListedJob } from "../core/job-type.ts";
import { type Paging, type Part, pageThrough } from "../core/paging.ts";
import * as p from "../core/params.ts";
import { found, question, withCaveats } from "../core/question.ts";
import { sumOf } from "../core/rows.ts";
import * as s from "../core/schema.ts";
import { JOB_SYSTEMS, JOB_TYPES } from "../systems/index.ts";
import { count } from "../util/wording.ts";

export const LISTED_JOB = s.object({
  ...JOB_ROW.fields,
  outcome: JOB_OUTCOME,
  cores: s.optional(s.numberOrNull("PBS only, like the three below")),
  wallSeconds: s.optional(s.numberOrNull()),
  requestedWallSeconds: s.optional(s.numberOrNull()),
  unlisted: s.optional(s.numberOrNull("When qstat stopped listing it, while nothing else shows that it is over")),
});

export type ListedJobRow = s.Infer<typeof LISTED_JOB>;

const JOB = s.object({
  ...LISTED_JOB.fields,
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
): Promise<{ jobs: ListedJobRow[]; next: string | null }> {
  const kinds = JOB_TYPES.filter((kind) => query.system === undefined || kind.system === query.system);
  const state = query.state ?? (query.outcome && (query.outcome === "removed" ? "Removed" : "Completed"));
  const parts = hosts.flatMap((host) =>
    kinds.map(
      (kind): Part<Listed<ListedJob>> => ({
        name: `${host}/${kind.name}`,
        page: (after, limit) =>
          dataset.rows(kind, host, { state, wanted: query, descending: query.order === "desc", after, limit }),
        keyOf: ({ id }) => sortKey(kind, id),
      }),
    ),
  );
  const keep = unindexedFilter(query);
  const { entries, next } = await pageThrough(parts, query, keep && (({ row }) => keep(row)));
  return { jobs: entries.map(({ row: { files: _files, ...row } }) => row), next };
}

type WholeJob = ReturnType<typeof withOutcome>;

export interface JobDetail extends WholeJob {
  /** Older jobs that had the same id, oldest first. */
  earlier: WholeJob[];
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

/** The newest job with an id as people write it, or the one that was `submitted` in that second. */
export async function findJob(
  dataset: Dataset,
  host: string,
  system: string,
  written: string,
  submitted?: number,
): Promise<JobDetail | null> {
  const kind = JOB_TYPES.find((candidate) => candidate.system === system);
  if (!kind) return null;
  const id = kind.rules.normalizeId(written);
  const all = (await dataset.items(kind, host, await entityIdFor(dataset, kind, host, id))).map(withOutcome);
  const jobs = all.some((job) => job.id === id) ? all.filter((job) => job.id === id) : all;
  return chosenJob(jobs, submitted);
}

/** Nothing else tells an empty list for one user from logs that name no user at all. */
async function noUsers(dataset: Dataset, hosts: readonly string[], system?: string): Promise<Caveat[]> {
  const [all, owned] = await Promise.all([
    dataset.totals(STATE_COUNTS, { hosts, by: ["host", "type"] }),
    dataset.totals(STATES_BY_OWNER, { hosts, by: ["host", "system", "user"] }),
  ]);
  return all.flatMap(({ host, type, sums }) => {
    const named = owned.filter((row) => row.host === host && row.system === type && row.user !== "");
    const unnamed = sums.count - sumOf(named, (row) => row.sums.count);
    if (unnamed <= 0 || !JOB_SYSTEMS.includes(type) || type !== (system ?? type)) return [];
    const message =
      `The logs name no user for ${unnamed} of ${count(sums.count, `${type} job`)}, so this list may lack some. ` +
      "Add the batch system's own record of those jobs, such as its history or accounting files.";
    return { kind: "no-users", host, message };
  });
}

export const jobsQuestion = withCaveats(
  question({
    path: "/v1/jobs",
    summary: "Jobs by host, system and id. A filter may leave a page empty with `next` set",
    params: { system: p.choice(JOB_SYSTEMS, "only this batch system"), ...JOB_FILTERS },
    answer: s.object({ jobs: s.list(LISTED_JOB), next: s.next, caveats: CAVEATS }),
    list: "jobs",
    run: async ({ dataset, hosts }, params) => ({
      ...(await listJobs(dataset, hosts, params)),
      caveats: params.user === undefined ? [] : await noUsers(dataset, hosts, params.system),
    }),
  }),
  // A later gap may hide how a job ended, so the window has no end.
  ({ system, from, changedFrom }) => ({
    systems: system ? [system] : JOB_SYSTEMS,
    window: { from: changedFrom ?? from },
  }),
);

export const jobQuestion = question({
  path: "/v1/jobs/{host}/{system}/{id}",
  summary: "One job with its runs and state changes",
  params: {
    host: p.text("the job's submit host"),
    system: p.choice(JOB_SYSTEMS, "the job's batch system"),
    id: p.text("such as 1234.0 or 4215033.server"),
    submitted: p.time("of a reused id, the job that was submitted at this time (default: the newest)"),
  },
  answer: s.object({
    ...JOB.fields,
    earlier: s.list(JOB, "Older jobs that had the same id, oldest first"),
    caveats: CAVEATS,
  }),
  async run({ dataset, hosts, caveats }, { host, system, id, submitted }) {
    const job = found(
      hosts.includes(host) ? await findJob(dataset, host, system, id, submitted) : null,
      `No log of ${host} holds the ${system} job ${id}`,
    );
    const window = { from: job.submitted ?? undefined, to: isFinal(job.state) ? job.since + 1 : undefined };
    return { ...job, caveats: await caveats({ systems: [system], window }) };
  },
});
