import type { Dataset } from "../../../core/dataset.ts";
import { compareText, type EntityType, naturalKey, type Source } from "../../../core/entity.ts";
import * as s from "../../../core/schema.ts";

export const NODE = s.object({
  name: s.text(),
  state: s.text("As pbsnodes prints it, such as `down,offline`"),
  up: s.boolean(),
  slots: s.int(),
  slotsUsed: s.int(),
  slotsFree: s.int("0 on a node that is not up, or that a job or reservation has to itself"),
  comment: s.textOrNull("What an administrator noted, such as why it is offline"),
});
export type PbsNode = s.Infer<typeof NODE>;

export interface NodeSnapshot {
  at: number;
  /** Of all nodes. Facts stored in format 1 lack it. */
  gpus?: number;
  nodes: PbsNode[];
}

export interface NodesFact extends NodeSnapshot {
  complete: boolean;
}

export const NODE_TOTALS = {
  nodeCount: s.int(),
  nodesUp: s.int(),
  nodesDown: s.int("Every node that is not up: offline ones too"),
  slots: s.int(),
  slotsUp: s.int("On nodes that are up, like slotsUsed and slotsFree"),
  slotsUsed: s.int(),
  slotsFree: s.int(),
};
type NodeTotals = s.ObjectOf<typeof NODE_TOTALS>;

/** A host's nodes are all in one entity. */
export const NODES_ID = "nodes";

export function nodeTotals(nodes: readonly PbsNode[]): NodeTotals {
  const up = nodes.filter((node) => node.up);
  const sum = (some: readonly PbsNode[], field: "slots" | "slotsUsed" | "slotsFree") =>
    some.reduce((total, node) => total + node[field], 0);
  return {
    nodeCount: nodes.length,
    nodesUp: up.length,
    nodesDown: nodes.length - up.length,
    slots: sum(nodes, "slots"),
    slotsUp: sum(up, "slots"),
    slotsUsed: sum(up, "slotsUsed"),
    slotsFree: sum(up, "slotsFree"),
  };
}

/** The newest complete snapshot, then the newest of all if that one is cut short. */
function current(sources: readonly Source<NodesFact>[]): NodesFact[] {
  const facts = sources.flatMap((source) => source.facts).sort((a, b) => a.at - b.at);
  const complete = facts.findLast((fact) => fact.complete);
  const newest = facts.at(-1);
  return [complete, newest?.at === complete?.at ? undefined : newest].filter((fact) => fact !== undefined);
}

function resolve(sources: readonly Source<NodesFact>[]): NodeSnapshot {
  const facts = current(sources);
  const nodes = new Map<string, PbsNode>();
  for (const fact of facts) {
    for (const node of fact.nodes) {
      const mayBeCut = !fact.complete && node === fact.nodes.at(-1);
      if (!(mayBeCut && nodes.has(naturalKey(node.name)))) nodes.set(naturalKey(node.name), node);
    }
  }
  const sorted = [...nodes].sort(([a], [b]) => compareText(a, b));
  return { at: facts.at(-1)?.at ?? 0, gpus: facts[0]?.gpus, nodes: sorted.map(([, node]) => node) };
}

export const pbsNodes: EntityType<NodesFact, NodeSnapshot, { at: number }> = {
  name: "pbs-nodes",
  system: "pbs",
  states: [],
  changeFeed: null,
  listing: "by-id",
  aggregates: [],
  resolve: (_id, sources) => [resolve(sources)],
  status: () => ({ state: null, since: null, activeFiles: [] }),
  row: ({ at }) => ({ at }),
  compact(sources) {
    const kept = current(sources);
    return sources
      .map((source) => ({ ...source, facts: source.facts.filter((fact) => kept.includes(fact)) }))
      .filter(({ facts }) => facts.length > 0);
  },
};

/** Nodes that are down count too: they are part of what could have been used. */
export async function seenCapacity(
  dataset: Dataset,
  host: string,
): Promise<{ cores: number; gpus: number | null } | null> {
  const [snapshot] = await dataset.items(pbsNodes, host, NODES_ID);
  const cores = nodeTotals(snapshot?.nodes ?? []).slots;
  return cores > 0 ? { cores, gpus: snapshot?.gpus ?? null } : null;
}
