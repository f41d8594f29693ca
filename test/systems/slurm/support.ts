import { usage } from "../../../lib/questions/usage/usage.ts";
import { slurmJobs } from "../../../lib/systems/slurm/model/job-type.ts";
import { read } from "../../support/read.ts";

/** `jobs` has the newest of each id. `hours` are core-hours and GPU-hours. */
export async function readSlurm(files, options = {}) {
  const reading = await read(typeof files === "string" ? { "sacct.txt": files } : files, options);
  const all = [...reading.items(slurmJobs)];
  const { total, caveats } = await usage(reading.dataset, [reading.host], Date.now() / 1000, {});
  return {
    all,
    jobs: Object.fromEntries(all.map((job) => [job.id, job])),
    hours: [total.coreHours, total.gpuHours],
    caveats,
    statuses: reading.files.map(({ status }) => status),
    problems: reading.files.flatMap(({ problems }) => problems),
  };
}
