import type { Command } from "commander";
import {
  type ListedNode,
  listNodes,
  type NodeFilters,
  type Nodes,
  type QueueNow,
} from "../../lib/systems/pbs/questions/nodes.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { askWhole } from "../ask-whole.ts";
import { choiceOption, type QueryOptions, withExamples, withLimit, withQueryOptions, zoneOf } from "../options.ts";
import { timeCell } from "../output/cells.ts";
import { csvText } from "../output/csv.ts";
import { warn } from "../output/messages.ts";
import { type Column, tableText } from "../output/table.ts";
import { plural, printable } from "../output/text.ts";
import { printAnswer, type View } from "../output/views.ts";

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
    csv: ({ nodes }) => csvText(["host", "name", "state", "up", "slots", "slotsUsed", "slotsFree", "comment"], nodes),
  };
}

async function nodes(paths: string[], options: QueryOptions & NodeFilters): Promise<void> {
  const parameters = { state: options.state };
  const answer = await askWhole(paths, options, {
    name: "nodes",
    route: "/v1/nodes",
    parameters,
    offline: ({ dataset, host }, paging) => listNodes(dataset, [host], { ...parameters, ...paging }),
  });
  printAnswer(options.format, answer, view(zoneOf(options), paths.length === 0 && !options.host));
  if (answer.hosts.length === 0) warn("no output of `pbsnodes -a` has been read, so no nodes are known");
}

export function define(command: Command): void {
  withQueryOptions(command)
    .description("Show PBS nodes and slots from the newest output of `pbsnodes -a`, and the jobs in each queue now.")
    .addOption(choiceOption("--state <state>", "list only the nodes that are up, or only the others", ["up", "down"]))
    .action(nodes);
  withExamples(withLimit(command, "nodes"), [
    ["nodes pbsnodes.txt qstat.txt", "slots and queues, from saved output"],
    ["nodes --state down", "what is down or offline, and why, from the service"],
  ]);
}
