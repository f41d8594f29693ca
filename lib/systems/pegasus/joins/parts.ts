import type { Join } from "../../../core/system.ts";
import { WORKFLOWS, type WorkflowFact } from "../entities/workflow.ts";
import { locatePart } from "../paths.ts";
import { Lookups } from "./lookups.ts";

/** Marks the parts of a part, whose paths start at a folder that only the DAG above it knows. */
export const partsJoin: Join = {
  name: "workflow-parts",
  watches: [WORKFLOWS],
  async derive(changed, dataset, host) {
    const workflowAt = new Lookups(dataset, host.name).cached(WORKFLOWS);
    const marked = new Map<string, string[]>();
    for (const workflow of await Promise.all(changed.map(({ id }) => workflowAt(id)))) {
      const { parts = [], readFrom = [] } = workflow ?? {};
      for (const { key, folder } of readFrom.flatMap((from) => parts.map((part) => locatePart(from, part)))) {
        const known = marked.get(key) ?? (await workflowAt(key))?.readFrom ?? [];
        if (!known.includes(folder)) marked.set(key, [...known, folder]);
      }
    }
    return Array.from(marked, ([id, folders]) => ({
      kind: WORKFLOWS.name,
      id,
      facts: folders.sort().map((folder): WorkflowFact => ({ type: "part", folder })),
    }));
  },
};
