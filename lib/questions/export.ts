import { FIRST_PAGE_CAVEATS } from "../core/caveat.ts";
import type { Dataset } from "../core/dataset.ts";
import { sortKey } from "../core/entity.ts";
import { isFinal, JOB_OUTCOME, JOB_ROW, type Job, type JobRow, jobRow, outcomeOf, RUN, type Run } from "../core/job.ts";
import { coresOf, siteAmounts } from "../core/job-aggregates.ts";
import { JOB_FILTERS, unindexedFilter } from "../core/job-filter.ts";
import { type Paging, type Part, pageThrough } from "../core/paging.ts";
import * as p from "../core/params.ts";
import { type Asked, question } from "../core/question.ts";
import { sumOf } from "../core/rows.ts";
import * as s from "../core/schema.ts";
import { periodStart } from "../core/totals.ts";
import { JOB_SYSTEMS, JOB_TYPES } from "../systems/index.ts";
import { inParallel } from "../util/concurrency.ts";
import { DAY } from "../util/time.ts";
import { caveatsOf } from "./caveats.ts";

const { user, group, account, queue } = JOB_FILTERS;
const FILTERS = {
  from: p.time("only jobs or runs that ended at or after this time"),
  to: p.time("only those that ended before this time"),
  system: p.choice(JOB_SYSTEMS, "only this batch system"),
  user,
  group,
  account,
  queue,
};
type Filters = p.ValuesOf<typeof FILTERS> & Paging;

const jobKey = s.text("Tells a job from others with its id, and joins runs to jobs");
const HOURS = { coreHours: s.number("Of runs that have ended, as `usage` counts them"), gpuHours: s.number() };

export const EXPORTED_JOB = s.object({ jobKey, ...JOB_ROW.fields, outcome: JOB_OUTCOME, ...HOURS });

const ROW = JOB_ROW.fields;
export const EXPORTED_RUN = s.object({
  jobKey,
  host: ROW.host,
  system: ROW.system,
  id: ROW.id,
  run: s.int("From 1"),
  user: ROW.user,
  group: ROW.group,
  account: ROW.account,
  queue: ROW.queue,
  ...RUN.fields,
  ...HOURS,
});

/** The fields of either that hold epoch seconds. */
export const TIME_FIELDS = ["since", "submitted", "started", "ended", "estimatedStart", "start", "end"];

const keyOf = ({ host, system, id, submitted, changes }: Job) =>
  [host, system, id, Math.floor(submitted ?? changes[0]?.at ?? 0)].join("/");

/** Only the declared fields: a system may keep more of its own. */
function only<F extends s.Fields>(schema: { fields: F }, row: s.ObjectOf<F>): s.ObjectOf<F> {
  return Object.fromEntries(s.namesOf(schema).map((name) => [name, (row as Record<string, unknown>)[name]])) as never;
}

function hoursOf(job: Job, runs: readonly Run[]) {
  const amounts = runs.filter(({ end }) => end !== null).map((run) => siteAmounts(job, run));
  return {
    coreHours: sumOf(amounts, ({ coreSeconds }) => coreSeconds) / 3600,
    gpuHours: sumOf(amounts, ({ gpuSeconds }) => gpuSeconds) / 3600,
  };
}

function endsWithin({ from, to }: Filters, end: number | null): boolean {
  return end === null ? (from ?? to) === undefined : end >= (from ?? end) && (to === undefined || end < to);
}

/** List rows have no runs, so each job whose row may match is read whole. */
async function pageOfRows<Row>(
  dataset: Dataset,
  hosts: readonly string[],
  filters: Filters,
  rowsOf: (job: Job) => Row[],
) {
  const { from, to: _to, ...owner } = filters;
  const isOwned = unindexedFilter(owner) ?? (() => true);
  const endedBefore = ({ state, since, ended }: JobRow) =>
    from !== undefined && isFinal(state) && Math.max(since, ended ?? since) < from;
  const parts = hosts.flatMap((host) =>
    JOB_TYPES.filter(({ system }) => system === (filters.system ?? system)).map(
      (type): Part<{ id: string; row: Row }> => ({
        name: `${host}/${type.name}`,
        keyOf: ({ id }) => sortKey(type, id),
        async page(after, limit) {
          const { entries, next } = await dataset.rows(type, host, { after, limit });
          const ids = new Set(entries.filter(({ row }) => isOwned(row) && !endedBefore(row)).map(({ id }) => id));
          const rows = await inParallel([...ids], async (id) => {
            const jobs = (await dataset.items(type, host, id)).filter((job) => isOwned({ ...job, outcome: null }));
            return jobs.flatMap(rowsOf).map((row) => ({ id, row }));
          });
          return { entries: rows.flat(), next };
        },
      }),
    ),
  );
  const { entries, next } = await pageThrough(parts, filters);
  return { rows: entries.map(({ row }) => row), next };
}

async function answer<Row>({ dataset, hosts, now }: Asked, filters: Filters, rowsOf: (job: Job) => Row[]) {
  const { from, to, system, cursor } = filters;
  const window = { from: from && periodStart("day", from), to: to && periodStart("day", to - 1) + DAY };
  const caveats = cursor
    ? []
    : await caveatsOf(dataset, { hosts, now, window, systems: system ? [system] : JOB_SYSTEMS });
  return { ...(await pageOfRows(dataset, hosts, filters, rowsOf)), caveats };
}

const pageOf = <T>(row: s.Schema<T>) => s.object({ rows: s.list(row), next: s.next, caveats: FIRST_PAGE_CAVEATS });

export const exportJobsQuestion = question({
  path: "/v1/export/jobs",
  summary: "A flat row for each job, with the core-hours and GPU-hours of all its runs",
  params: FILTERS,
  answer: pageOf(EXPORTED_JOB),
  list: "rows",
  run: (asked, filters) =>
    answer(asked, filters, (job) => {
      if (!endsWithin(filters, job.ended)) return [];
      return [
        only(EXPORTED_JOB, { ...jobRow(job), jobKey: keyOf(job), outcome: outcomeOf(job), ...hoursOf(job, job.runs) }),
      ];
    }),
});

export const exportRunsQuestion = question({
  path: "/v1/export/runs",
  summary: "A flat row for each run of each job, with its core-hours and GPU-hours",
  params: FILTERS,
  answer: pageOf(EXPORTED_RUN),
  list: "rows",
  run: (asked, filters) =>
    answer(asked, filters, (job) =>
      job.runs.flatMap((run, index) => {
        if (!endsWithin(filters, run.end)) return [];
        const own = { jobKey: keyOf(job), run: index + 1, cores: coresOf(job, run), ...hoursOf(job, [run]) };
        return [only(EXPORTED_RUN, { ...job, ...run, ...own })];
      }),
    ),
});
