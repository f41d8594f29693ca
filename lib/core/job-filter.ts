import { generalReason, NO_REASON } from "./evidence/hold-reasons.ts";
import { JOB_OUTCOMES, JOB_STATES, UNNAMED_SITE } from "./job.ts";
import type { ListedJob } from "./job-type.ts";
import * as p from "./params.ts";

export const JOB_FILTERS = {
  state: p.choice(JOB_STATES, "only jobs in this state"),
  outcome: p.choice(JOB_OUTCOMES, "only jobs that ended so"),
  site: p.text("only jobs whose latest run was at this site"),
  machine: p.text("only jobs whose latest run was on this machine"),
  user: p.text("only this user's jobs"),
  group: p.text("only this group's jobs"),
  account: p.text("only this account's jobs"),
  queue: p.text("only this queue's jobs"),
  holdCode: p.count(0, 1e9, "only jobs whose latest hold had this code", "code"),
  holdSubcode: p.count(0, 1e9, "only jobs whose latest hold had this subcode", "code"),
  holdReason: p.text("only jobs whose latest hold had this reason, as a finding words it", "text"),
  path: p.text("only jobs in a file whose path starts so", "prefix"),
  from: p.time("only jobs submitted at or after this time"),
  to: p.time("only jobs submitted before this time"),
  changedFrom: p.time("only jobs that ended, or entered their present state, at or after this time"),
  changedTo: p.time("only jobs that ended, or entered their present state, before this time"),
  order: p.choice(["asc", "desc"], "by rising (the default) or falling id"),
};
export type JobFilters = p.ValuesOf<typeof JOB_FILTERS> & { system?: string };

const EQUAL_FILTERS = ["outcome", "machine", "user", "group", "account", "queue", "holdCode", "holdSubcode"] as const;

/** The filters that no index serves, as a test of one job; undefined if there are none. */
export function unindexedFilter(filters: JobFilters) {
  const { site, path, from, to, holdReason, changedFrom, changedTo } = filters;
  const given = EQUAL_FILTERS.filter((name) => filters[name] !== undefined);
  if (given.length === 0 && (site ?? path ?? from ?? to ?? holdReason ?? changedFrom ?? changedTo) === undefined)
    return undefined;
  return (job: ListedJob): boolean =>
    // The dashboard's address gives a hold code as text.
    given.every((name) => job[name] !== null && String(job[name]) === String(filters[name])) &&
    (site === undefined || (job.site ?? UNNAMED_SITE) === site) &&
    (path === undefined || job.files.some((file) => file.startsWith(path))) &&
    (holdReason === undefined || (generalReason(job.holdReason ?? "") || NO_REASON) === holdReason) &&
    job.since >= (changedFrom ?? -Infinity) &&
    job.since < (changedTo ?? Infinity) &&
    (from === undefined || (job.submitted !== null && job.submitted >= from)) &&
    (to === undefined || (job.submitted !== null && job.submitted < to));
}

/** Of the jobs with one id, oldest first: the newest, or the one that was `submitted` in that second. */
export function chosenJob<T extends { submitted: number | null }>(jobs: readonly T[], submitted?: number) {
  const at = jobs.findLastIndex(
    (job) => submitted === undefined || Math.floor(job.submitted ?? Number.NaN) === submitted,
  );
  const job = jobs[at];
  return job ? { ...job, earlier: jobs.slice(0, at) } : null;
}
