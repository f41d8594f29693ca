import type { EntityType } from "../../../core/entity.ts";
import { addFoldedArray, FOLDED_ARRAYS } from "../../../core/folded-arrays.ts";
import { defineJobType, type ListedJob } from "../../../core/job-type.ts";
import { PBS_RULES } from "../job-rules.ts";
import { addQueue, QUEUE_COUNTS } from "./aggregates.ts";
import type { JobFact } from "./facts.ts";
import { entityIdOf, isArrayParent } from "./ids.ts";
import { dropOldListings, type PbsJob, resolveJobs } from "./job.ts";
import { PackedRecords } from "./store.ts";

const shared = defineJobType<JobFact>({
  system: "pbs",
  rules: PBS_RULES,
  resolve: resolveJobs,
  compact: dropOldListings,
  createStore: () => new PackedRecords(),
  aggregates: [QUEUE_COUNTS, FOLDED_ARRAYS],
});

/** An array's parent stands for its subjobs, which are counted themselves, so it adds to no count and no total. */
export const pbsJobs: EntityType<JobFact, PbsJob, ListedJob> = {
  ...shared,
  entityIdOf,
  resolve: resolveJobs,
  relisting: { time: "lastListed", usage: ["wallSeconds", "cpuSeconds", "cpusUsed", "memoryUsedMb", "imageSizeKb"] },
  // Without the time of the latest snapshot, a waiting job's entry in the index stays as it is.
  row: ({ lastListed: _lastListed, waitingSubjobs: _waitingSubjobs, ...job }) => shared.row(job),
  status: (job) => (isArrayParent(job.id) ? { state: null, since: job.since, activeFiles: [] } : shared.status(job)),
  addTotals(job, add, wants) {
    if (isArrayParent(job.id)) return addFoldedArray(job, job.waitingSubjobs ?? 0, add);
    shared.addTotals?.(job, add, wants);
    if (wants(QUEUE_COUNTS)) addQueue(job, add);
  },
};
