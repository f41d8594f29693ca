import { namesOf } from "../../lib/core/schema.ts";
import {
  LISTED_NODE,
  type ListedNode,
  type Nodes,
  nodesQuestion,
  type QueueNow,
} from "../../lib/systems/pbs/questions/nodes.ts";
import { csvText } from "../../lib/util/csv.ts";
import { plural, printable } from "../../lib/util/printable.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { timeCell } from "../output/cells.ts";
import { warn } from "../output/messages.ts";
import { type Column, tableText } from "../output/table.ts";
import type { View } from "../output/views.ts";
import { queryCommand } from "../query.ts";

const NODE_COLUMNS: readonly Column<ListedNode>[] = [
  { title: "NODE", cell: (node) => node.name },
  { title: "STATE", cell: (node) => node.state },
  { title: "SLOTS", cell: (node) => node.slots },
  { title: "USED", cell: (node) => node.slotsUsed },
  { title: "FREE", cell: (node) => node.slotsFree },
  { title: "COMMENT", cell: (node) => node.comment, optional: true },
];

const QUEUE_COLUMNS: readonly Column<QueueNow>[] = [
  { title: "QUEUE", cell: (queue) => queue.queue },
  { title: "IDLE", cell: (queue) => queue.idle },
  { title: "HELD", cell: (queue) => queue.held },
  { title: "RUNNING", cell: (queue) => queue.running },
  { title: "IDLE CORES", cell: (queue) => queue.idleCores },
  { title: "RUNNING CORES", cell: (queue) => queue.runningCores },
];

function view(zone: Zone, showsHosts: boolean): View<Omit<Nodes, "next">> {
  const host: Column<{ host: string }>[] = showsHosts ? [{ title: "HOST", cell: (row) => row.host }] : [];
  return {
    *table({ nodes, queues, hosts }) {
      if (nodes.length > 0) yield* [...tableText([...host, ...NODE_COLUMNS], nodes), "\n"];
      if (queues.length > 0) yield* [...tableText([...host, ...QUEUE_COLUMNS], queues), "\n"];
      for (const { host, at, nodeCount, nodesDown, slotsUp, slotsFree } of hosts) {
        const when = `${showsHosts ? `${printable(host)} at` : "At"} ${timeCell(at, zone)}`;
        yield `${when}: ${plural(nodeCount, "node")}, ${nodesDown} down; ${plural(slotsUp, "slot")} up, ${slotsFree} free\n`;
      }
    },
    csv: ({ nodes }) => csvText(namesOf(LISTED_NODE), nodes),
  };
}

export const define = queryCommand({
  description: "Show PBS nodes and slots from the newest output of `pbsnodes -a`, and the jobs in each queue now.",
  asks: [nodesQuestion],
  limit: "nodes",
  examples: [
    ["nodes pbsnodes.txt qstat.txt", "slots and queues, from saved output"],
    ["nodes --state down", "what is down or offline, and why, from the service"],
  ],

  async run(query) {
    const { hosts } = await query.print(nodesQuestion, view(query.zone, query.showsHosts));
    if (hosts.length === 0) warn("no output of `pbsnodes -a` has been read, so no nodes are known");
  },
});
