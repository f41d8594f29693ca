import { JOB_STATES, type JobState } from "../../lib/core/job.ts";
import type { WorkflowSummary } from "../../lib/systems/pegasus/questions/answers.ts";
import type { WorkflowChanges } from "../../lib/systems/pegasus/questions/changes.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { timeCell } from "../output/cells.ts";
import type { ListView } from "../output/views.ts";

export type ListedWorkflow = WorkflowSummary & { changes?: WorkflowChanges | null };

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

export function workflowsView(zone: Zone, withChanges: boolean): ListView<ListedWorkflow> {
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
      { title: "NODE OF PARENT", cell: ({ parent }) => parent?.node, optional: true },
    ],
  };
}
