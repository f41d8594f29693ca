import { type EntityType, type Source, sortKey } from "../../core/entity.ts";
import { JOBS_FEED } from "../../core/job-type.ts";
import type { DeltaPage } from "../../core/totals-delta.ts";
import { type Attributes, Documents } from "./documents.ts";
import { fitKey, shardOf } from "./key-parts.ts";
import { encodeEntry, type ListEntry } from "./list-entry.ts";
import { type Database, type Key, tableOf } from "./table.ts";

export interface StoredSource extends Source<unknown> {
  /** The host's count of rebuilds when this source was read. */
  rereads: number;
  /** Facts after `facts` that the next piece from this source replaces. */
  tail: unknown[];
  /** Set if some of its facts were read by an earlier release, which kept less of each record. */
  format?: number;
}

/** An item entered (1) or left (-1) a state. It has its own id only where that is not its subject's. */
export type Move = [state: string, group: string | null, sign: 1 | -1, at: number | null, itemId?: string];

/** What one piece did to one subject. */
export interface Change {
  /** The rollup that holds the change before this one. */
  after: string | null;
  version: number;
  moves: Move[];
  pages: DeltaPage[];
}

/** The latest piece from one cursor. Kept so that a retry finds the same change, even after a deploy. */
export interface Receipt {
  sequence: number;
  /** A subject's first change has no `pages` until another follows it, as they are the subject's own. */
  change: Omit<Change, "pages"> & Partial<Change>;
}

/** All that is known of one id of one kind on one host. */
export interface StoredEntity {
  id: string;
  /** The host's site when the items were last resolved. */
  site: string | null;
  sources: StoredSource[];
  /** By cursor id. */
  receipts: Record<string, Receipt>;
  /** Some receipts were dropped, after their rollups were seen to exist. */
  pruned?: true;
  /** The states and postings that the rollups so far add up to. The next change subtracts these, not a recomputation. */
  states: [state: string, group: string | null, itemId?: string][];
  pages: DeltaPage[];
  lastRollup: string;
}

/** Spreads a host's jobs over this many partitions, in the table and in the index. Each list reads them all. */
const JOB_SHARDS = 2;
/** Where the index holds a reused id whose jobs are in different states. */
const SEVERAL_STATES = "*";
/** A longer entry is left out, and lists resolve that subject from its facts. */
const MAX_LIST_ENTRY_BYTES = 16 * 1024;

function shardsOf(kind: EntityType): number[] {
  return Array.from({ length: kind.listing === "by-state" ? JOB_SHARDS : 1 }, (_, shard) => shard);
}

/** The table's partitions of a host's subjects. */
export function entityPartitions(kind: EntityType, host: string): string[] {
  return shardsOf(kind).map((shard) => `subject/${kind.name}/${host}/${shard}`);
}

export function entityPartition(kind: EntityType, host: string, sk: string): string {
  return `subject/${kind.name}/${host}/${shardOf(sk, shardsOf(kind).length)}`;
}

export function entityKey(kind: EntityType, host: string, id: string): Key {
  const sk = fitKey(sortKey(kind, id));
  return { pk: entityPartition(kind, host, sk), sk };
}

/** The index's partitions that can hold an item in `state`. */
export function statePartitions(kind: EntityType, host: string, state: string): string[] {
  return [
    ...entityPartitions(kind, host).map((pk) => `${pk}/${state}`),
    `subject/${kind.name}/${host}/${SEVERAL_STATES}`,
  ];
}

export function listEntry(kind: EntityType, id: string, items: readonly unknown[]): ListEntry {
  return { id, rows: items.map((item) => kind.row(item)), states: items.map((item) => kind.status(item).state) };
}

export function listAttributes(kind: EntityType, host: string, key: Key, entry: ListEntry): Attributes {
  const encoded = encodeEntry(entry, kind.changeFeed === JOBS_FEED);
  const listed = Buffer.byteLength(encoded) > MAX_LIST_ENTRY_BYTES ? undefined : encoded;
  const [state, ...others] = new Set(entry.states.filter((candidate) => candidate !== null));
  if (kind.listing === "by-id" || state === undefined) return { listed };
  const listPk = others.length === 0 ? `${key.pk}/${state}` : `subject/${kind.name}/${host}/${SEVERAL_STATES}`;
  return { listed, listPk, listSk: key.sk };
}

export function resolveEntity<Item>(
  kind: EntityType<unknown, Item, unknown>,
  host: string,
  { id, site, sources }: Pick<StoredEntity, "id" | "site" | "sources">,
): Item[] {
  const whole = sources.map(({ path, version, facts, tail }) => ({ path, version, facts: facts.concat(tail) }));
  return whole.length === 0 ? [] : kind.resolve(id, whole, { name: host, site });
}

export function entitiesOf(database: Database): Documents<StoredEntity> {
  return new Documents(tableOf(database, "jobs"));
}
