import type { Host } from "../core/entity.ts";
import { type EntityRef, joinPath } from "../core/system.ts";
import { entityTypeNamed, JOINS } from "../systems/index.ts";
import type { MemoryDataset } from "./memory-dataset.ts";

const MAX_ROUNDS = 100;

/** Runs every join on all that it watches, then on whatever that changed, until nothing does. */
export async function runJoins(dataset: MemoryDataset, host: Host): Promise<void> {
  const watched = new Set(JOINS.flatMap((join) => join.watches));
  let changed: EntityRef[] = [...watched].flatMap((type) =>
    Array.from(dataset.entities(type).ids(), (id) => ({ kind: type.name, id })),
  );
  for (let round = 0; changed.length > 0; round++) {
    if (round === MAX_ROUNDS) throw new Error(`Joins still change ${changed[0]?.kind} after ${MAX_ROUNDS} rounds`);
    const changedNow = new Map<string, EntityRef>();
    for (const join of JOINS) {
      const own = changed.filter((entity) => join.watches.some((type) => type.name === entity.kind));
      if (own.length === 0) continue;
      for (const { kind, id, facts } of await join.derive(own, dataset, host)) {
        const differs = dataset.entities(entityTypeNamed(kind)).derive(id, joinPath(join.name), facts);
        if (differs) changedNow.set(`${kind}/${id}`, { kind, id });
      }
    }
    changed = [...changedNow.values()];
  }
}
