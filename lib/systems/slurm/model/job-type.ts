import { addFoldedArray, FOLDED_ARRAYS } from "../../../core/folded-arrays.ts";
import { isFinal } from "../../../core/job.ts";
import { defineJobType, type JobType } from "../../../core/job-type.ts";
import { SLURM_RULES } from "../job-rules.ts";
import type { JobFact } from "./facts.ts";
import { entityIdOf, JOB_ID, taskCount } from "./ids.ts";
import { resolveJobs } from "./job.ts";
import { dropRepeats } from "./merge.ts";
import { createStore } from "./store.ts";

export const slurmJobs: JobType<JobFact> = {
  ...defineJobType<JobFact>({
    system: "slurm",
    rules: SLURM_RULES,
    resolve: resolveJobs,
    compact: dropRepeats,
    createStore,
    aggregates: [FOLDED_ARRAYS],
    addTotals(job, add) {
      const range = !isFinal(job.state) && JOB_ID.exec(job.id)?.[3];
      if (range) addFoldedArray(job, taskCount(range) - 1, add);
    },
  }),
  entityIdOf,
};
