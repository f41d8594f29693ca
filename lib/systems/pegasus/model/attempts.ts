import type { JobState } from "../../../core/job.ts";
import { zeroCounts } from "../../../core/job.ts";
import { clusterOf, type NodeEvent } from "./events.ts";

/** The PRE script, the main job or the POST script. A signal is a negative code, unless Pegasus's monitor wrote it. */
export interface Step {
  start: number | null;
  done: number | null;
  exitCode: number | null;
}

export const OUTCOMES = ["succeeded", "failed"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** The part of an attempt that decided its failure. */
export const FAILURE_CAUSES = ["pre-script", "submit", "job", "post-script", "removed", "workflow-ended"] as const;
type FailureCause = (typeof FAILURE_CAUSES)[number];

export interface Attempt {
  schedId: string | null;
  /** The job that failed first, where that is another of the cluster than `schedId`. */
  failedId?: string;
  site: string | null;
  lastState: string;
  state: JobState;
  since: number;
  /** Null until it is decided. */
  outcome: Outcome | null;
  cause: FailureCause | null;
  /** The DAGMan job that logged its last event; empty if the log does not say. */
  run: string;
  submitted: number | null;
  pre: Step | null;
  main: Step | null;
  post: Step | null;
  events: NodeEvent[];
}

/** Pegasus's monitor follows each hold with a second line, `JOB_HELD_REASON`. */
export const plainState = (state: string): string => (state === "JOB_HELD_REASON" ? "JOB_HELD" : state);

function opensAttempt(event: NodeEvent, previous: NodeEvent, schedId: string | undefined): boolean {
  if (event.state === "PRE_SCRIPT_STARTED") return true;
  if (event.sequence !== undefined && previous.sequence !== undefined && event.sequence !== previous.sequence) {
    return true;
  }
  if (!["SUBMIT", "SUBMIT_FAILED", "CLUSTER_SUBMIT"].includes(event.state)) return false;
  if (["PRE_SCRIPT_SUCCESS", "CLUSTER_SUBMIT"].includes(previous.state)) return false;
  // A late submit event, or another process of the same cluster.
  return !(event.id && schedId && clusterOf(event.id) === clusterOf(schedId));
}

/** One log's events of one node, attempt by attempt. */
export function splitAttempts(events: readonly NodeEvent[]): NodeEvent[][] {
  const attempts: NodeEvent[][] = [];
  let schedId: string | undefined;
  for (const event of events) {
    const latest = attempts.at(-1);
    const previous = latest?.at(-1);
    if (latest && previous && !opensAttempt(event, previous, schedId)) {
      latest.push(event);
      schedId ??= event.id;
    } else {
      attempts.push([event]);
      schedId = event.id;
    }
  }
  return attempts;
}

const STATE_AFTER = new Map<string, JobState>([
  ["PRE_SCRIPT_STARTED", "Wait"],
  ["PRE_SCRIPT_SUCCESS", "Wait"],
  ["PRE_SCRIPT_FAILURE", "Completed"],
  ["PRESKIP", "Completed"],
  ["CLUSTER_REMOVE", "Completed"],
  ["SUBMIT_FAILED", "Completed"],
  ["EXECUTE", "Running"],
  ["JOB_EVICTED", "Idle"],
  ["JOB_RELEASED", "Idle"],
  ["SHADOW_EXCEPTION", "Idle"],
  ["JOB_RECONNECT_FAILED", "Idle"],
  ["JOB_HELD", "Held"],
  ["JOB_TERMINATED", "Completed"],
  ["JOB_ABORTED", "Removed"],
  ["JOB_SUCCESS", "Completed"],
  ["JOB_FAILURE", "Completed"],
  ["POST_SCRIPT_STARTED", "Completed"],
  ["POST_SCRIPT_TERMINATED", "Completed"],
  ["POST_SCRIPT_SUCCESS", "Completed"],
  ["POST_SCRIPT_FAILURE", "Completed"],
]);

function stateAfter(state: JobState, event: string): JobState {
  if (state === "Removed") return state;
  if (event === "SUBMIT") return state === "Wait" ? "Idle" : state;
  return STATE_AFTER.get(event) ?? state;
}

/** The jobs of a node whose submit file queues several, so that the first to end does not end the node. */
class Processes {
  private readonly states = new Map<string, JobState>();
  private readonly counts = zeroCounts();
  /** HTCondor is still making the cluster's jobs (late materialization). */
  private moreToCome = false;
  private isDecided = false;

  apply({ id, state: written }: NodeEvent): void {
    const state = plainState(written);
    if (state.startsWith("CLUSTER_")) this.moreToCome = state === "CLUSTER_SUBMIT";
    // A verdict with no id is that of the whole cluster, and a failure makes DAGMan remove the other jobs.
    this.isDecided ||= /^(POST_|JOB_FAILURE|JOB_ABORTED)/.test(state) || (state === "JOB_SUCCESS" && !id);
    const before = this.states.get(id ?? "");
    if (!id || (!before && state !== "SUBMIT")) return;
    const after = stateAfter(before ?? "Wait", state);
    this.states.set(id, after);
    if (before) this.counts[before]--;
    this.counts[after]++;
  }

  /** Null once the node's jobs are over, and for a single job. */
  get unfinishedState(): JobState | null {
    if (this.isDecided || (this.states.size < 2 && !this.moreToCome)) return null;
    return (
      (["Held", "Running", "Idle"] as const).find((state) => this.counts[state] > 0) ??
      (this.moreToCome ? "Idle" : null)
    );
  }
}

function applyToSteps(attempt: Attempt, { at, state, code }: NodeEvent): void {
  const step = (name: "pre" | "main" | "post"): Step => {
    attempt[name] ??= { start: null, done: null, exitCode: null };
    return attempt[name];
  };
  const exitCode = state.endsWith("_SUCCESS") ? 0 : (code ?? null);
  switch (state) {
    case "PRE_SCRIPT_STARTED":
      step("pre").start = at;
      break;
    case "PRE_SCRIPT_SUCCESS":
    case "PRE_SCRIPT_FAILURE":
      Object.assign(step("pre"), { done: at, exitCode });
      break;
    case "SUBMIT":
      attempt.submitted ??= at;
      break;
    case "EXECUTE":
      step("main").start = at;
      break;
    case "JOB_TERMINATED":
    case "JOB_ABORTED":
      step("main").done = at;
      break;
    case "JOB_SUCCESS":
    case "JOB_FAILURE":
      // One failed process fails its whole cluster.
      step("main").exitCode ||= exitCode;
      break;
    case "POST_SCRIPT_STARTED":
      step("post").start = at;
      break;
    case "POST_SCRIPT_TERMINATED":
      step("post").done = at;
      break;
    case "POST_SCRIPT_SUCCESS":
    case "POST_SCRIPT_FAILURE":
      step("post").exitCode = exitCode;
      step("post").done ??= at;
      break;
  }
}

/** What went wrong before any POST script had its say. */
function earlyFailure(seen: ReadonlySet<string>): FailureCause | null {
  if (seen.has("PRE_SCRIPT_FAILURE")) return "pre-script";
  if (seen.has("SUBMIT_FAILED")) return "submit";
  const first = [...seen].find((state) => state === "JOB_ABORTED" || state === "JOB_FAILURE");
  return first ? (first === "JOB_ABORTED" ? "removed" : "job") : null;
}

function judge(seen: ReadonlySet<string>, postRan: boolean, hasPost: boolean): Pick<Attempt, "outcome" | "cause"> {
  const cause = earlyFailure(seen);
  if (seen.has("POST_SCRIPT_FAILURE")) return { outcome: "failed", cause: cause ?? "post-script" };
  if (seen.has("POST_SCRIPT_SUCCESS") || seen.has("PRESKIP")) return { outcome: "succeeded", cause: null };
  // A job that exits always reaches its POST script. The other failures may not.
  if (postRan || (hasPost && (cause === null || cause === "job"))) return { outcome: null, cause: null };
  if (cause) return { outcome: "failed", cause };
  return { outcome: seen.has("JOB_SUCCESS") ? "succeeded" : null, cause: null };
}

/** `events` is not empty. `hasPost` keeps the outcome open until the POST script's verdict. */
export function foldAttempt(events: NodeEvent[], hasPost: boolean): Attempt {
  const attempt: Attempt = {
    schedId: null,
    site: null,
    lastState: "",
    state: "Wait",
    since: events[0]?.at ?? 0,
    outcome: null,
    cause: null,
    run: events.at(-1)?.run ?? "",
    submitted: null,
    pre: null,
    main: null,
    post: null,
    events,
  };
  const seen = new Set<string>();
  const processes = new Processes();
  for (const event of events) {
    attempt.lastState = plainState(event.state);
    attempt.schedId ??= event.id ?? null;
    attempt.site ??= event.site ?? null;
    if (event.state === "JOB_FAILURE" && !seen.has(event.state) && event.id && event.id !== attempt.schedId)
      attempt.failedId = event.id;
    seen.add(attempt.lastState);
    applyToSteps(attempt, event);
    processes.apply(event);
    const isSiblingRemoved = attempt.lastState === "JOB_ABORTED" && earlyFailure(seen) === "job";
    const state =
      processes.unfinishedState ?? (isSiblingRemoved ? "Completed" : stateAfter(attempt.state, attempt.lastState));
    if (state !== attempt.state) [attempt.state, attempt.since] = [state, event.at];
  }
  if (processes.unfinishedState)
    return { ...attempt, main: attempt.main && { ...attempt.main, done: null, exitCode: null } };
  return { ...attempt, ...judge(seen, attempt.post !== null, hasPost) };
}
