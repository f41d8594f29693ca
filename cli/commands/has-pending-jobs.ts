import type { Command } from "commander";
import { hasPendingJobs } from "../../lib/core/verdicts.ts";
import { JOB_TYPES } from "../../lib/systems/index.ts";
import { withExamples } from "../options.ts";
import { defineVerdict } from "../verdict.ts";

export function define(command: Command): void {
  defineVerdict(command, (reading) => !hasPendingJobs(reading, JOB_TYPES)).description(
    "Exit 1 if some job is neither completed nor removed, or a cluster has more jobs to make. Exit 0 if not, " +
      "and 2 if the logs cannot tell. Also spelled --has-pending-jobs.",
  );
  withExamples(command, [["has-pending-jobs job.log && ./merge-outputs.sh", "go on only once all jobs are over"]]);
}
