import type { DeltaPage } from "../../core/totals-delta.ts";
import { type Document, Documents } from "./documents.ts";
import type { Move } from "./entities.ts";
import { keyNumber, numberKey } from "./key-parts.ts";
import { type Database, type Key, tableOf } from "./table.ts";

/** What one batch changed. */
export interface Rollup {
  host: string;
  /** The rollups that hold the earlier changes of its entities. */
  after: string[];
  /** The entities that it changed. */
  subjects: [type: string, id: string, version: number, moves: Move[]][];
  pages: DeltaPage[];
  /** It holds no news, so it raises no alerts. */
  refill?: true;
}

/** A null body is the tombstone of a rollup that a tick has taken. */
export type StoredRollup = Document<Rollup | null>;

export interface UntakenRollup {
  id: string;
  host: string;
  /** How many entities it changed. */
  subjects: number;
}

const UNTAKEN = "rollups";

export function rollupId(cursorId: string, sequence: number): string {
  return `${cursorId}/${sequence}`;
}

function rollupKey(id: string): Key {
  return { pk: `rollup/${id}`, sk: "rollup" };
}

function documentsOf(database: Database): Documents<Rollup | null> {
  return new Documents(tableOf(database, "jobs"));
}

/** Only if absent: another worker may have put it, and a tick may have taken it since. */
export async function putRollup(database: Database, id: string, committed: number, rollup: Rollup): Promise<void> {
  const entry: UntakenRollup = { id, host: rollup.host, subjects: rollup.subjects.length };
  const listing = { listPk: UNTAKEN, listSk: `${numberKey(committed)}/${id}`, listed: JSON.stringify(entry) };
  await documentsOf(database).write(rollupKey(id), null, rollup, listing);
}

export function getRollups(database: Database, ids: readonly string[]): Promise<(StoredRollup | null)[]> {
  return documentsOf(database).getMany(ids.map(rollupKey));
}

export async function rollupsExist(database: Database, ids: readonly string[]): Promise<boolean[]> {
  return (await tableOf(database, "jobs").getMany(ids.map(rollupKey), [])).map((item) => item !== null);
}

/** The item stays, or a slow worker could put the rollup again and have it counted twice. */
export async function markTaken(database: Database, rollup: StoredRollup): Promise<void> {
  await documentsOf(database).write(rollup.key, rollup, null);
}

/** Oldest first, from the index: it may miss new rollups and still show taken ones. */
export async function* untakenRollups(database: Database): AsyncGenerator<UntakenRollup[]> {
  for await (const items of tableOf(database, "jobs").pages({ indexed: true, partition: UNTAKEN, limit: 1000 })) {
    yield items.map((item) => JSON.parse(String(item.listed)) as UntakenRollup);
  }
}

/** When the batch of the oldest rollup that no tick has taken was committed; null if none waits. */
export async function oldestUntaken(database: Database): Promise<number | null> {
  const { items } = await tableOf(database, "jobs").query({ indexed: true, partition: UNTAKEN, limit: 1 });
  return items[0] ? keyNumber(String(items[0].listSk).replace(/\/.*/s, "")) : null;
}
