import * as z from "zod";
import { JOB_STATES } from "../../../core/job.ts";
import { FAILURE_CAUSES, OUTCOMES } from "../../../systems/pegasus/model/attempts.ts";
import { WORKFLOW_STATUSES } from "../../../systems/pegasus/model/runs.ts";
import { next } from "../parameters.ts";

export const state = z.enum(JOB_STATES);
export const outcome = z.enum(OUTCOMES);
export const status = z.enum(WORKFLOW_STATUSES);
const number = z.number().nullable();
const string = z.string().nullable();

export const changeCounts = z.record(z.string(), z.object({ entered: z.int(), exited: z.int() }));

export const summary = z.object({
  id: z.string().describe("Pegasus's wf_uuid, or for a plain DAG its name and its first DAGMan job's number"),
  name: z.string(),
  host: z.string(),
  path: z.string().describe("Of its DAG file"),
  status,
  exitCode: number.describe("DAGMan's, from its last run"),
  started: number,
  ended: number,
  wallSeconds: number.describe("Summed over DAGMan's ended runs"),
  counts: z.record(state, z.int()).describe("Its nodes by the state of their latest attempt"),
  total: z.int().describe("More than `counts` adds up to when DAGMan counted nodes that no file names"),
  succeeded: z.int(),
  failed: z.int(),
  retries: z.int(),
  progress: number.describe("The share of `total` that has succeeded, from 0 to 1"),
  parent: z.object({ id: string, node: z.string() }).nullable(),
  rootId: string,
  user: string,
  submitHost: string,
  plannerVersion: string,
  planned: number,
  submitDirectory: string,
  notices: z.array(z.string()),
});

const step = z.object({ start: number, done: number, exitCode: number }).nullable();

const task = z.object({
  number: z.int(),
  transformation: string,
  derivation: string,
  resource: string,
  user: string,
  hostname: string,
  cwd: string,
  start: number,
  durationSeconds: number,
  cpuSeconds: number,
  maxRssKb: number,
  exitCode: number,
  signal: number,
  failure: string.describe("Why the program could not be started"),
  executable: string,
  arguments: string,
});

const placed = {
  state,
  lastState: z.string().describe("As the log spells it, such as POST_SCRIPT_FAILURE"),
  schedId: string,
  site: string,
  machine: string,
  stdoutFile: string,
  stderrFile: string,
};

const attempt = z.object({
  number: z.int(),
  ...placed,
  since: z.number(),
  outcome: outcome.nullable().describe("Null until it is decided"),
  cause: z.enum(FAILURE_CAUSES).nullable(),
  submitted: number,
  pre: step,
  main: step,
  post: step,
  job: z.object({ host: z.string(), system: z.literal("condor"), id: z.string() }).nullable(),
  transformation: string,
  derivation: string,
  cores: number,
  executable: string,
  arguments: string,
  input: string,
  output: string,
  error: string,
  maxWallSeconds: number,
  remoteUser: string,
  remoteDirectory: string,
  queueSeconds: number,
  runSeconds: number.describe("By DAGMan's times"),
  postSeconds: number,
  taskSeconds: number.describe("By the tasks' own records"),
  cpuSeconds: number,
  cluster: z
    .object({
      tasks: number,
      succeeded: number,
      failed: number,
      durationSeconds: number,
      start: number,
      overheadSeconds: number,
    })
    .nullable(),
  events: z.array(z.object({ number: z.int(), at: z.number(), state: z.string(), code: number, reason: string })),
  taskCount: z.int(),
  tasks: z.array(task),
});

const trouble = z.object({
  node: z.string(),
  attempt: z.int(),
  cause: z.enum([...FAILURE_CAUSES, "held"]),
  why: z.string(),
  holdReason: string,
  ...placed,
  submitFile: string,
  stderrTail: string,
  failedTasks: z.array(task.extend({ stdoutTail: z.string(), stderrTail: z.string() })),
});

const node = z.object({
  name: z.string(),
  state,
  since: number,
  outcome: outcome.nullable(),
  transformation: string,
  site: string,
  submitFile: string,
  retriesAllowed: z.int(),
  subWorkflow: string.describe("The id of the workflow that it runs"),
  trouble: trouble.nullable().describe("Why its latest attempt failed or is held"),
  attemptCount: z.int(),
  attempts: z.array(attempt),
});

export const nodePage = z.object({ nodes: z.array(node), next });

const captured = z.object({ text: z.string(), truncated: z.boolean() }).nullable();
export const nodeDetail = node.extend({ attempt: attempt.extend({ stdout: captured, stderr: captured }).nullable() });

const tally = z.object({
  succeeded: z.int(),
  failed: z.int(),
  incomplete: z.int(),
  total: z.int(),
  retries: z.int(),
  totalWithRetries: z.int(),
});

const breakdown = z.object({
  name: string,
  count: z.int(),
  succeeded: z.int(),
  failed: z.int(),
  retries: z.int(),
  minSeconds: number,
  maxSeconds: number,
  meanSeconds: number,
  totalSeconds: z.number(),
  badputSeconds: z.number(),
  cpuSeconds: number,
});

export const detail = summary.extend({
  unsubmitted: z.int(),
  runs: z.array(
    z.object({ id: string, start: number, end: number, exited: z.boolean(), exitCode: number, removed: z.boolean() }),
  ),
  children: z.array(z.object({ id: z.string(), name: z.string(), node: z.string(), status })),
  statistics: z
    .object({
      tasks: tally,
      jobs: tally,
      subWorkflows: tally,
      jobSeconds: z.number(),
      badputSeconds: z.number(),
      submitSideJobSeconds: z.number(),
      submitSideBadputSeconds: z.number(),
      transformations: z.array(breakdown),
      sites: z.array(breakdown),
    })
    .describe("Sub-workflows are counted in, and times are multiplied by cores"),
  troubles: z.array(trouble).describe("The first held and failed nodes"),
  ...nodePage.shape,
});
