import { sumOf } from "../../../core/rows.ts";
import { NODES } from "../entities/node.ts";
import { WORKFLOWS, type WorkflowRow } from "../entities/workflow.ts";
import type { Lookups } from "../joins/lookups.ts";
import { directoryOf, locatePart, memberId } from "../paths.ts";

/** DAGMan's own count of nodes or, before it has started, those of the DAG file with all that it splices and includes. */
export async function plannedSize(lookups: Lookups, workflow: WorkflowRow) {
  const unreadParts = new Set<string>();
  if (workflow.size !== null || !workflow.parts) return { size: workflow.size ?? 0, unreadParts };
  const sizes = new Map<string, number>();
  async function sizeOf({ key, folder }: { key: string; folder: string }): Promise<number> {
    const place = memberId(key, folder);
    if (sizes.has(place)) return sizes.get(place) ?? 0;
    // Files that include each other end here.
    sizes.set(place, 0);
    const [file, nodes] = await Promise.all([lookups.item(WORKFLOWS, key), lookups.rows(NODES, memberId(key))]);
    if ((file?.dagVersion ?? null) === null) unreadParts.add(key);
    let size = sumOf(nodes, ({ row: { declaration, onlyInDagVersion } }) =>
      Number(
        Boolean(declaration.submitFile ?? declaration.subDag) &&
          !declaration.service &&
          (onlyInDagVersion ?? file?.dagVersion) === file?.dagVersion,
      ),
    );
    for (const part of file?.parts ?? []) size += await sizeOf(locatePart(folder, part));
    sizes.set(place, size);
    return size;
  }
  return { size: await sizeOf({ key: workflow.key, folder: directoryOf(workflow.key) }), unreadParts };
}
