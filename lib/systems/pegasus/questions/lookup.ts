import { posix } from "node:path";
import { type Dataset, type Listed, QueryError } from "../../../core/dataset.ts";
import type { EntityType } from "../../../core/entity.ts";
import { entryOf } from "../../../core/rows.ts";
import { PARENT_LINKS, WORKFLOW_IDS } from "../entities/links.ts";
import { baseIdOf, namesakeId, WORKFLOWS, type Workflow, type WorkflowRow } from "../entities/workflow.ts";
import { Lookups } from "../joins/lookups.ts";
import { baseName, directoryOf, linkedDagPath, memberId, pathFrom, splitMemberId } from "../paths.ts";

export interface FoundWorkflow {
  lookups: Lookups;
  workflow: Workflow;
}

/** For one answer, whose statistics and forecast both list the nodes. */
class KeptLookups extends Lookups {
  private readonly lists = new Map<string, Promise<Listed<unknown>[]>>();

  override rows<Fact, Item, Row>(kind: EntityType<Fact, Item, Row>, prefix: string) {
    return entryOf(this.lists, `${kind.name}/${prefix}`, () => super.rows(kind, prefix)) as Promise<Listed<Row>[]>;
  }
}

async function workflowWithId(lookups: Lookups, id: string): Promise<Workflow | undefined> {
  const baseId = baseIdOf(id);
  for (const { id: entry, row } of await lookups.rows(WORKFLOW_IDS, memberId(baseId))) {
    const key = splitMemberId(entry)[1];
    if (row.role === "copy" || (row.role === "first" ? baseId : namesakeId(baseId, key)) !== id) continue;
    const workflow = await lookups.item(WORKFLOWS, key);
    if (workflow?.shown && workflow.id === id) return workflow;
  }
  return undefined;
}

/** Null if no host has it. */
export async function findWorkflow(
  dataset: Dataset,
  hosts: readonly string[],
  id: string,
): Promise<FoundWorkflow | null> {
  if (!/^[\w.~-]{1,200}$/.test(id)) return null;
  const candidates = await Promise.all(
    hosts.map(async (host) => {
      const lookups = new KeptLookups(dataset, host);
      const workflow = await workflowWithId(lookups, id);
      return workflow ? [{ lookups, workflow }] : [];
    }),
  );
  const found = candidates.flat();
  if (found.length > 1) {
    throw new QueryError(
      `Workflow ${id} is on several hosts (${found.map(({ lookups }) => lookups.host).join(", ")}): name one`,
    );
  }
  return found[0] ?? null;
}

/**
 * Where a path that a workflow's file gives was read from, if that can be told. Relative paths start at `directory`;
 * absolute ones are the submit host's, and are found by way of the workflow's own directory there.
 */
export function storedPath({ key, submitDirectory }: WorkflowRow, directory: string, path: string): string | null {
  if (!posix.isAbsolute(path)) return pathFrom(directory, path);
  if (submitDirectory && posix.isAbsolute(submitDirectory)) {
    return pathFrom(directoryOf(key), posix.relative(submitDirectory, path));
  }
  return posix.isAbsolute(key) ? path : null;
}

export interface ParentRef {
  /** Null if the parent's own files have not been read. */
  id: string | null;
  node: string;
}

export async function parentOf(lookups: Lookups, workflow: WorkflowRow): Promise<ParentRef | null> {
  const { key, parent, braindump, submitDirectory } = workflow;
  const idAt = async (parentKey: string) => (await lookups.item(WORKFLOWS, parentKey))?.id || null;
  if (parent) return { id: await idAt(parent.key), node: parent.node };
  if (!submitDirectory || (braindump?.uuid && braindump.uuid === braindump.rootUuid)) return null;
  const dag = pathFrom(submitDirectory, baseName(key));
  const link = (await lookups.item(PARENT_LINKS, linkedDagPath(dag))) ?? (await lookups.item(PARENT_LINKS, dag));
  if (!link) return null;
  return { id: link.key ? await idAt(link.key) : (link.uuid ?? braindump?.rootUuid ?? null), node: link.node };
}

/** The workflows at a DAG's path: one for each time that a Pegasus sub-workflow was planned, oldest first. */
export async function workflowsAt(lookups: Lookups, dagPath: string): Promise<Workflow[]> {
  const exact = await lookups.item(WORKFLOWS, dagPath);
  if (exact?.shown && !exact.braindump) return [exact];
  const planned = await lookups.rows(WORKFLOWS, `${directoryOf(dagPath)}.`);
  const rows = [
    ...planned.map(({ row }) => row).filter(({ key }) => linkedDagPath(key) === dagPath),
    ...(exact ? [exact] : []),
  ];
  // The path may be that of a copy, so each is found again by its id.
  const ids = new Set(rows.map(({ id }) => id).filter((id) => id !== ""));
  return (await Promise.all([...ids].map((id) => workflowWithId(lookups, id)))).flatMap((found) => found ?? []);
}
