import type { Command } from "commander";
import { jobFailed } from "../../lib/systems/condor/model/verdicts.ts";
import { withExamples } from "../options.ts";
import { defineVerdict } from "../verdict.ts";

export function define(command: Command): void {
  defineVerdict(command, jobFailed).description(
    "Exit 0 if there are jobs, all are over, and none exited with code 0. Exit 1 if not, and 2 if the logs " +
      "cannot tell. Also spelled --job-failed.",
  );
  withExamples(command, [["job-failed job.log && condor_submit job.sub", "submit again if every job failed"]]);
}
