import { CAVEATS } from "../../../core/caveat.ts";
import { LISTED_FINISH } from "../../../core/finish/outlook.ts";
import * as s from "../../../core/schema.ts";
import { NEXT_ACTIONS, STEP_CAUSES } from "../advice/next-step.ts";
import { ATTENTION_REASONS } from "../model/condition.ts";
import { TASK_STATES } from "../model/headline.ts";
import { FAILURE_CATEGORIES, TASK_STATUSES, WARNING_CATEGORIES } from "../model/report.ts";
import { STALE_CAUSES, type StaleCause } from "../parse/failed-query.ts";

const COUNTS = s.record(s.int());
const STATUS = s.oneOf(TASK_STATUSES);

const SPREAD = s.orNull(s.object({ min: s.numberOrNull(), max: s.numberOrNull(), ave: s.numberOrNull() }));

const PROGRESS = s.object({
  at: s.int(),
  status: STATUS,
  jobsTotal: s.numberOrNull(),
  finished: s.int(),
  failed: s.int(),
  running: s.int(),
});

const EXIT_CODE = s.object({ code: s.text(), jobs: s.int(), meaning: s.text(), advice: s.text() });

const PUBLICATION = s.object({
  state: s.oneOf(["disabled", "waiting", "reported"]),
  fileCounts: COUNTS,
  filesTotal: s.numberOrNull(),
  errors: s.list(s.object({ files: s.int(), message: s.text() })),
  datasets: s.list(s.object({ name: s.text(), url: s.textOrNull() })),
});

const NEXT_STEP = s.object({
  action: s.oneOf(NEXT_ACTIONS),
  cause: s.oneOf(STEP_CAUSES),
  evidence: s.list(s.text()),
  advice: s.text(),
  command: s.text("Quoted for a POSIX shell"),
  needsPerson: s.boolean("Running the command is not enough, or should be thought over first"),
});

const REQUEST = s.object({
  inputDataset: s.optional(s.text()),
  cores: s.optional(s.int()),
  memoryMb: s.optional(s.int()),
  runtimeMinutes: s.optional(s.int()),
  storageSite: s.optional(s.text()),
  siteBlacklist: s.optional(s.list(s.text())),
});

const TASK = s.object({
  host: s.text(),
  taskName: s.text(),
  taskId: s.textOrNull(),
  owner: s.textOrNull(),
  requestName: s.textOrNull(),
  submitted: s.numberOrNull(),
  status: STATUS,
  failed: s.boolean("The owner should be told. Failed jobs in a task that still runs do not make it so"),
  statusOnServer: s.text(),
  pendingCommand: s.textOrNull(),
  statusOnScheduler: s.textOrNull(),
  jobsTotal: s.numberOrNull(),
  jobCounts: s.describe(COUNTS, "By state"),
  errorCounts: s.describe(COUNTS, "By exit code"),
  errorMessages: s.list(s.object({ code: s.text(), jobs: s.int(), exampleJob: s.text(), message: s.text() })),
  warnings: s.list(s.text()),
  warningCategories: s.list(s.oneOf(WARNING_CATEGORIES), "One for each warning"),
  failureReason: s.textOrNull(),
  failureCategory: s.orNull(s.oneOf(FAILURE_CATEGORIES)),
  bootstrapSeconds: s.numberOrNull("How long ago the task started, while it has no job data yet"),
  bootstrapFailed: s.boolean(),
  holdReason: s.textOrNull(),
  resubmitSent: s.boolean(),
  runSummary: s.orNull(
    s.object({
      memoryMb: SPREAD,
      runtimeSeconds: SPREAD,
      cpuPercent: SPREAD,
      wasteSeconds: s.numberOrNull(),
      wastePercent: s.numberOrNull(),
    }),
  ),
  publication: s.orNull(PUBLICATION),
  account: s.textOrNull(),
  projectDirectory: s.textOrNull(),
  scheduler: s.textOrNull(),
  taskWorker: s.textOrNull(),
  helpUrl: s.textOrNull(),
  dashboardUrl: s.textOrNull(),
  cutOff: s.boolean("The report stops in the middle of its counts"),
  reportedAt: s.int(),
  path: s.text("The file that the report is from"),
  statusSince: s.int(),
  unchangedSince: s.int("Of the status and the numbers of finished and failed jobs"),
  stale: s.orNull(
    s.object({ at: s.int(), cause: s.oneOf(Object.keys(STALE_CAUSES) as StaleCause[]), message: s.text() }),
    "Set if the newest query gave no state of the jobs",
  ),
  lastKnown: s.orNull(PROGRESS, "While CRAB has no job data, the last report that had some"),
  attention: s.list(s.oneOf(ATTENTION_REASONS), "Why it needs its owner; empty if it does not"),
  progress: s.numberOrNull("The share of its jobs that have finished, from 0 to 1"),
  ageDays: s.numberOrNull(),
  resubmitBy: s.numberOrNull(),
  daysLeftToResubmit: s.numberOrNull("Rounded up, so 0 means that it is too late"),
  nextStep: s.orNull(NEXT_STEP),
  state: s.oneOf(TASK_STATES, "In a word or two, which tell apart what one status lumps together"),
  queried: s.boolean("False while only `crab submit` has named it"),
  dismissed: s.boolean(),
  request: s.orNull(REQUEST, "The settings that `crab submit` logged"),
  dataset: s.textOrNull("The input dataset, else the primary name of the output"),
  sites: s.list(
    s.object({ site: s.text(), finished: s.int(), errorCounts: COUNTS }),
    "Where its jobs ended, while some have failed and a report with --json shows them",
  ),
  ...LISTED_FINISH.fields,
});

export const TASK_JOB = s.object({
  id: s.text(),
  state: s.text(),
  retries: s.numberOrNull(),
  restarts: s.numberOrNull(),
  site: s.textOrNull(),
  siteHistory: s.list(s.text()),
  wallSeconds: s.numberOrNull(),
  memoryKb: s.numberOrNull(),
  userCpuSeconds: s.numberOrNull(),
  systemCpuSeconds: s.numberOrNull(),
  submitted: s.numberOrNull(),
  started: s.numberOrNull(),
  ended: s.numberOrNull(),
  condorId: s.textOrNull(),
  exitCode: s.numberOrNull("Like `error`, it may linger from an earlier attempt"),
  error: s.textOrNull(),
});

export const SUMMARY = s.object({
  tasks: s.int(),
  tasksBlocked: s.int(
    "Those that have failed or stalled, or have failed jobs, and will not finish without their owner",
  ),
  tasksWithoutJobs: s.int("Those whose number of jobs is not known"),
  jobsTotal: s.int(),
  jobsFinished: s.int(),
  jobsFailed: s.int(),
  progress: s.numberOrNull("The share of jobs, not of events or files, from 0 to 1"),
  finishedSince: s.optional(s.int("With `since`")),
});

const BAD_SITE = s.object({
  site: s.text(),
  failed: s.int(),
  ended: s.int(),
  failedElsewhere: s.int(),
  endedElsewhere: s.int(),
  tasks: s.int(),
});

export const TASK_LIST = s.object({
  summary: s.describe(SUMMARY, "Of the tasks that match and are not dismissed"),
  groups: s.optional(s.list(s.object({ name: s.text(), ...SUMMARY.fields }), "With `by`")),
  tasks: s.list(TASK),
  total: s.int(),
  needAttention: s.int(),
  counts: s.countsOf(TASK_STATUSES),
  exitCodes: s.list(s.object({ ...EXIT_CODE.fields, tasks: s.int() })),
  badSites: s.list(BAD_SITE, "Sites at which jobs fail far more often than the same tasks' jobs do elsewhere"),
  script: s.optional(s.text("With `commands`: a POSIX shell script of the next steps")),
  caveats: CAVEATS,
  next: s.next,
});

export const TASK_DETAIL = s.object({
  ...TASK.fields,
  exitCodes: s.list(EXIT_CODE),
  history: s.list(PROGRESS, "Oldest first"),
  jobDetails: s.orNull(s.object({ at: s.int(), counts: COUNTS }), "Of the newest report made with --json"),
});

export const TASK_JOB_PAGE = s.object({
  jobs: s.list(TASK_JOB),
  at: s.intOrNull("The time of that report"),
  next: s.next,
});
