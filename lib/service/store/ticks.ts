import { type Document, Documents } from "./documents.ts";
import { type Database, tableOf } from "./table.ts";

/** The latest tick. One document holds it, so its version tells a worker whether a tick is still as that worker read it. */
export interface Tick {
  number: number;
  at: number;
  /** The rollups that it takes; null once it is closed. */
  rollups: string[] | null;
}

export type StoredTick = Document<Tick>;

const KEY = { pk: "tick", sk: "last" };

function documentsOf(database: Database): Documents<Tick> {
  return new Documents(tableOf(database, "reports"));
}

export function lastTick(database: Database): Promise<StoredTick | null> {
  return documentsOf(database).get(KEY);
}

/** Null unless `last` is still the last tick. */
export function openTick(database: Database, last: StoredTick | null, at: number, rollups: string[]) {
  return documentsOf(database).write(KEY, last, { number: (last?.body.number ?? 0) + 1, at, rollups });
}

/** Does nothing if another worker has closed it: a later tick may be open by now. */
export function closeTick(database: Database, tick: StoredTick) {
  return documentsOf(database).write(KEY, tick, { ...tick.body, rollups: null });
}
