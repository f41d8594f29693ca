import * as z from "zod";
import { NEXT_ACTIONS } from "../../../systems/crab/advice/next-step.ts";
import { ATTENTION_REASONS } from "../../../systems/crab/model/condition.ts";
import { FAILURE_CATEGORIES, TASK_STATUSES, WARNING_CATEGORIES } from "../../../systems/crab/model/report.ts";
import { STALE_CAUSES, type StaleCause } from "../../../systems/crab/parse/failed-query.ts";

const number = z.number().nullable();
const string = z.string().nullable();
export const counts = z.record(z.string(), z.int());
export const status = z.enum(TASK_STATUSES);

const spread = z.object({ min: number, max: number, ave: number }).nullable();

export const progress = z.object({
  at: z.int(),
  status,
  jobsTotal: number,
  finished: z.int(),
  failed: z.int(),
  running: z.int(),
});

export const exitCode = z.object({ code: z.string(), jobs: z.int(), meaning: z.string(), advice: z.string() });

const publication = z.object({
  state: z.enum(["disabled", "waiting", "reported"]),
  fileCounts: counts,
  filesTotal: number,
  errors: z.array(z.object({ files: z.int(), message: z.string() })),
  datasets: z.array(z.object({ name: z.string(), url: string })),
});

export const task = z.object({
  host: z.string(),
  taskName: z.string(),
  taskId: string,
  owner: string,
  requestName: string,
  submitted: number,
  status,
  failed: z.boolean().describe("The owner should be told. Failed jobs in a task that still runs do not make it so"),
  statusOnServer: z.string(),
  pendingCommand: string,
  statusOnScheduler: string,
  jobsTotal: number,
  jobCounts: counts.describe("By state"),
  errorCounts: counts.describe("By exit code"),
  errorMessages: z.array(z.object({ code: z.string(), jobs: z.int(), exampleJob: z.string(), message: z.string() })),
  warnings: z.array(z.string()),
  warningCategories: z.array(z.enum(WARNING_CATEGORIES)).describe("One for each warning"),
  failureReason: string,
  failureCategory: z.enum(FAILURE_CATEGORIES).nullable(),
  bootstrapSeconds: number.describe("How long ago the task started, while it has no job data yet"),
  bootstrapFailed: z.boolean(),
  holdReason: string,
  resubmitSent: z.boolean(),
  runSummary: z
    .object({
      memoryMb: spread,
      runtimeSeconds: spread,
      cpuPercent: spread,
      wasteSeconds: number,
      wastePercent: number,
    })
    .nullable(),
  publication: publication.nullable(),
  account: string,
  projectDirectory: string,
  scheduler: string,
  taskWorker: string,
  helpUrl: string,
  dashboardUrl: string,
  cutOff: z.boolean().describe("The report stops in the middle of its counts"),
  reportedAt: z.int(),
  path: z.string().describe("The file that the report is from"),
  statusSince: z.int(),
  unchangedSince: z.int().describe("Of the status and the numbers of finished and failed jobs"),
  stale: z
    .object({ at: z.int(), cause: z.enum(Object.keys(STALE_CAUSES) as StaleCause[]), message: z.string() })
    .nullable()
    .describe("Set if the newest query gave no state of the jobs"),
  lastKnown: progress.nullable().describe("While CRAB has no job data, the last report that had some"),
  attention: z.array(z.enum(ATTENTION_REASONS)).describe("Why it needs its owner; empty if it does not"),
  progress: number.describe("The share of its jobs that have finished, from 0 to 1"),
  ageDays: number,
  resubmitBy: number,
  daysLeftToResubmit: number.describe("Rounded up, so 0 means that it is too late"),
  nextStep: z.object({ action: z.enum(NEXT_ACTIONS), advice: z.string(), command: z.string() }).nullable(),
});

export const taskJob = z.object({
  id: z.string(),
  state: z.string(),
  retries: number,
  restarts: number,
  site: string,
  siteHistory: z.array(z.string()),
  wallSeconds: number,
  memoryKb: number,
  userCpuSeconds: number,
  systemCpuSeconds: number,
  submitted: number,
  started: number,
  ended: number,
  condorId: string,
  exitCode: number.describe("Like `error`, it may linger from an earlier attempt"),
  error: string,
});
