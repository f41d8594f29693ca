import { TICK, TICK_NUMBER, TICK_PAGE, TICK_SUMMARY, type Transition } from "../../../core/activity.ts";
import type { Basis } from "../../../core/caveat.ts";
import { JOB_STATES } from "../../../core/job.ts";
import * as p from "../../../core/params.ts";
import { type Asked, found, question, withCaveats } from "../../../core/question.ts";
import * as s from "../../../core/schema.ts";
import { inParallel } from "../../../util/concurrency.ts";
import { SYSTEM } from "../entities/support.ts";
import { OUTCOMES } from "../model/attempts.ts";
import { WORKFLOW_STATUSES } from "../model/runs.ts";
import { splitMemberId } from "../paths.ts";
import { DETAIL, NODE_DETAIL, NODE_PAGE, SUMMARY } from "./answers.ts";
import { describeWorkflow, listWorkflowNodes } from "./detail.ts";
import { findWorkflow } from "./lookup.ts";
import { findWorkflowNode } from "./nodes.ts";
import { listWorkflows } from "./workflows.ts";

const id = p.text("as the list of workflows gives it");
const NODE_FILTERS = {
  id,
  state: p.choice(JOB_STATES, "list only nodes in this state"),
  outcome: p.choice(OUTCOMES, "list only nodes with this outcome"),
};
const CHANGES = s.optional(s.orNull(TICK_SUMMARY, "Its nodes' latest Entered and Exited"));
const MOVED_NODES = s.list(s.object({ node: s.text(), at: s.numberOrNull() }));

const unknown = (id: string) => `There is no workflow ${id}`;

async function changeScope({ dataset, hosts }: Asked, id: string) {
  const { lookups, workflow } = found(await findWorkflow(dataset, hosts, id), unknown(id));
  return { system: SYSTEM, host: lookups.host, group: workflow.key };
}

/** A flaw in another workflow's folder takes nothing from this one. */
function workflowBasis({ id }: { id: string }, { dataset, hosts }: Asked): Basis {
  const beside = async () => {
    const own = await findWorkflow(dataset, hosts, id);
    return own && { host: own.lookups.host, path: own.workflow.key };
  };
  return { systems: [SYSTEM], beside };
}

export const workflowsQuestion = withCaveats(
  question({
    path: "/v1/workflows",
    summary: "Pegasus and DAGMan workflows by host and path, with their progress and their nodes by state",
    params: {
      status: p.choice(WORKFLOW_STATUSES, "only workflows with this status"),
      path: p.text("only those whose path begins so", "prefix"),
      changes: p.flag("from the service: add the nodes that last entered (+) and exited (-) each state"),
    },
    answer: s.object({ workflows: s.list(s.object({ ...SUMMARY.fields, changes: CHANGES })), next: s.next }),
    list: "workflows",
    async run({ dataset, hosts, now, activity }, { changes, ...params }) {
      const list = await listWorkflows(dataset, hosts, params, now);
      if (!changes) return list;
      const workflows = await inParallel(list.workflows, async (workflow) => {
        const { ticks } = await activity.ticks({ system: SYSTEM, host: workflow.host, group: workflow.path, limit: 1 });
        return { ...workflow, changes: ticks[0] ?? null };
      });
      return { ...list, workflows };
    },
  }),
  () => ({ systems: [SYSTEM] }),
);

export const workflowNodesQuestion = withCaveats(
  question({
    path: "/v1/workflows/{id}/nodes",
    summary: "A page of a workflow's nodes alone, which costs far less in a large one. It takes the same cursors",
    params: NODE_FILTERS,
    answer: NODE_PAGE,
    list: "nodes",
    run: async ({ dataset, hosts }, { id, ...params }) =>
      found(await listWorkflowNodes(dataset, hosts, id, params), unknown(id)),
  }),
  workflowBasis,
);

export const workflowQuestion = withCaveats(
  question({
    path: "/v1/workflows/{id}",
    summary: "One workflow: its statistics, why nodes failed or are held, and a page of nodes with their attempts",
    params: NODE_FILTERS,
    answer: DETAIL,
    list: "nodes",
    laterPages: workflowNodesQuestion,
    run: async ({ dataset, hosts }, { id, ...params }) =>
      found(await describeWorkflow(dataset, hosts, id, params), unknown(id)),
  }),
  workflowBasis,
);

export const workflowNodeQuestion = withCaveats(
  question({
    path: "/v1/workflows/{id}/nodes/{name}",
    summary: "One node, with the captured stdout and stderr of one attempt",
    params: {
      id,
      name: p.text("the node's name"),
      attempt: p.count(1, 1e9, "this attempt of the node, from 1 (default: the latest)", "number"),
    },
    answer: NODE_DETAIL,
    run: async ({ dataset, hosts }, params) =>
      found(
        await findWorkflowNode(dataset, hosts, params),
        `There is no node ${params.name} in a workflow ${params.id}`,
      ),
  }),
  workflowBasis,
);

export const workflowChangesQuestion = question({
  path: "/v1/workflows/{id}/changes",
  summary: "How many of a workflow's nodes entered and exited each state in each tick, newest first",
  params: { id },
  answer: TICK_PAGE,
  list: "ticks",
  run: async (asked, params) => asked.activity.ticks({ ...params, ...(await changeScope(asked, params.id)) }),
});

export const workflowTickQuestion = question({
  path: "/v1/workflows/{id}/changes/{tick}",
  summary: "The nodes behind one tick's numbers, with the times that their logs give",
  params: { id, tick: TICK_NUMBER, state: NODE_FILTERS.state },
  answer: s.object({
    ...TICK,
    states: s.record(s.object({ entered: MOVED_NODES, exited: MOVED_NODES })),
    next: s.next,
  }),
  list: "states",
  async run(asked, { id, tick, ...params }) {
    const stored = await asked.activity.tick(tick, { ...params, ...(await changeScope(asked, id)) });
    const detail = found(stored, `There is no change of workflow ${id} in tick ${tick}`);
    const nodes = (moved: Transition[]) => moved.map(({ id, at }) => ({ node: splitMemberId(id)[1], at }));
    const states = Object.entries(detail.states).map(
      ([name, { entered, exited }]) => [name, { entered: nodes(entered), exited: nodes(exited) }] as const,
    );
    return { ...detail, states: Object.fromEntries(states) };
  },
});
