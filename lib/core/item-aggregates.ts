import type { EntityType } from "./entity.ts";
import type { AddToTotals, Aggregate } from "./totals.ts";

/** `type` is the name of an entity type, which for jobs is their system's. */
export const STATE_COUNTS = {
  name: "counts",
  dimensions: ["type", "state"],
  measures: ["count"],
  periods: ["all"],
  shards: 1,
} as const satisfies Aggregate;

/** Holds only the files that have an unfinished item. */
export const ACTIVE_FILES = {
  name: "active-files",
  dimensions: ["path"],
  measures: ["count"],
  periods: ["all"],
  shards: 16,
} as const satisfies Aggregate;

const ONE = { count: 1 };

/** All that an item adds to the totals: what every type shares, then its type's own. */
export function addItem<Item>(
  type: EntityType<unknown, Item, unknown>,
  item: Item,
  add: AddToTotals,
  wants: (aggregate: Aggregate) => boolean,
): void {
  const { state, activeFiles } = type.status(item);
  if (state !== null && wants(STATE_COUNTS)) add(STATE_COUNTS, 0, { type: type.name, state }, ONE);
  if (wants(ACTIVE_FILES)) for (const path of activeFiles) add(ACTIVE_FILES, 0, { path }, ONE);
  type.addTotals?.(item, add, wants);
}
