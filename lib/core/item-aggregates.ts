import type { Kind } from "./entity.ts";
import type { Book, Post } from "./totals.ts";

/** Rows: kind, state. */
export const COUNTS_BOOK: Book = { name: "counts", periods: ["all"], shards: 1 };
/** Rows: path. Holds only the files that have an unfinished item. */
export const ACTIVE_FILES_BOOK: Book = { name: "active-files", periods: ["all"], shards: 16 };

const ONE = { count: 1 };

/** Posts all that an item adds to the books: what every kind shares, then its kind's own. */
export function postItem<Item>(
  kind: Kind<unknown, Item, unknown>,
  item: Item,
  post: Post,
  wants: (book: Book) => boolean,
): void {
  const { state, activeFiles } = kind.status(item);
  if (state !== null && wants(COUNTS_BOOK)) post(COUNTS_BOOK, 0, [kind.name, state], ONE);
  if (wants(ACTIVE_FILES_BOOK)) for (const path of activeFiles) post(ACTIVE_FILES_BOOK, 0, [path], ONE);
  kind.post(item, post, wants);
}
