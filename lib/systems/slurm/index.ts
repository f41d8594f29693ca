import { compareText, naturalKey } from "../../core/entity.ts";
import type { Reading, System } from "../../core/system.ts";
import { slurmJobs } from "./model/job-type.ts";
import { gapCaveats, polledDays, polledSpan } from "./model/polls.ts";
import { jobcompFormat } from "./parse/jobcomp.ts";
import { jsonFormat } from "./parse/json.ts";
import { tableFormat } from "./parse/table.ts";
import { sacctCommand } from "./status-command.ts";

async function describe(reading: Reading) {
  const jobs = Array.from(reading.items(slurmJobs), (job) => ({ key: naturalKey(job.id), job }));
  return { jobs: Object.fromEntries(jobs.sort((a, b) => compareText(a.key, b.key)).map(({ job }) => [job.id, job])) };
}

export const slurm: System = {
  name: "slurm",
  formats: [tableFormat, jsonFormat, jobcompFormat],
  entities: [slurmJobs, polledDays],
  statusCommands: [sacctCommand],
  caveats: gapCaveats,
  covered: polledSpan,
  describe,
};
