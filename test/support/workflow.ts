/**
 * Pegasus submit directories for tests and benchmarks.
 *
 *   const files = workflowFiles({ exit: 1, nodes: [{ name: "a", attempts: [{ exitCode: 2, stderr: "oops" }, {}] }] });
 */
import { type TaskSpec, yamlRecord } from "./pegasus-records.ts";

/** 2025-03-03T00:00:00Z */
export const T0 = Date.UTC(2025, 2, 3) / 1000;
export const UUID = "0b6f6c1e-52a4-4c0d-9d4b-7a1f30c2e8a5";

interface AttemptSpec extends TaskSpec {
  /** By default the job exits, and its POST script passes on the verdict. */
  end?: "refused" | "pre-fails" | "idle" | "running" | "held" | "removed";
  /** Of a hold or a refusal. */
  reason?: string;
  /** The `.err` file. */
  error?: string;
  /** Makes it a clustered job. */
  tasks?: TaskSpec[];
}

export interface NodeSpec {
  name: string;
  transformation?: string;
  site?: string;
  cores?: number;
  parents?: string[];
  /** More lines for its submit file. */
  submit?: string[];
  attempts?: AttemptSpec[];
}

export interface WorkflowSpec {
  name?: string;
  uuid?: string;
  rootUuid?: string;
  submitDirectory?: string;
  start?: number;
  /** The DAGMan job's cluster; its nodes' follow. */
  cluster?: number;
  /** The submit host's zone, in seconds east of UTC. */
  zoneSeconds?: number;
  /** DAGMan's exit code. By default it is still running. */
  exit?: number;
  nodes: NodeSpec[];
}

interface LoggedEvent {
  at: number;
  node: NodeSpec;
  attempt: AttemptSpec;
  state: string;
  schedId: string;
  sequence: number;
  code?: number;
}

const failureOf = ({ exitCode = 0, signal, tasks = [] }: AttemptSpec): number =>
  signal ?? (tasks.some((task) => task.exitCode) ? 1 : exitCode);

/** Each state with the seconds since the one before, and its code. */
function stepsOf(attempt: AttemptSpec): [state: string, after: number, code?: number][] {
  const { end, seconds = 10 } = attempt;
  const code = failureOf(attempt);
  const post = (verdict: number): ReturnType<typeof stepsOf> => [
    ["POST_SCRIPT_STARTED", 0],
    ["POST_SCRIPT_TERMINATED", 2],
    [verdict ? "POST_SCRIPT_FAILURE" : "POST_SCRIPT_SUCCESS", 0, verdict],
  ];
  if (end === "refused") return [["SUBMIT_FAILED", 1]];
  if (end === "pre-fails")
    return [
      ["PRE_SCRIPT_STARTED", 1],
      ["PRE_SCRIPT_FAILURE", 1, 7],
    ];
  if (end === "idle") return [["SUBMIT", 1]];
  const started: ReturnType<typeof stepsOf> = [
    ["SUBMIT", 1],
    ["EXECUTE", 20],
  ];
  if (end === "running") return started;
  if (end === "held") return [...started, ["JOB_HELD", seconds]];
  if (end === "removed") return [...started, ["JOB_HELD", seconds], ["JOB_ABORTED", 30], ...post(1)];
  return [
    ...started,
    ["JOB_TERMINATED", Math.ceil(seconds)],
    [code ? "JOB_FAILURE" : "JOB_SUCCESS", 0, code],
    ...post(code ? 1 : 0),
  ];
}

/** In time order. A node starts when its parents, which must come before it, have ended. */
function workflowEvents({ nodes, start = T0, cluster = 100 }: WorkflowSpec): LoggedEvent[] {
  const ends = new Map<string, number>();
  const events: LoggedEvent[] = [];
  let sequence = 0;
  for (const node of nodes) {
    let at = Math.max(start, ...(node.parents ?? []).map((parent) => ends.get(parent) ?? start));
    for (const attempt of node.attempts ?? []) {
      const schedId = `${cluster + ++sequence}.0`;
      for (const [state, after, code] of stepsOf(attempt)) {
        at += after;
        events.push({ at, node, attempt, state, schedId, sequence, code });
      }
    }
    ends.set(node.name, at);
  }
  return events.sort((a, b) => a.at - b.at);
}

/** Pegasus's monitor misses refused submissions. */
function jobstateLine({ at, node, state, schedId, sequence, code }: LoggedEvent): string[] {
  const value = code ?? (state.startsWith("PRE") ? "-" : schedId);
  return state === "SUBMIT_FAILED"
    ? []
    : [`${at} ${node.name} ${state} ${value} ${node.site ?? "campus"} - ${sequence}`];
}

function dagmanMessages({ node: { name }, attempt, state, schedId, code }: LoggedEvent): string[] {
  const verdict = !code
    ? "completed successfully."
    : `failed with ${attempt.signal && state === "JOB_FAILURE" ? "signal" : "status"} ${code}.`;
  const submitting = `Submitting HTCondor Node ${name} job(s)...`;
  const event = `Event: ULOG_${state} for HTCondor Node ${name} (${schedId}.0)`;
  const script = /^(PRE|POST)_SCRIPT_(STARTED|SUCCESS|FAILURE)/.exec(state);
  if (script)
    return [
      script[2] === "STARTED"
        ? `Running ${script[1]} script of Node ${name}...`
        : `${script[1]} Script of node ${name} ${verdict}`,
    ];
  if (state === "SUBMIT_FAILED")
    return [
      submitting,
      `From submit: ERROR: ${attempt.reason ?? "refused"}`,
      "Job submit try 1/6 failed, will try again in >= 1 second.",
    ];
  if (code !== undefined) return [`Node ${name} job proc (${schedId}.0) ${verdict}`];
  if (state === "JOB_HELD") return [event, `  Hold reason: ${attempt.reason ?? "held"}`];
  return state === "SUBMIT" ? [submitting, event] : [event];
}

const text = (lines: string[]) => `${lines.join("\n")}\n`;

function logFiles(spec: WorkflowSpec, dag: string, events: LoggedEvent[]): [string, string][] {
  const { start = T0, cluster = 100, zoneSeconds = 0, exit, nodes } = spec;
  const end = (events.at(-1)?.at ?? start) + 1;
  const stamped = (at: number, message: string) =>
    `${new Date((at + zoneSeconds) * 1000).toISOString().replace(/^..(..)-(..)-(..)T(.{8}).*/, "$2/$3/$1 $4")} ${message}`;
  const job = `condor_scheduniv_exec.${cluster}.0`;
  const jobstate = [
    `${start} INTERNAL *** DAGMAN_STARTED ${cluster}.0 ***`,
    ...events.flatMap(jobstateLine),
    ...(exit === undefined ? [] : [`${end} INTERNAL *** DAGMAN_FINISHED ${exit} ***`]),
  ];
  const dagman = [
    stamped(start, `** ${job} (CONDOR_DAGMAN) STARTING UP`),
    stamped(start, `Dag contains ${nodes.length} total nodes`),
    ...events.flatMap((event) => dagmanMessages(event).map((message) => stamped(event.at, message))),
    ...(exit === 2 ? [stamped(end, "Received SIGUSR1")] : []),
    ...(exit === undefined ? [] : [stamped(end, `**** ${job} (condor_DAGMAN) pid 4242 EXITING WITH STATUS ${exit}`)]),
  ];
  return [
    ["jobstate.log", text(jobstate)],
    [`${dag}.dagman.out`, text(dagman)],
  ];
}

function outputOf({ at, node, attempt, schedId }: LoggedEvent): string {
  const record = (task: TaskSpec) =>
    yamlRecord({
      transformation: node.transformation ?? "step",
      site: node.site ?? "campus",
      start: at,
      schedId,
      ...task,
    });
  const { tasks, end, seconds = 10 } = attempt;
  if (end) return "";
  if (!tasks) return record(attempt);
  const failed = tasks.filter((task) => task.exitCode).length;
  const summary = `[cluster-summary stat="${failed ? "fail" : "ok"}", tasks=${tasks.length}, succeeded=${tasks.length - failed}, failed=${failed}, duration=${seconds}]`;
  return `${tasks.map(record).join("")}${summary}\n`;
}

/** The files of a submit directory, by their paths in it. */
export function workflowFiles(spec: WorkflowSpec): Record<string, string> {
  const { name = "survey", uuid = UUID, rootUuid = uuid, submitDirectory = "/home/alice/runs/run0001", nodes } = spec;
  const dag = `${name}-0.dag`;
  const stems = new Map(nodes.map((node, index) => [node, `00/${String(index >> 6).padStart(2, "0")}/${node.name}`]));
  const events = workflowEvents(spec);
  const braindump = {
    user: "alice",
    submit_hostname: "submit.example.org",
    root_wf_uuid: rootUuid,
    wf_uuid: uuid,
    dax_label: name,
    submit_dir: submitDirectory,
    planner_version: "5.0.9",
    dag,
  };
  const dagLines = nodes.flatMap((node) => [
    `JOB ${node.name} ${stems.get(node)}.sub`,
    `SCRIPT POST ${node.name} /usr/bin/pegasus-exitcode -r $RETURN ${stems.get(node)}.out`,
    `RETRY ${node.name} 1`,
    ...(node.parents ? [`PARENT ${node.parents.join(" ")} CHILD ${node.name}`] : []),
  ]);
  const files = new Map([
    ["braindump.yml", text(Object.entries(braindump).map(([key, value]) => `${key}: "${value}"`))],
    [dag, text(dagLines)],
    ...logFiles(spec, dag, events),
  ]);
  for (const [node, stem] of stems) {
    const lines = [
      "executable = /usr/bin/pegasus-kickstart",
      `output = ${submitDirectory}/${stem}.out`,
      `error = ${submitDirectory}/${stem}.err`,
      `+pegasus_wf_uuid = "${uuid}"`,
      `+pegasus_wf_xformation = "${node.transformation ?? "step"}"`,
      `+pegasus_wf_dag_job_id = "${node.name}"`,
      `+pegasus_site = "${node.site ?? "campus"}"`,
      `+pegasus_cores = ${node.cores ?? 1}`,
      `+pegasus_cluster_size = ${node.attempts?.[0]?.tasks?.length ?? 1}`,
    ];
    files.set(`${stem}.sub`, text([...lines, ...(node.submit ?? []), "queue"]));
  }
  const rotations = new Map<NodeSpec, number>();
  for (const event of events.filter(({ state }) => state === "EXECUTE")) {
    const { node, attempt } = event;
    const rotation = rotations.get(node) ?? 0;
    const suffix = attempt.end === "running" || attempt.end === "held" ? "" : `.${String(rotation).padStart(3, "0")}`;
    rotations.set(node, rotation + 1);
    files.set(`${stems.get(node)}.out${suffix}`, outputOf(event));
    files.set(`${stems.get(node)}.err${suffix}`, attempt.error ?? "");
  }
  return Object.fromEntries(files);
}

export function inFolder<Content>(folder: string, files: Record<string, Content>): Record<string, Content> {
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
}

/** A DAG with no Pegasus, whose nodes share a submit file. */
export function plainDag(name: string, cluster: number, nodes: NodeSpec[]): Record<string, string> {
  const log = workflowFiles({ name, cluster, nodes })[`${name}-0.dag.dagman.out`] ?? "";
  return { [`${name}.dag`]: text(nodes.map((node) => `JOB ${node.name} shared.sub`)), [`${name}.dag.dagman.out`]: log };
}

export const CHILD_UUID = "9e0d4b52-77c1-4e6b-a3f8-215c8d90b6e4";

/** A workflow whose sub-workflow is there twice, as a sync that follows the link `inner` delivers it. */
export function hierarchy(): Record<string, string> {
  const directory = "/home/alice/runs/run0001/00/00/./inner";
  const submit = [
    "+pegasus_job_class = 10",
    `environment = "LANG=C _CONDOR_DAGMAN_LOG=${directory}/inner-0.dag.dagman.out A=b"`,
  ];
  const nodes = [
    { name: "fetch", attempts: [{}] },
    { name: "pegasus-plan_inner", submit, attempts: [{ seconds: 500 }] },
  ];
  const child = workflowFiles({
    name: "inner",
    uuid: CHILD_UUID,
    rootUuid: UUID,
    submitDirectory: `${directory}.000`,
    cluster: 200,
    exit: 0,
    nodes: [{ name: "fetch", attempts: [{ exitCode: 1, seconds: 5, error: "no route\n" }, { seconds: 20 }] }],
  });
  return {
    ...workflowFiles({ nodes, exit: 0 }),
    ...inFolder("00/00/inner.000", child),
    ...inFolder("00/00/inner", child),
  };
}

/** Five nodes. Only the splice's DIR changes where paths start. */
export const NESTED_PARTS = {
  "run/top.dag": "JOB t t.sub\nINCLUDE inc/a.dag\n",
  "run/inc/a.dag": "JOB a a.sub\nINCLUDE inc/b.dag\n",
  "run/inc/b.dag": "JOB b b.sub\nSPLICE s lib/c.dag DIR step/\n",
  "run/step/lib/c.dag": "JOB c c.sub\nINCLUDE d.dag\n",
  "run/step/d.dag": "JOB d d.sub\n",
};
