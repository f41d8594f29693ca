import type { Kind } from "../../../core/entity.ts";
import { jobKind, type ListedJob } from "../../../core/job-type.ts";
import { postQueue, postUsage, QUEUES_BOOK, USAGE_BOOK } from "./aggregates.ts";
import type { JobFact } from "./facts.ts";
import { isArrayParent, subjectOf } from "./ids.ts";
import { dropOldSightings, type PbsJob, resolveJobs } from "./job.ts";

const shared = jobKind<JobFact>({
  system: "pbs",
  resolve: resolveJobs,
  compact: dropOldSightings,
  books: [USAGE_BOOK, QUEUES_BOOK],
});

/** An array's parent stands for its subjobs, which are counted themselves, so it adds to no count and no book. */
export const pbsJobs: Kind<JobFact, PbsJob, ListedJob> = {
  ...shared,
  subjectOf,
  resolve: resolveJobs,
  // Without the time of the latest snapshot, a waiting job's entry in the index stays as it is.
  row: ({ lastListed: _lastListed, ...job }) => shared.row(job),
  status: (job) => (isArrayParent(job.id) ? { state: null, since: job.since, activeFiles: [] } : shared.status(job)),
  post(job, post, wants) {
    if (isArrayParent(job.id)) return;
    shared.post(job, post, wants);
    if (wants(USAGE_BOOK)) postUsage(job, post);
    if (wants(QUEUES_BOOK)) postQueue(job, post);
  },
};
