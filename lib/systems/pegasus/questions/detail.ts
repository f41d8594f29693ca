import type { Dataset } from "../../../core/dataset.ts";
import type { Paging } from "../../../core/paging.ts";
import { addSums, type Sums } from "../../../core/totals.ts";
import { sumsOfNode } from "../entities/node.ts";
import { statisticsOf } from "../model/statistics.ts";
import type { NodePage, WorkflowDetail } from "./answers.ts";
import { JobFileReader } from "./files.ts";
import { findWorkflow } from "./lookup.ts";
import { type NodeFilters, NodeViews } from "./nodes.ts";
import { firstThatFit, lastThatFit } from "./size.ts";
import { survey } from "./survey.ts";
import { summarize } from "./workflows.ts";

const TROUBLES_SHOWN = 50;
/** For each of the answer's five lists but its nodes. */
const LIST_BYTES = 300_000;

/** One page of a workflow's nodes, at the cost of that page. Null if there is no such workflow. */
export async function listWorkflowNodes(
  dataset: Dataset,
  hosts: readonly string[],
  id: string,
  query: NodeFilters & Paging = {},
): Promise<NodePage | null> {
  const found = await findWorkflow(dataset, hosts, id);
  return found && new NodeViews(found).page(query);
}

/** A workflow with its statistics and one page of its nodes. Null if there is none. */
export async function describeWorkflow(
  dataset: Dataset,
  hosts: readonly string[],
  id: string,
  query: NodeFilters & Paging = {},
): Promise<WorkflowDetail | null> {
  const found = await findWorkflow(dataset, hosts, id);
  if (!found) return null;
  const { lookups, workflow } = found;
  const reader = new JobFileReader(lookups);
  const views = new NodeViews(found, reader);
  const { nodes, children, counted, unnamed } = await survey(reader, workflow);

  // Counted from the nodes at hand, since the totals that lists use may be a tick behind them.
  const sums: Sums = {};
  for (const node of nodes) addSums(sums, sumsOfNode(node));
  const summary = await summarize(lookups, workflow, sums);
  const troubled = [
    ...nodes.filter(({ state }) => state === "Held"),
    ...nodes.filter(({ outcome }) => outcome === "failed"),
  ];
  const troubles = await Promise.all(
    troubled.slice(0, TROUBLES_SHOWN).map(async ({ name }) => (await views.named(name))?.trouble ?? []),
  );
  const { transformations, sites, ...totals } = statisticsOf(counted, unnamed);
  return {
    ...summary,
    unsubmitted:
      summary.total - nodes.filter(({ attempts, outcome }) => attempts.length > 0 || outcome !== null).length,
    runs: lastThatFit(workflow.runs, LIST_BYTES),
    children: firstThatFit(
      children.map(({ node, workflow: { id, name, status } }) => ({ id, name, node, status })),
      LIST_BYTES,
    ),
    statistics: {
      ...totals,
      transformations: firstThatFit(transformations, LIST_BYTES),
      sites: firstThatFit(sites, LIST_BYTES),
    },
    troubles: firstThatFit(troubles.flat(), LIST_BYTES),
    ...(await views.page(query)),
  };
}
