import * as z from "zod";
import { listNodes } from "../../../systems/pbs/questions/nodes.ts";
import { next, paging } from "../parameters.ts";
import { route } from "../route.ts";

const totals = {
  nodeCount: z.int(),
  nodesUp: z.int(),
  nodesDown: z.int().describe("Every node that is not up: offline ones too"),
  slots: z.int(),
  slotsUp: z.int().describe("On nodes that are up, like slotsUsed and slotsFree"),
  slotsUsed: z.int(),
  slotsFree: z.int(),
};

const node = z.object({
  host: z.string(),
  name: z.string(),
  state: z.string().describe("As pbsnodes prints it, such as `down,offline`"),
  up: z.boolean(),
  slots: z.int(),
  slotsUsed: z.int(),
  slotsFree: z.int().describe("0 on a node that is not up, or that a job or reservation has to itself"),
  comment: z.string().nullable(),
});

const queue = z.object({
  host: z.string(),
  queue: z.string().nullable(),
  idle: z.int(),
  held: z.int(),
  running: z.int(),
  idleCores: z.int(),
  runningCores: z.int(),
});

export const nodeRoutes = [
  route({
    path: "/v1/nodes",
    summary: "PBS nodes and slots from each host's newest pbsnodes snapshot, and the jobs in each queue now",
    query: { state: z.enum(["up", "down"]).optional().describe("Filters `nodes` alone"), ...paging },
    response: z.object({
      ...totals,
      hosts: z.array(z.object({ host: z.string(), at: z.int().describe("The snapshot's time"), ...totals })),
      queues: z.array(queue).describe("From accounting and qstat together"),
      nodes: z.array(node).describe("By host and name. The other fields cover all pages"),
      next,
    }),
    handle: async ({ dataset, hosts, query }) => listNodes(dataset, await hosts(), query),
  }),
];
