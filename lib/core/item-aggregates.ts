import type { EntityType } from "./entity.ts";
import type { AddToTotals, Aggregate } from "./totals.ts";

/** Rows: kind, state. */
export const STATE_COUNTS: Aggregate = { name: "counts", periods: ["all"], shards: 1 };
/** Rows: path. Holds only the files that have an unfinished item. */
export const ACTIVE_FILES: Aggregate = { name: "active-files", periods: ["all"], shards: 16 };

const ONE = { count: 1 };

/** Posts all that an item adds to the books: what every kind shares, then its kind's own. */
export function addItem<Item>(
  kind: EntityType<unknown, Item, unknown>,
  item: Item,
  post: AddToTotals,
  wants: (aggregate: Aggregate) => boolean,
): void {
  const { state, activeFiles } = kind.status(item);
  if (state !== null && wants(STATE_COUNTS)) post(STATE_COUNTS, 0, [kind.name, state], ONE);
  if (wants(ACTIVE_FILES)) for (const path of activeFiles) post(ACTIVE_FILES, 0, [path], ONE);
  kind.post(item, post, wants);
}
