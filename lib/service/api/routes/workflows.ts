import * as z from "zod";
import { SYSTEM } from "../../../systems/pegasus/entities/support.ts";
import { splitMemberId } from "../../../systems/pegasus/paths.ts";
import { describeWorkflow, listWorkflowNodes } from "../../../systems/pegasus/questions/detail.ts";
import { findWorkflow } from "../../../systems/pegasus/questions/lookup.ts";
import { findWorkflowNode } from "../../../systems/pegasus/questions/nodes.ts";
import { listWorkflows } from "../../../systems/pegasus/questions/workflows.ts";
import { inParallel } from "../../../util/concurrency.ts";
import { listChanges, type Transition, tickDetail } from "../../aggregate/changes.ts";
import { next, paging, text, wholeNumber } from "../parameters.ts";
import { HttpError } from "../problem.ts";
import { type RouteRequest, route } from "../route.ts";
import { changeCounts, detail, nodeDetail, nodePage, outcome, state, status, summary } from "./workflow-schemas.ts";

const nodeFilters = { state: state.optional(), outcome: outcome.optional(), ...paging };
const tick = { tick: z.int(), at: z.int().describe("When the tick began") };
const movers = z.array(z.object({ node: z.string(), at: z.number().nullable() }));

function known<Answer>(answer: Answer | null, what: string): Answer {
  if (answer === null) throw new HttpError(404, `There is no ${what}`);
  return answer;
}

async function changeScope({ dataset, hosts, params: { id } }: RouteRequest<unknown, { id: string }>) {
  const { lookups, workflow } = known(await findWorkflow(dataset, await hosts(), id), `workflow ${id}`);
  return { system: SYSTEM, host: lookups.host, group: workflow.key };
}

export const workflowRoutes = [
  route({
    path: "/v1/workflows",
    summary: "Pegasus and DAGMan workflows by host and path, with their progress and their nodes by state",
    query: {
      status: status.optional().describe("May leave a page empty with `next` set"),
      path: text.optional().describe("The start of its path"),
      changes: z
        .stringbool({ truthy: ["true"], falsy: ["false"] })
        .optional()
        .describe("`true` adds `changes` to each"),
      ...paging,
    },
    response: z.object({
      workflows: z.array(
        summary.extend({
          changes: z
            .object({ ...tick, states: changeCounts })
            .nullable()
            .optional()
            .describe("Its nodes' latest Entered and Exited"),
        }),
      ),
      next,
    }),
    async handle({ services, dataset, hosts, covers, query: { changes, ...query } }) {
      const list = await listWorkflows(dataset, await hosts(), query);
      if (!changes) return list;
      const workflows = await inParallel(list.workflows, async (workflow) => {
        const scope = { system: SYSTEM, host: workflow.host, group: workflow.path };
        return { ...workflow, changes: (await listChanges(services, { ...scope, limit: 1 }, covers)).ticks[0] ?? null };
      });
      return { ...list, workflows };
    },
  }),
  route({
    path: "/v1/workflows/{id}",
    summary: "One workflow: its statistics, why nodes failed or are held, and a page of nodes with their attempts",
    params: { id: text },
    query: nodeFilters,
    response: detail,
    handle: async ({ dataset, hosts, params: { id }, query }) =>
      known(await describeWorkflow(dataset, await hosts(), id, query), `workflow ${id}`),
  }),
  route({
    path: "/v1/workflows/{id}/nodes",
    summary: "A page of a workflow's nodes alone, which costs far less in a large one. It takes the same cursors",
    params: { id: text },
    query: nodeFilters,
    response: nodePage,
    handle: async ({ dataset, hosts, params: { id }, query }) =>
      known(await listWorkflowNodes(dataset, await hosts(), id, query), `workflow ${id}`),
  }),
  route({
    path: "/v1/workflows/{id}/nodes/{name}",
    summary: "One node, with the captured stdout and stderr of one attempt",
    params: { id: text, name: text },
    query: { attempt: wholeNumber(1, 1e9).optional().describe("From 1; the latest by default") },
    response: nodeDetail,
    handle: async ({ dataset, hosts, params: { id, name }, query: { attempt } }) =>
      known(await findWorkflowNode(dataset, await hosts(), { id, name, attempt }), `node ${name} in a workflow ${id}`),
  }),
  route({
    path: "/v1/workflows/{id}/changes",
    summary: "How many of a workflow's nodes entered and exited each state in each tick, newest first",
    params: { id: text },
    query: paging,
    response: z.object({ ticks: z.array(z.object({ ...tick, states: changeCounts })), next }),
    handle: async (request) =>
      listChanges(request.services, { ...request.query, ...(await changeScope(request)) }, request.covers),
  }),
  route({
    path: "/v1/workflows/{id}/changes/{tick}",
    summary: "The nodes behind one tick's numbers, with the times that their logs give",
    params: { id: text, tick: wholeNumber(1, 1e11) },
    query: { state: state.optional(), ...paging },
    response: z.object({ ...tick, states: z.record(z.string(), z.object({ entered: movers, exited: movers })), next }),
    async handle(request) {
      const { services, params, query, covers } = request;
      const stored = await tickDetail(services, params.tick, { ...query, ...(await changeScope(request)) }, covers);
      const found = known(stored, `change of workflow ${params.id} in tick ${params.tick}`);
      const nodes = (moved: Transition[]) => moved.map(({ id, at }) => ({ node: splitMemberId(id)[1], at }));
      const states = Object.entries(found.states).map(
        ([name, { entered, exited }]) => [name, { entered: nodes(entered), exited: nodes(exited) }] as const,
      );
      return { ...found, states: Object.fromEntries(states) };
    },
  }),
];
