import type { EntityType, Source } from "../../../core/entity.ts";
import { clusterOf } from "../model/events.ts";
import {
  abandonedRuns,
  type DagmanRun,
  mergeRuns,
  type RunMark,
  runsFrom,
  shiftRun,
  statusAfter,
  WORKFLOW_STATUSES,
  type WorkflowStatus,
  zoneError,
} from "../model/runs.ts";
import { baseName, type Part } from "../paths.ts";
import type { Braindump } from "./directory.ts";
import { digestOf } from "./jobstate.ts";
import { factsOfType, mergeParts, newestVersions, SYSTEM } from "./support.ts";

/** The two logs stamp one event a few seconds apart, or more when DAGMan is busy. */
export const LOG_LAG_SECONDS = 600;

/** Of workflows with one id, the `first` bears it, a `copy` is the same workflow, and a `namesake` is another. */
export type Role = "first" | "copy" | "namesake";

/** What a DAG file sets for `ALL_NODES`. */
export interface DagSettings {
  post?: true;
  retries?: number;
}

export type WorkflowFact =
  | { type: "dag"; settings: DagSettings }
  | { type: "run"; mark: RunMark }
  | { type: "size"; nodes: number }
  | { type: "submit-directory"; path: string }
  /** Another DAG runs this one as a node. */
  | { type: "parent"; key: string; node: string }
  /** Another DAG splices or includes this file, with DAGMan in that folder. Release 0.1.0 kept no folder. */
  | { type: "part"; folder?: string }
  | { type: "has-part"; part: Part }
  | { type: "directory"; braindump: Braindump | null; jobstate: { path: string; runs: DagmanRun[] } | null }
  | { type: "identity"; baseId: string; role: Role };

export interface WorkflowRow {
  /** The path of its DAG file, whether or not that was read. With no DAG to go by, the path of its `jobstate.log`. */
  key: string;
  id: string;
  name: string;
  /** False for a copy, for a part of another DAG, and for a DAG that is only spoken of. */
  shown: boolean;
  status: WorkflowStatus;
  exitCode: number | null;
  started: number | null;
  ended: number | null;
  wallSeconds: number | null;
  braindump: Braindump | null;
  submitDirectory: string | null;
  /** How many nodes DAGMan counted. */
  size: number | null;
  /** The DAG files that it splices or includes, as often as it does. */
  parts?: Part[];
  /** Why DAGMan itself gave up in the last run. */
  error?: string;
  parent: { key: string; node: string } | null;
  zoneErrorSeconds: number;
}

export interface Workflow extends WorkflowRow {
  runs: DagmanRun[];
  abandoned: Map<string, number | null>;
  settings: DagSettings;
  dagVersion: number | null;
  jobstatePath: string | null;
  logPaths: string[];
  /** The working folders of the DAGs that splice or include it. */
  readFrom: string[];
  /** Its id before namesakes are told apart. Null if there is no such workflow. */
  baseId: string | null;
  /** What the index of ids holds for it, which may be out of date. */
  indexedAs: string | null;
}

const NAMESAKE_MARK = "~";
const urlSafe = (text: string): string => text.slice(0, 100).replace(/[^\w.-]|^\./g, "_");
export const namesakeId = (baseId: string, key: string): string => `${baseId}${NAMESAKE_MARK}${digestOf(key, 8)}`;
export const baseIdOf = (id: string): string => id.split(NAMESAKE_MARK)[0] ?? id;

function nameOf(key: string): string {
  return baseName(key).replace(/\.(?:dag|log)$/, "") || "workflow";
}

/** Made of what the files say and not of where they are, so that it is the same offline and in the service. */
function idOf(key: string, braindump: Braindump | null, runs: readonly DagmanRun[]): string {
  if (braindump?.uuid) return urlSafe(braindump.uuid);
  const dagmanId = runs[0]?.id;
  return dagmanId ? `${urlSafe(nameOf(key))}-${clusterOf(dagmanId)}` : urlSafe(nameOf(key));
}

function wallSecondsOf(runs: readonly DagmanRun[]): number | null {
  const spans = runs.flatMap(({ start, end }) => (start === null || end === null ? [] : [end - start]));
  return spans.length === 0 ? null : spans.reduce((sum, span) => sum + span, 0);
}

function resolveWorkflow(key: string, sources: readonly Source<WorkflowFact>[]): Workflow {
  const holding = (type: WorkflowFact["type"]) =>
    sources.filter(({ facts }) => facts.some((fact) => fact.type === type));
  const { braindump = null, jobstate = null } = factsOfType(sources, "directory")[0] ?? {};
  const dag = newestVersions(holding("dag"));
  const dagmanLogs = holding("run");
  const dagmanRuns = dagmanLogs.reduce<DagmanRun[]>(
    (merged, log) => mergeRuns(runsFrom(factsOfType([log], "run").map(({ mark }) => mark)), merged, 0),
    [],
  );
  const zoneErrorSeconds = zoneError(jobstate?.runs ?? [], dagmanRuns);
  const shifted = dagmanRuns.map((run) => shiftRun(run, zoneErrorSeconds));
  const runs = mergeRuns(jobstate?.runs ?? [], shifted, LOG_LAG_SECONDS);
  const last = runs.at(-1);
  const status = statusAfter(last);

  const exists = last !== undefined || braindump !== null || (dag.length > 0 && holding("part").length === 0);
  const baseId = exists ? idOf(key, braindump, runs) : null;
  const identity = factsOfType(sources, "identity")[0];
  const role = identity?.baseId === baseId ? identity.role : "first";
  const parts = factsOfType(dag, "has-part").map(({ part }) => part);
  const parent = factsOfType(sources, "parent").at(-1);
  return {
    key,
    id: role === "namesake" ? namesakeId(baseId ?? "", key) : (baseId ?? ""),
    name: braindump?.label ?? nameOf(key),
    shown: exists && role !== "copy",
    status,
    exitCode: status === "running" ? null : (last?.exitCode ?? null),
    started: runs[0]?.start ?? null,
    ended: status === "running" ? null : (last?.end ?? null),
    wallSeconds: wallSecondsOf(runs),
    braindump,
    submitDirectory: braindump?.submitDirectory ?? factsOfType(sources, "submit-directory").at(-1)?.path ?? null,
    size: factsOfType(sources, "size").at(-1)?.nodes ?? null,
    ...(parts.length > 0 && { parts }),
    ...(last?.error && { error: last.error }),
    parent: parent ? { key: parent.key, node: parent.node } : null,
    zoneErrorSeconds,
    runs,
    abandoned: abandonedRuns(runs),
    settings: mergeParts(factsOfType(dag, "dag").map(({ settings }) => settings)),
    dagVersion: dag.at(-1)?.version ?? null,
    jobstatePath: jobstate?.path ?? null,
    logPaths: [...new Set([...dagmanLogs.map(({ path }) => path), ...(jobstate ? [jobstate.path] : [])])],
    readFrom: [...new Set(factsOfType(sources, "part").flatMap(({ folder }) => folder ?? []))].sort(),
    baseId,
    indexedAs: identity?.baseId ?? null,
  };
}

/** One DAG, by the path of its file. It changes a few times in a run, and never for a node's sake. */
export const WORKFLOWS: EntityType<WorkflowFact, Workflow, WorkflowRow> = {
  name: "workflow",
  system: SYSTEM,
  states: WORKFLOW_STATUSES,
  gauge: { name: "workflows", help: "Pegasus and DAGMan workflows by state." },
  changeFeed: null,
  listing: "by-id",
  aggregates: [],
  resolve: (key, sources) => [resolveWorkflow(key, sources)],
  status: ({ shown, status, ended, runs, logPaths }) => ({
    state: shown ? status : null,
    since: ended ?? runs.at(-1)?.start ?? null,
    activeFiles: status === "running" ? logPaths : [],
  }),
  row: ({ runs, abandoned, settings, dagVersion, jobstatePath, logPaths, readFrom, baseId, indexedAs, ...row }) => row,
};
