import { Option } from "commander";
import { finishInWords } from "../../lib/core/finish/outlook.ts";
import { JOB_STATES, type JobState } from "../../lib/core/job.ts";
import type { WorkflowSummary } from "../../lib/systems/pegasus/questions/answers.ts";
import type { WorkflowChanges } from "../../lib/systems/pegasus/questions/changes.ts";
import { countChanges, diffWorkflows } from "../../lib/systems/pegasus/questions/changes.ts";
import { workflowsQuestion } from "../../lib/systems/pegasus/questions/index.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { CommandError } from "../errors.ts";
import { parseName } from "../options.ts";
import { timeCell } from "../output/cells.ts";
import { warn } from "../output/messages.ts";
import type { ListView } from "../output/views.ts";
import { printList } from "../output/views.ts";
import { queryCommand } from "../query.ts";

type ListedWorkflow = WorkflowSummary & { changes?: WorkflowChanges | null };

/** Rounded down, so that 100% means all. */
function progressCell({ succeeded, total }: WorkflowSummary): string | null {
  return total === 0 ? null : `${succeeded}/${total} ${`${Math.floor((100 * succeeded) / total)}%`.padStart(4)}`;
}

function countCell({ counts, changes }: ListedWorkflow, state: JobState): string {
  const { entered = 0, exited = 0 } = changes?.states[state] ?? {};
  const moves = [entered > 0 ? `+${entered}` : [], exited > 0 ? `-${exited}` : []].flat();
  return moves.length > 0 ? `${counts[state]} (${moves.join(" ")})` : String(counts[state]);
}

const FIELDS = [
  ...(["id", "name", "host", "path", "status", "exitCode", "started", "ended", "wallSeconds", "counts"] as const),
  ...(["total", "succeeded", "failed", "retries", "progress", "parent", "rootId", "user"] as const),
];

function workflowsView(zone: Zone, withChanges: boolean): ListView<ListedWorkflow> {
  return {
    name: "workflows",
    fields: withChanges ? [...FIELDS, "changes"] : FIELDS,
    columns: [
      { title: "ID", cell: ({ id }) => id },
      { title: "NAME", cell: ({ name }) => name },
      { title: "HOST", cell: ({ host }) => (host === "local" ? null : host), optional: true },
      { title: "STATUS", cell: ({ status }) => status },
      { title: "DONE", cell: progressCell, right: true },
      { title: "FAILED", cell: ({ failed }) => failed },
      ...JOB_STATES.map((state) => ({
        title: state,
        cell: (row: ListedWorkflow) => countCell(row, state),
        right: true,
      })),
      { title: "STARTED", cell: ({ started }) => timeCell(started, zone) },
      { title: "TIME LEFT", cell: (row) => (row.status === "running" ? finishInWords(row) : null), optional: true },
      { title: "NODE OF PARENT", cell: ({ parent }) => parent?.node, optional: true },
    ],
  };
}

export const define = queryCommand<{ changes?: boolean; since?: string }>({
  description: "List Pegasus and DAGMan workflows with their progress and their nodes by state.",
  asks: [workflowsQuestion],
  limit: "workflows",
  options: [
    new Option("--since <old>", "with paths: add the same since this earlier copy of them").argParser(parseName),
  ],
  examples: [
    ["workflows ~/runs", "every workflow in a folder"],
    ["workflows --status running --changes", "what the service sees moving"],
  ],

  async run(query) {
    const { changes, since, format } = query.options;
    if (changes && !query.asksService)
      throw new CommandError("--changes asks the service; with paths, use --since OLD");
    if (since && query.asksService)
      throw new CommandError("--since compares two folders; for the service, use --changes");
    const diffs = since ? diffWorkflows(await query.withPaths([since]).reading(), await query.reading()) : null;
    const { workflows, ...rest }: { workflows: ListedWorkflow[] } = await query.whole(workflowsQuestion);
    for (const workflow of workflows) {
      const diff = diffs?.get(workflow.id);
      if (diffs) workflow.changes = diff ? countChanges(diff) : null;
      for (const notice of workflow.notices) warn(`${workflow.name}: ${notice}`);
    }
    await printList(format, [workflows], workflowsView(query.zone, Boolean(changes ?? since)), rest);
  },
});
