import { compareText } from "../../../core/entity.ts";
import { JOB_STATES, type JobState } from "../../../core/job.ts";
import type { Reading } from "../../../core/system.ts";
import { NODES } from "../entities/node.ts";
import { WORKFLOWS } from "../entities/workflow.ts";

/** How many of a workflow's nodes entered and exited each state: in a tick, or between two readings. */
export interface WorkflowChanges {
  tick: number | null;
  at: number | null;
  states: Record<string, { entered: number; exited: number }>;
}

export type NodeDiff = Record<JobState, { entered: string[]; exited: string[] }>;

/** By workflow id and node name. */
function nodeStates(reading: Reading): Map<string, Map<string, JobState>> {
  const shown = [...reading.items(WORKFLOWS)].filter((workflow) => workflow.shown);
  const byKey = new Map(shown.map(({ key }) => [key, new Map<string, JobState>()]));
  for (const { workflow, name, state } of reading.items(NODES)) if (state) byKey.get(workflow)?.set(name, state);
  return new Map(shown.map(({ id, key }) => [id, byKey.get(key) ?? new Map()]));
}

/** For each workflow of `after`, by id: the nodes that entered and exited each state since `before`. */
export function diffWorkflows(before: Reading, after: Reading): Map<string, NodeDiff> {
  const earlier = nodeStates(before);
  const diff = (id: string, now: Map<string, JobState>): NodeDiff => {
    // A plain DAG's id gains its DAGMan's number when it starts.
    const then = earlier.get(id) ?? earlier.get(id.replace(/-\d+$/, "")) ?? new Map<string, JobState>();
    const onlyIn = (one: typeof now, other: typeof now, state: JobState) =>
      [...one.keys()].filter((name) => one.get(name) === state && other.get(name) !== state).sort(compareText);
    const states = JOB_STATES.map((state) => [
      state,
      { entered: onlyIn(now, then, state), exited: onlyIn(then, now, state) },
    ]);
    return Object.fromEntries(states);
  };
  return new Map([...nodeStates(after)].map(([id, now]) => [id, diff(id, now)]));
}

export function countChanges(diff: NodeDiff): WorkflowChanges {
  const counts = JOB_STATES.map((state) => [
    state,
    { entered: diff[state].entered.length, exited: diff[state].exited.length },
  ]);
  return { tick: null, at: null, states: Object.fromEntries(counts) };
}
