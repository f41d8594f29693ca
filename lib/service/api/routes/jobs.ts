import * as z from "zod";
import { JOB_STATES, RUN_OUTCOMES } from "../../../core/job.ts";
import { findJob, listJobs } from "../../../questions/jobs.ts";
import { JOB_SYSTEMS } from "../../../systems/index.ts";
import { next, paging, text, time } from "../parameters.ts";
import { HttpError } from "../problem.ts";
import { route } from "../route.ts";

const state = z.enum(JOB_STATES);
const system = z.enum(JOB_SYSTEMS);
const number = z.number().nullable();
const string = z.string().nullable();

const jobRow = {
  host: z.string(),
  system,
  id: z.string(),
  state,
  since: z.number().describe("When the job entered its state"),
  exitCode: number,
  exitSignal: number,
  submitted: number,
  started: number,
  ended: number,
  starts: z.int(),
  site: string.describe("Of the latest run"),
  machine: string.describe("Of the latest run"),
  user: string,
  group: string,
  account: string,
  queue: string,
  name: string,
  dagNode: string,
  holdReason: string.describe("Of the latest hold, even after a release"),
  holdCode: number,
  holdSubcode: number,
  imageSizeKb: number,
  memoryUsedMb: number,
  memoryRequestedMb: number,
  cpusUsed: number.describe("Cores kept busy on average"),
  cpusRequested: number,
  cpuSeconds: number,
  queuedSeconds: z.number().describe("Finished stretches only, as are runningSeconds and heldSeconds"),
  runningSeconds: z.number(),
  heldSeconds: z.number(),
  gpusRequested: number,
  waitReason: string,
  estimatedStart: number,
  cores: number.optional().describe("PBS only, like the three below"),
  wallSeconds: number.optional(),
  requestedWallSeconds: number.optional(),
  unlisted: number.optional().describe("When qstat stopped listing it, while nothing else shows that it is over"),
};

const run = z.object({
  site: string,
  machine: string,
  start: number,
  end: number,
  outcome: z.enum(RUN_OUTCOMES).nullable(),
  seconds: z.number().describe("What the run adds to reports"),
  waitedSeconds: number,
  exitCode: number,
  exitSignal: number,
  imageSizeKb: number,
  cores: number,
  gpus: number,
  reason: string,
});

const job = z.object({
  ...jobRow,
  runs: z.array(run),
  changes: z.array(z.object({ state, at: z.number() })),
  files: z.array(z.string()),
});

export const jobRoutes = [
  route({
    path: "/v1/jobs",
    summary: "Jobs by host, system and id. Filters other than those and state may leave a page empty with `next` set",
    query: {
      system: system.optional(),
      state: state.optional(),
      site: text.optional().describe("Of the latest run"),
      machine: text.optional().describe("Of the latest run"),
      user: text.optional(),
      path: text.optional().describe("The start of the path of a file that holds the job"),
      from: time.optional().describe("Submitted at or after"),
      to: time.optional().describe("Submitted before"),
      order: z.enum(["asc", "desc"]).optional().describe("By id; `asc` by default"),
      ...paging,
    },
    response: z.object({ jobs: z.array(z.object(jobRow)), next }),
    handle: async ({ dataset, hosts, query }) => listJobs(dataset, await hosts(), query),
  }),
  route({
    path: "/v1/jobs/{host}/{system}/{id}",
    summary: "One job with its runs and state changes",
    params: { host: text, system, id: text },
    response: job.extend({ earlier: z.array(job).describe("Older jobs that had the same id, oldest first") }),
    async handle({ dataset, covers, params: { host, system, id } }) {
      const found = covers(host) ? await findJob(dataset, host, system, id) : null;
      if (!found) throw new HttpError(404, `No log of ${host} holds the ${system} job ${id}`);
      return found;
    },
  }),
];
