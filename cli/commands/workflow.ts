import type { Command } from "commander";
import { JOB_STATES } from "../../lib/core/job.ts";
import { MAX_LIMIT, type Paging } from "../../lib/core/paging.ts";
import { topmostWorkflow } from "../../lib/systems/pegasus/describe.ts";
import { OUTCOMES } from "../../lib/systems/pegasus/model/attempts.ts";
import type {
  NodeDetail,
  NodePage,
  WorkflowDetail,
  WorkflowNode,
} from "../../lib/systems/pegasus/questions/answers.ts";
import { describeWorkflow, listWorkflowNodes } from "../../lib/systems/pegasus/questions/detail.ts";
import { findWorkflowNode, type NodeFilters } from "../../lib/systems/pegasus/questions/nodes.ts";
import { allPages, checkServiceQuery } from "../ask.ts";
import { CommandError } from "../errors.ts";
import {
  choiceOption,
  parseCount,
  parseName,
  type QueryOptions,
  withExamples,
  withQueryOptions,
  zoneOf,
} from "../options.ts";
import { warn } from "../output/messages.ts";
import { printAnswer } from "../output/views.ts";
import { readLogs } from "../read.ts";
import { getFromService, route } from "../service.ts";
import { workflowView } from "../views/workflow.ts";
import { nodeView } from "../views/workflow-nodes.ts";

type Options = QueryOptions & NodeFilters & { nodes?: boolean; node?: string; attempt?: number };
type NodeQuery = NodeFilters & Paging;

interface WorkflowSource {
  detail(query: NodeQuery): Promise<WorkflowDetail>;
  nodes(query: NodeQuery): Promise<NodePage>;
  node(name: string, attempt: number | undefined): Promise<NodeDetail>;
}

function serviceSource(id: string, options: Options): WorkflowSource {
  checkServiceQuery(options);
  const { host } = options;
  return {
    detail: (query) => getFromService(route`/v1/workflows/${id}`, { host, ...query }),
    nodes: (query) => getFromService(route`/v1/workflows/${id}/nodes`, { host, ...query }),
    node: (name, attempt) => getFromService(route`/v1/workflows/${id}/nodes/${name}`, { host, attempt }),
  };
}

/** With no id, the topmost workflow. */
async function offlineSource(givenId: string | null, paths: string[], options: Options): Promise<WorkflowSource> {
  const reading = await readLogs(paths, { ...options, keepsText: true });
  const id = givenId ?? topmostWorkflow(reading)?.id;
  if (id === undefined) throw new CommandError(`found no workflow in ${paths.join(", ")}`);
  const { dataset, host } = reading;
  const known = async <Answer>(
    answer: Promise<Answer | null>,
    what = `workflow ${id}; \`jobtrail workflows\` lists the ids`,
  ) => {
    const found = await answer;
    if (found === null) throw new CommandError(`there is no ${what}`);
    return found;
  };
  return {
    detail: (query) => known(describeWorkflow(dataset, [host], id, query)),
    nodes: (query) => known(listWorkflowNodes(dataset, [host], id, query)),
    node: (name, attempt) =>
      known(findWorkflowNode(dataset, [host], { id, name, attempt }), `node ${name} in a workflow ${id}`),
  };
}

async function workflow(idOrPath: string, paths: string[], options: Options): Promise<void> {
  const { state, outcome, node, attempt, format } = options;
  const listsNodes = Boolean(options.nodes ?? state ?? outcome);
  if (attempt && !node) throw new CommandError("--attempt needs --node");
  if (node && listsNodes)
    throw new CommandError("--node shows one node, so it does not go with --nodes, --state or --outcome");
  // No id holds a slash or starts with a dot, and with no service an id alone would mean nothing.
  const isPath = /^\.|\/|^-$/.test(idOrPath) || (paths.length === 0 && !process.env.JOBTRAIL_URL);
  const source =
    isPath || paths.length > 0
      ? await offlineSource(isPath ? null : idOrPath, isPath ? [idOrPath, ...paths] : paths, options)
      : serviceSource(idOrPath, options);
  if (node) return printAnswer(format, await source.node(node, attempt), nodeView(zoneOf(options)));

  const needsNodes = listsNodes || format !== "table";
  const { next, ...detail } = await source.detail({ state, outcome, limit: needsNodes ? MAX_LIMIT : 1 });
  if (next && needsNodes) {
    const pageAt = ({ limit, cursor }: Paging) => source.nodes({ state, outcome, limit, cursor: cursor ?? next });
    for await (const page of allPages<"nodes", WorkflowNode>("nodes", pageAt)) detail.nodes.push(...page);
  }
  for (const notice of detail.notices) warn(notice);
  printAnswer(format, detail, workflowView(zoneOf(options), listsNodes));
}

export function define(command: Command): void {
  withQueryOptions(command.argument("<id>", "as `jobtrail workflows` lists it; or the workflow's folder", parseName))
    .description("Show one workflow: its statistics, and why each failed or held node is so.")
    .option("--nodes", "list every attempt of every node")
    .addOption(choiceOption("--state <state>", "list only nodes in this state", JOB_STATES))
    .addOption(choiceOption("--outcome <outcome>", "list only nodes with this outcome", OUTCOMES))
    .option("--node <name>", "show one node, with its events, tasks, stdout and stderr", parseName)
    .option("--attempt <number>", "with --node, this attempt (default: the latest)", parseCount)
    .action(workflow);
  withExamples(command, [
    ["workflow ./run0001", "how a run went, from its submit directory"],
    ["workflow ./run0001 --node align_ID0000002 --attempt 1", "what one attempt printed"],
    ["workflow survey-500 --outcome failed", "every failed node, from the service"],
  ]);
}
