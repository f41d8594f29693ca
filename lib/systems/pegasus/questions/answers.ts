import { LISTED_FINISH } from "../../../core/finish/outlook.ts";
import { JOB_STATES } from "../../../core/job.ts";
import * as s from "../../../core/schema.ts";
import { FAILURE_CAUSES, OUTCOMES } from "../model/attempts.ts";
import { WORKFLOW_STATUSES } from "../model/runs.ts";

const STATE = s.oneOf(JOB_STATES);
const OUTCOME = s.oneOf(OUTCOMES);
const STATUS = s.oneOf(WORKFLOW_STATUSES);

export const SUMMARY = s.object({
  id: s.text("Pegasus's wf_uuid, or for a plain DAG its name and its first DAGMan job's number"),
  name: s.text(),
  host: s.text(),
  path: s.text("Of its DAG file"),
  status: STATUS,
  exitCode: s.numberOrNull("DAGMan's, from its last run"),
  started: s.numberOrNull(),
  ended: s.numberOrNull(),
  wallSeconds: s.numberOrNull("Summed over DAGMan's ended runs"),
  counts: s.recordOf(JOB_STATES, s.int(), "Its nodes by the state of their latest attempt"),
  total: s.int("More than `counts` adds up to when DAGMan counted nodes that no file names"),
  succeeded: s.int(),
  failed: s.int(),
  retries: s.int(),
  progress: s.numberOrNull("The share of `total` that has succeeded, from 0 to 1"),
  parent: s.orNull(s.object({ id: s.textOrNull(), node: s.text() })),
  rootId: s.textOrNull(),
  user: s.textOrNull(),
  submitHost: s.textOrNull(),
  plannerVersion: s.textOrNull(),
  planned: s.numberOrNull(),
  submitDirectory: s.textOrNull(),
  notices: s.list(s.text()),
  skipped: s.int("Those of `succeeded` that PRE_SKIP ended without a job"),
  ...LISTED_FINISH.fields,
});

const STEP = s.orNull(s.object({ start: s.numberOrNull(), done: s.numberOrNull(), exitCode: s.numberOrNull() }));

const TASK = s.object({
  number: s.int(),
  transformation: s.textOrNull(),
  derivation: s.textOrNull(),
  resource: s.textOrNull(),
  user: s.textOrNull(),
  hostname: s.textOrNull(),
  cwd: s.textOrNull(),
  start: s.numberOrNull(),
  durationSeconds: s.numberOrNull(),
  cpuSeconds: s.numberOrNull(),
  maxRssKb: s.numberOrNull(),
  exitCode: s.numberOrNull(),
  signal: s.numberOrNull(),
  failure: s.textOrNull("Why the program could not be started"),
  executable: s.textOrNull(),
  arguments: s.textOrNull(),
});

const PLACEMENT = {
  state: STATE,
  lastState: s.text("As the log spells it, such as POST_SCRIPT_FAILURE"),
  schedId: s.textOrNull(),
  site: s.textOrNull(),
  machine: s.textOrNull(),
  stdoutFile: s.textOrNull(),
  stderrFile: s.textOrNull(),
};

const ATTEMPT = s.object({
  number: s.int(),
  ...PLACEMENT,
  since: s.number(),
  outcome: s.orNull(OUTCOME, "Null until it is decided"),
  cause: s.orNull(s.oneOf(FAILURE_CAUSES)),
  submitted: s.numberOrNull(),
  pre: STEP,
  main: STEP,
  post: STEP,
  job: s.orNull(s.object({ host: s.text(), system: s.oneOf(["condor"]), id: s.text() })),
  transformation: s.textOrNull(),
  derivation: s.textOrNull(),
  cores: s.numberOrNull(),
  executable: s.textOrNull(),
  arguments: s.textOrNull(),
  input: s.textOrNull(),
  output: s.textOrNull(),
  error: s.textOrNull(),
  maxWallSeconds: s.numberOrNull(),
  remoteUser: s.textOrNull(),
  remoteDirectory: s.textOrNull(),
  queueSeconds: s.numberOrNull(),
  runSeconds: s.numberOrNull("By DAGMan's times"),
  postSeconds: s.numberOrNull(),
  taskSeconds: s.numberOrNull("By the tasks' own records"),
  cpuSeconds: s.numberOrNull(),
  cluster: s.orNull(
    s.object({
      tasks: s.numberOrNull(),
      succeeded: s.numberOrNull(),
      failed: s.numberOrNull(),
      durationSeconds: s.numberOrNull(),
      start: s.numberOrNull(),
      overheadSeconds: s.numberOrNull(),
    }),
  ),
  events: s.list(
    s.object({ number: s.int(), at: s.number(), state: s.text(), code: s.numberOrNull(), reason: s.textOrNull() }),
  ),
  taskCount: s.int(),
  tasks: s.list(TASK),
});

const TROUBLE = s.object({
  node: s.text(),
  attempt: s.int(),
  cause: s.oneOf([...FAILURE_CAUSES, "held"]),
  why: s.text(),
  holdReason: s.textOrNull(),
  ...PLACEMENT,
  submitFile: s.textOrNull(),
  stderrTail: s.textOrNull(),
  failedTasks: s.list(s.object({ ...TASK.fields, stdoutTail: s.text(), stderrTail: s.text() })),
});

const NODE = s.object({
  name: s.text(),
  state: STATE,
  since: s.numberOrNull(),
  outcome: s.orNull(OUTCOME),
  transformation: s.textOrNull(),
  site: s.textOrNull(),
  submitFile: s.textOrNull(),
  retriesAllowed: s.int(),
  subWorkflow: s.textOrNull("The id of the workflow that it runs"),
  trouble: s.orNull(TROUBLE, "Why its latest attempt failed or is held"),
  attemptCount: s.int(),
  attempts: s.list(ATTEMPT),
});

export const NODE_PAGE = s.object({ nodes: s.list(NODE), next: s.next });

const CAPTURED = s.orNull(s.object({ text: s.text(), truncated: s.boolean() }));
export const NODE_DETAIL = s.object({
  ...NODE.fields,
  attempt: s.orNull(s.object({ ...ATTEMPT.fields, stdout: CAPTURED, stderr: CAPTURED })),
});

const TALLY = s.object({
  succeeded: s.int(),
  failed: s.int(),
  incomplete: s.int(),
  total: s.int(),
  retries: s.int(),
  totalWithRetries: s.int(),
});

const BREAKDOWN = s.object({
  name: s.textOrNull(),
  count: s.int(),
  succeeded: s.int(),
  failed: s.int(),
  retries: s.int(),
  minSeconds: s.numberOrNull(),
  maxSeconds: s.numberOrNull(),
  meanSeconds: s.numberOrNull(),
  totalSeconds: s.number(),
  badputSeconds: s.number(),
  cpuSeconds: s.numberOrNull(),
});

export const DETAIL = s.object({
  ...SUMMARY.fields,
  unsubmitted: s.int(),
  runs: s.list(
    s.object({
      id: s.textOrNull(),
      start: s.numberOrNull(),
      end: s.numberOrNull(),
      exited: s.boolean(),
      exitCode: s.numberOrNull(),
      removed: s.boolean(),
      error: s.optional(s.text("What DAGMan said of its own trouble before it gave up")),
    }),
  ),
  children: s.list(s.object({ id: s.text(), name: s.text(), node: s.text(), status: STATUS })),
  statistics: s.object(
    {
      tasks: TALLY,
      jobs: TALLY,
      subWorkflows: TALLY,
      jobSeconds: s.number(),
      badputSeconds: s.number(),
      submitSideJobSeconds: s.number(),
      submitSideBadputSeconds: s.number(),
      transformations: s.list(BREAKDOWN),
      sites: s.list(BREAKDOWN),
    },
    "Sub-workflows are counted in, and times are multiplied by cores",
  ),
  troubles: s.list(TROUBLE, "The first held and failed nodes"),
  ...NODE_PAGE.fields,
});

export type WorkflowSummary = s.Infer<typeof SUMMARY>;
export type WorkflowTask = s.Infer<typeof TASK>;
export type WorkflowAttempt = s.Infer<typeof ATTEMPT>;
export type Trouble = s.Infer<typeof TROUBLE>;
export type WorkflowNode = s.Infer<typeof NODE>;
export type NodePage = s.Infer<typeof NODE_PAGE>;
export type NodeDetail = s.Infer<typeof NODE_DETAIL>;
export type Tally = s.Infer<typeof TALLY>;
export type Breakdown = s.Infer<typeof BREAKDOWN>;
export type WorkflowDetail = s.Infer<typeof DETAIL>;
export type Statistics = WorkflowDetail["statistics"];
