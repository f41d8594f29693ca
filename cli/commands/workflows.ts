import type { Command } from "commander";
import { WORKFLOW_STATUSES } from "../../lib/systems/pegasus/model/runs.ts";
import { countChanges, diffWorkflows } from "../../lib/systems/pegasus/questions/changes.ts";
import { listWorkflows, type WorkflowFilters } from "../../lib/systems/pegasus/questions/workflows.ts";
import { allPages, askList } from "../ask.ts";
import { CommandError } from "../errors.ts";
import {
  choiceOption,
  parseName,
  type QueryOptions,
  withExamples,
  withLimit,
  withQueryOptions,
  zoneOf,
} from "../options.ts";
import { warn } from "../output/messages.ts";
import { printList } from "../output/views.ts";
import { readLogs } from "../read.ts";
import { type ListedWorkflow, workflowsView } from "../views/workflows.ts";

type Options = QueryOptions & WorkflowFilters & { limit?: number; changes?: boolean; since?: string };

async function pagesSince(
  oldPath: string,
  paths: string[],
  options: Options,
): Promise<AsyncIterable<ListedWorkflow[]>> {
  const before = await readLogs([oldPath], options);
  const after = await readLogs(paths, options);
  const diffs = diffWorkflows(before, after);
  const { status, path, limit } = options;
  return allPages<"workflows", ListedWorkflow>(
    "workflows",
    async (paging) => {
      const { workflows, next } = await listWorkflows(after.dataset, [after.host], { status, path, ...paging });
      const withChanges = workflows.map((workflow) => {
        const diff = diffs.get(workflow.id);
        return { ...workflow, changes: diff ? countChanges(diff) : null };
      });
      return { workflows: withChanges, next };
    },
    limit,
  );
}

async function workflows(paths: string[], options: Options): Promise<void> {
  const { status, path, changes, since } = options;
  if (changes && paths.length > 0) throw new CommandError("--changes asks the service; with paths, use --since OLD");
  if (since && paths.length === 0)
    throw new CommandError("--since compares two folders; for the service, use --changes");
  const pages = since
    ? await pagesSince(since, paths, options)
    : await askList<"workflows", ListedWorkflow>(paths, options, {
        name: "workflows",
        route: "/v1/workflows",
        parameters: { status, path, changes },
        offline: ({ dataset, host }, paging) => listWorkflows(dataset, [host], { status, path, ...paging }),
      });
  const found: ListedWorkflow[] = [];
  for await (const page of pages) found.push(...page);
  for (const { name, notices } of found) for (const notice of notices) warn(`${name}: ${notice}`);
  await printList(options.format, [found], workflowsView(zoneOf(options), Boolean(changes ?? since)));
}

export function define(command: Command): void {
  withQueryOptions(command)
    .description("List Pegasus and DAGMan workflows with their progress and their nodes by state.")
    .addOption(choiceOption("--status <status>", "only workflows with this status", WORKFLOW_STATUSES))
    .option("--path <prefix>", "only those whose path begins so", parseName)
    .option("--changes", "from the service: add the nodes that last entered (+) and exited (-) each state")
    .option("--since <old>", "with paths: add the same since this earlier copy of them", parseName)
    .action(workflows);
  withExamples(withLimit(command, "workflows"), [
    ["workflows ~/runs", "every workflow in a folder"],
    ["workflows --status running --changes", "what the service sees moving"],
  ]);
}
