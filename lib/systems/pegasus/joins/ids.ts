import { compareText } from "../../../core/entity.ts";
import { groupsByKey } from "../../../core/rows.ts";
import type { DerivedFacts, Join } from "../../../core/system.ts";
import { type IdEntry, WORKFLOW_IDS } from "../entities/links.ts";
import { WORKFLOWS, type Workflow, type WorkflowFact } from "../entities/workflow.ts";
import { baseName, directoryOf, memberId, splitMemberId } from "../paths.ts";
import { Lookups } from "./lookups.ts";

type Standing = Omit<IdEntry, "role">;

/** More than any workflow's milestones. */
const REAL_DIRECTORY_RANK = 1e9;

/**
 * Of two copies, the directory that Pegasus planned into counts, since a link to it may once have led to another
 * workflow, whose history it keeps. Failing that, the one that has got further.
 */
function standingOf({ key, braindump, runs }: Workflow): Standing {
  const milestones = runs.length + runs.filter(({ exited }) => exited).length;
  const isReal = baseName(braindump?.submitDirectory ?? "") === baseName(directoryOf(key));
  return { unique: Boolean(braindump?.uuid), rank: milestones + (isReal ? REAL_DIRECTORY_RANK : 0) };
}

function withRoles(members: Map<string, Standing>): [string, IdEntry][] {
  const rankOf = ({ unique, rank }: Standing) => (unique ? rank : -1);
  return [...members]
    .sort(([keyA, a], [keyB, b]) => rankOf(b) - rankOf(a) || compareText(keyA, keyB))
    .map(([key, { unique, rank }], index) => [
      key,
      { unique, rank, role: index === 0 ? "first" : unique ? "copy" : "namesake" },
    ]);
}

/** Keeps the index of ids, and settles which workflow bears an id that several have. */
export const idsJoin: Join = {
  name: "workflow-ids",
  watches: [WORKFLOWS],
  async derive(changed, dataset, host) {
    const lookups = new Lookups(dataset, host.name);
    const workflows = (await Promise.all(changed.map(({ id }) => lookups.item(WORKFLOWS, id)))).flatMap(
      (found) => found ?? [],
    );
    const arriving = groupsByKey(
      workflows.filter(({ baseId }) => baseId !== null),
      ({ baseId }) => baseId ?? "",
    );
    const moved = workflows.filter(({ baseId, indexedAs }) => indexedAs !== null && indexedAs !== baseId);
    const leaving = groupsByKey(moved, ({ indexedAs }) => indexedAs ?? "");

    async function settle(baseId: string): Promise<DerivedFacts[]> {
      const rows = await lookups.rows(WORKFLOW_IDS, memberId(baseId));
      const indexed = new Map(rows.map(({ id, row }) => [splitMemberId(id)[1], row]));
      const members = new Map<string, Standing>(indexed);
      const entryFacts = (key: string, facts: IdEntry[]) => ({
        kind: WORKFLOW_IDS.name,
        id: memberId(baseId, key),
        facts,
      });
      const derived: DerivedFacts[] = [];
      for (const { key, baseId: newId } of leaving.get(baseId) ?? []) {
        members.delete(key);
        derived.push(entryFacts(key, []));
        if (newId === null) derived.push({ kind: WORKFLOWS.name, id: key, facts: [] });
      }
      for (const workflow of arriving.get(baseId) ?? []) members.set(workflow.key, standingOf(workflow));
      for (const [key, entry] of withRoles(members)) {
        const before = indexed.get(key);
        if (before?.role === entry.role && before.rank === entry.rank && before.unique === entry.unique) continue;
        const identity: WorkflowFact = { type: "identity", baseId, role: entry.role };
        derived.push(entryFacts(key, [entry]), { kind: WORKFLOWS.name, id: key, facts: [identity] });
      }
      return derived;
    }

    return (await Promise.all([...new Set([...arriving.keys(), ...leaving.keys()])].map(settle))).flat();
  },
};
