import { defineJobType, type JobType } from "../../../core/job-type.ts";
import { SLURM_RULES } from "../job-rules.ts";
import type { JobFact } from "./facts.ts";
import { entityIdOf } from "./ids.ts";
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
  }),
  entityIdOf,
};
