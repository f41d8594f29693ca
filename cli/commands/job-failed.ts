import type { Command } from "commander";
import { jobFailed } from "../../lib/core/verdicts.ts";
import { JOB_TYPES } from "../../lib/systems/index.ts";
import { withExamples } from "../options.ts";
import { defineVerdict } from "../verdict.ts";

export function define(command: Command): void {
  defineVerdict(command, (reading) => jobFailed(reading, JOB_TYPES)).description(
    "Exit 0 if there are jobs, all are over, and each failed or was removed. Exit 1 if not, and 2 if the logs " +
      "cannot tell. Also spelled --job-failed.",
  );
  withExamples(command, [["job-failed job.log && condor_submit job.sub", "submit again if every job failed"]]);
}
