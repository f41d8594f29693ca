import type { Dataset } from "../../../core/dataset.ts";
import { type Paging, pageOfList } from "../../../core/paging.ts";
import { QUEUE_COUNTS } from "../model/aggregates.ts";
import { NODES_ID, type NodeTotals, nodeTotals, type PbsNode, pbsNodes } from "../model/nodes.ts";

export interface ListedNode extends PbsNode {
  host: string;
}

interface HostNodes extends NodeTotals {
  host: string;
  /** The time of its newest `pbsnodes` snapshot. */
  at: number;
}

/** One PBS queue's unfinished jobs, from accounting and `qstat` together. */
export interface QueueNow {
  host: string;
  queue: string | null;
  idle: number;
  held: number;
  running: number;
  idleCores: number;
  runningCores: number;
}

/** Only `nodes` is filtered and paged. */
export interface Nodes extends NodeTotals {
  hosts: HostNodes[];
  queues: QueueNow[];
  nodes: ListedNode[];
  next: string | null;
}

export interface NodeFilters {
  /** `down` is every node that is not up: offline ones too. */
  state?: "up" | "down";
}

async function queuesOf(dataset: Dataset, host: string): Promise<QueueNow[]> {
  const queues = new Map<string, QueueNow>();
  for (const { queue: name, state, sums } of await dataset.totals(QUEUE_COUNTS, {
    hosts: [host],
    by: ["queue", "state"],
  })) {
    const { jobs, cores } = sums;
    const none = { idle: 0, held: 0, running: 0, idleCores: 0, runningCores: 0 };
    const queue = queues.get(name) ?? { host, queue: name || null, ...none };
    queues.set(name, queue);
    if (state === "Running") [queue.running, queue.runningCores] = [jobs, cores];
    else if (state === "Held") queue.held = jobs;
    else [queue.idle, queue.idleCores] = [jobs, cores];
  }
  return [...queues.values()];
}

/** PBS nodes and slots as each host's newest snapshot has them, and the queues that wait for them. */
export async function listNodes(
  dataset: Dataset,
  hosts: readonly string[],
  query: NodeFilters & Paging = {},
): Promise<Nodes> {
  const clusters = await Promise.all(
    hosts.map(async (host) => {
      const [[snapshot], queues] = await Promise.all([
        dataset.items(pbsNodes, host, NODES_ID),
        queuesOf(dataset, host),
      ]);
      return { host, snapshot, queues };
    }),
  );
  const nodes = clusters.flatMap(({ host, snapshot }) => snapshot?.nodes.map((node) => ({ host, ...node })) ?? []);
  const { state } = query;
  const { entries, next } = pageOfList(state ? nodes.filter(({ up }) => up === (state === "up")) : nodes, query);
  return {
    ...nodeTotals(nodes),
    hosts: clusters.flatMap(({ host, snapshot }) =>
      snapshot ? { host, at: snapshot.at, ...nodeTotals(snapshot.nodes) } : [],
    ),
    queues: clusters.flatMap(({ queues }) => queues),
    nodes: entries,
    next,
  };
}
