import type { Dataset } from "../../../core/dataset.ts";
import { type Paging, pageOfList } from "../../../core/paging.ts";
import * as p from "../../../core/params.ts";
import { question, withCaveats } from "../../../core/question.ts";
import * as s from "../../../core/schema.ts";
import { QUEUE_COUNTS } from "../model/aggregates.ts";
import { NODE, NODE_TOTALS, NODES_ID, nodeTotals, pbsNodes } from "../model/nodes.ts";

const QUEUE = s.object({
  host: s.text(),
  queue: s.textOrNull(),
  idle: s.int(),
  held: s.int(),
  running: s.int(),
  idleCores: s.int(),
  runningCores: s.int(),
});
export type QueueNow = s.Infer<typeof QUEUE>;

export const LISTED_NODE = s.object({ host: s.text(), ...NODE.fields });
export type ListedNode = s.Infer<typeof LISTED_NODE>;

const NODES = s.object({
  ...NODE_TOTALS,
  hosts: s.list(s.object({ host: s.text(), at: s.int("The snapshot's time"), ...NODE_TOTALS })),
  queues: s.list(QUEUE, "From accounting and qstat together"),
  nodes: s.list(LISTED_NODE, "By host and name. The other fields cover all pages"),
  next: s.next,
});
export type Nodes = s.Infer<typeof NODES>;

const FILTERS = { state: p.choice(["up", "down"], "list only the nodes that are up, or only the others") };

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
  query: p.ValuesOf<typeof FILTERS> & Paging = {},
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

export const nodesQuestion = withCaveats(
  question({
    path: "/v1/nodes",
    summary: "PBS nodes and slots from each host's newest pbsnodes snapshot, and the jobs in each queue now",
    params: FILTERS,
    answer: NODES,
    list: "nodes",
    run: ({ dataset, hosts }, params) => listNodes(dataset, hosts, params),
  }),
  () => ({ systems: ["pbs"], waitingAt: Infinity }),
);
