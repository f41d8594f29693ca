import { JOB_STATES, UNNAMED_SITE } from "./job.ts";
import type { ListedJob } from "./job-type.ts";
import * as p from "./params.ts";

export const JOB_FILTERS = {
  state: p.choice(JOB_STATES, "only jobs in this state"),
  site: p.text("only jobs whose latest run was at this site"),
  machine: p.text("only jobs whose latest run was on this machine"),
  user: p.text("only this user's jobs"),
  path: p.text("only jobs in a file whose path starts so", "prefix"),
  from: p.time("only jobs submitted at or after this time"),
  to: p.time("only jobs submitted before this time"),
  order: p.choice(["asc", "desc"], "by rising (the default) or falling id"),
};
export type JobFilters = p.ValuesOf<typeof JOB_FILTERS> & { system?: string };

/** The filters that no index serves, as a test of one job; undefined if there are none. */
export function unindexedFilter({ site, machine, user, path, from, to }: JobFilters) {
  if ([site, machine, user, path, from, to].every((filter) => filter === undefined)) return undefined;
  return (job: ListedJob): boolean =>
    (site === undefined || (job.site ?? UNNAMED_SITE) === site) &&
    (machine === undefined || job.machine === machine) &&
    (user === undefined || job.user === user) &&
    (path === undefined || job.files.some((file) => file.startsWith(path))) &&
    (from === undefined || (job.submitted !== null && job.submitted >= from)) &&
    (to === undefined || (job.submitted !== null && job.submitted < to));
}
