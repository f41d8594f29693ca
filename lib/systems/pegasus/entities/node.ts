import type { EntityType, Source } from "../../../core/entity.ts";
import { JOB_STATES, type JobState } from "../../../core/job.ts";
import type { Aggregate, Sums } from "../../../core/totals.ts";
import { type Attempt, foldAttempt, type Outcome, splitAttempts } from "../model/attempts.ts";
import { type DagmanLine, type NodeEvent, withoutRepeats } from "../model/events.ts";
import { addFailedAttempt, FAILED_ATTEMPTS } from "../model/failed-attempts.ts";
import { mergeAttempts, mergeVersions } from "../model/merge.ts";
import { stepSeconds } from "../model/times.ts";
import { splitMemberId } from "../paths.ts";
import { factsOfType, mergeParts, newestVersions, SYSTEM } from "./support.ts";
import { LOG_LAG_SECONDS } from "./workflow.ts";

/** By the key of the workflow. */
export const NODE_COUNTS = {
  name: "workflow-nodes",
  dimensions: ["workflow"],
  measures: [...JOB_STATES, "succeeded", "failed", "retries", "skipped"],
  periods: ["all"],
  shards: 16,
} as const satisfies Aggregate;

/** What the DAG file says of a node. Paths are as it wrote them. */
export interface Declaration {
  submitFile?: string;
  subDag?: string;
  directory?: string;
  post?: true;
  retries?: number;
  service?: true;
  /** The exit code of its PRE script that means "done: skip the rest". */
  preSkip?: number;
  /** It counts as done without being run. */
  done?: true;
  /** Only those that could be part of a file name. */
  variables?: [name: string, value: string][];
}

/** What a node needs to know of its workflow. Fields are absent where they would change nothing, as is usual. */
export interface NodeContext {
  hidden?: true;
  post?: true;
  zoneErrorSeconds?: number;
  /** The DAGMan jobs that gave up while the node had an attempt going, and when. */
  abandoned?: [run: string, at: number | null][];
  /** The digest of its lines in `jobstate.log`. */
  jobstate?: string;
}

export type NodeFact =
  | { type: "declared"; declaration: Declaration }
  | { type: "rescued" }
  /** It runs beside the DAG, is no part of its work, and is removed unlogged at its end. */
  | { type: "service" }
  | { type: "dagman"; line: DagmanLine }
  | { type: "joined"; context: NodeContext; jobstate: NodeEvent[][] };

interface NodeBase {
  name: string;
  /** Null if it is not to be shown or counted. */
  state: JobState | null;
  since: number | null;
  outcome: Outcome | null;
  declaration: Declaration;
  /** The version of the DAG file that last declared it, if nothing else speaks of it. */
  onlyInDagVersion: number | null;
  /** The DAGMan jobs in which an attempt of it was left unfinished. */
  openRuns: string[];
  context: NodeContext;
  /** Only the join speaks of it. */
  onlyJoined: boolean;
}

export interface WorkflowNode extends NodeBase {
  workflow: string;
  attempts: Attempt[];
}

export type BriefAttempt = Omit<Attempt, "events">;

export interface NodeRow extends NodeBase {
  /** Null if there are too many for a row. */
  attempts: BriefAttempt[] | null;
}

const ATTEMPTS_IN_ROW = 20;

function mergeDeclarations(parts: readonly Declaration[]): Declaration {
  const variables = parts.flatMap((part) => part.variables ?? []);
  return { ...mergeParts(parts), ...(variables.length > 0 && { variables }) };
}

function dagmanAttempts(sources: readonly Source<NodeFact>[], shiftSeconds: number): NodeEvent[][] {
  const versions = sources.map((source) => {
    const events = withoutRepeats(factsOfType([source], "dagman").map(({ line }) => line));
    return splitAttempts(shiftSeconds ? events.map((event) => ({ ...event, at: event.at + shiftSeconds })) : events);
  });
  return mergeVersions(versions);
}

/** Pegasus's monitor logs the PRE script's exit code, and not that DAGMan took it as the sign to skip the node. */
function withPreSkip(events: NodeEvent[], { preSkip }: Declaration): NodeEvent[] {
  const last = events.at(-1);
  const skips = last?.state === "PRE_SCRIPT_FAILURE" && preSkip !== undefined && last.code === preSkip;
  return skips ? [...events, { ...last, state: "PRESKIP" }] : events;
}

function resolveNode(id: string, sources: readonly Source<NodeFact>[]): WorkflowNode {
  const [workflow, name] = splitMemberId(id);
  const { context = {}, jobstate = [] } = factsOfType(sources, "joined")[0] ?? {};
  const dag = newestVersions(sources.filter(({ facts }) => facts.some(({ type }) => type === "declared")));
  const declaration = mergeDeclarations(factsOfType(dag, "declared").map((fact) => fact.declaration));

  const events = mergeAttempts(jobstate, dagmanAttempts(sources, context.zoneErrorSeconds ?? 0), LOG_LAG_SECONDS);
  const hasPost =
    Boolean(declaration.post ?? context.post) || events.flat().some(({ state }) => state.startsWith("POST"));
  const logged = events.map((attempt) => foldAttempt(withPreSkip(attempt, declaration), hasPost));
  const abandoned = new Map(context.abandoned);
  // An old log may give no verdict, so an attempt that ended, or that its run went on from, is not left unfinished.
  const isOpen = ({ outcome, state, run }: Attempt, index: number) =>
    outcome === null && (state !== "Completed" || hasPost) && logged[index + 1]?.run !== run;
  const attempts = logged.map((attempt, index): Attempt => {
    if (!isOpen(attempt, index) || !abandoned.has(attempt.run)) return attempt;
    const since = attempt.state === "Removed" ? attempt.since : (abandoned.get(attempt.run) ?? attempt.since);
    return { ...attempt, state: "Removed", since, outcome: "failed", cause: "workflow-ended" };
  });

  const latest = attempts.at(-1);
  const done = declaration.done || factsOfType(sources, "rescued").length > 0;
  // A `RETRY` or `VARS` line for a name that no `JOB` line has makes no node.
  const exists = latest !== undefined || declaration.submitFile !== undefined || declaration.subDag !== undefined;
  const isService = declaration.service || factsOfType(sources, "service").length > 0;
  return {
    workflow,
    name,
    state: exists && !context.hidden && !isService ? (latest?.state ?? (done ? "Completed" : "Wait")) : null,
    since: latest?.since ?? null,
    outcome: latest ? latest.outcome : done ? "succeeded" : null,
    declaration,
    onlyInDagVersion: latest ? null : (dag.at(-1)?.version ?? null),
    openRuns: [...new Set(logged.filter(isOpen).map(({ run }) => run))],
    context,
    onlyJoined: sources.every(({ facts }) => facts[0]?.type === "joined"),
    attempts,
  };
}

/** As far as the DAG file and the node's name tell. */
function runsWorkflow({ name, declaration }: Pick<NodeBase, "name" | "declaration">): boolean {
  return declaration.subDag !== undefined || /^(?:pegasus-plan|subdax)_/.test(name);
}

export function sumsOfNode(node: Pick<NodeBase, "state" | "outcome"> & { attempts: readonly BriefAttempt[] }): Sums {
  const { state, outcome, attempts } = node;
  if (state === null) return {};
  const wasSkipped = attempts.at(-1)?.lastState === "PRESKIP";
  return {
    [state]: 1,
    retries: Math.max(0, attempts.length - 1),
    ...(outcome && { [outcome]: 1 }),
    ...(wasSkipped && { skipped: 1 }),
  };
}

/** One node of one DAG, by the workflow's key and the node's name. */
export const NODES: EntityType<NodeFact, WorkflowNode, NodeRow> = {
  name: "workflow-node",
  system: SYSTEM,
  states: JOB_STATES,
  changeFeed: "workflow-nodes",
  listing: "by-id",
  aggregates: [NODE_COUNTS, FAILED_ATTEMPTS],
  resolve: (id, sources) => [resolveNode(id, sources)],
  status: ({ state, since, workflow }) => ({ state, since, activeFiles: [], group: workflow }),
  row: ({ workflow: _workflow, attempts, ...row }) => ({
    ...row,
    attempts: attempts.length > ATTEMPTS_IN_ROW ? null : attempts.map(({ events: _events, ...brief }) => brief),
  }),
  addTotals(node, add, wants) {
    if (wants(NODE_COUNTS)) add(NODE_COUNTS, 0, node, sumsOfNode(node));
    // A sub-workflow's time is that of its own nodes.
    if (!wants(FAILED_ATTEMPTS) || node.state === null || runsWorkflow(node)) return;
    for (const { outcome, since, main } of node.attempts) {
      if (outcome === "failed") addFailedAttempt(add, node.workflow, node.name, since, stepSeconds(main));
    }
  },
};
