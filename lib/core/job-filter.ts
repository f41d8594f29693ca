import { type JobState, UNNAMED_SITE } from "./job.ts";
import type { ListedJob } from "./job-type.ts";

export interface JobFilters {
  system?: string;
  state?: JobState;
  /** Of the job's latest run, like `machine`. */
  site?: string;
  machine?: string;
  user?: string;
  /** The start of the path of a file that holds the job. */
  path?: string;
  /** Submitted in `[from, to)`. */
  from?: number;
  to?: number;
  /** By id. The default is `asc`. */
  order?: "asc" | "desc";
}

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
