import { type EntityType, type Source, sortKey } from "../../core/entity.ts";
import { JOBS_FEED, type ListedJob } from "../../core/job-type.ts";
import type { DeltaPage } from "../../core/totals-delta.ts";
import { type Attributes, Documents } from "./documents.ts";
import { fitKey, shardOf } from "./key-parts.ts";
import { encodeEntry, type ListEntry, splitUsage } from "./list-entry.ts";
import { type Database, type Key, tableOf } from "./table.ts";

export interface StoredSource extends Source<unknown> {
  /** The host's count of rebuilds when this source was read. */
  rereads: number;
  /** Provisional facts, from the unfinished end of the file. The source's next update replaces them. */
  tail: unknown[];
  /** Set if some of its facts were read by an earlier release, which kept less of each record. */
  format?: number;
}

/** An item entered (1) or left (-1) a state. It has its own id only where that is not its entity's. */
export type Move = [state: string, group: string | null, sign: 1 | -1, at: number | null, itemId?: string];

/** What one update did to one entity. */
export interface Change {
  /** The rollup that holds the change before this one. */
  after: string | null;
  version: number;
  moves: Move[];
  pages: DeltaPage[];
}

/** Records that a cursor's latest batch was applied, and its change, which a retry needs even after a deploy. */
export interface Receipt {
  sequence: number;
  /** An entity's first change has no `pages` until another follows it, as they are the entity's own. */
  change: Omit<Change, "pages"> & Partial<Change>;
}

/** All that is known of one id of one type on one host. Stored keys call it a subject. */
export interface StoredEntity {
  id: string;
  /** The host's site when the items were last resolved. */
  site: string | null;
  sources: StoredSource[];
  /** By cursor id. */
  receipts: Record<string, Receipt>;
  /** Some receipts were dropped, after their rollups were seen to exist. */
  pruned?: true;
  /** The states and sums that the rollups so far add up to. The next change subtracts these, not a recomputation. */
  states: [state: string, group: string | null, itemId?: string][];
  pages: DeltaPage[];
  lastRollup: string;
}

/** Spreads a host's jobs over this many partitions, in the table and in the index. Each list reads them all. */
const JOB_SHARDS = 2;
/** Where the index holds a reused id whose jobs are in different states. */
const SEVERAL_STATES = "*";
/** Of Completed jobs, the index holds only those that failed, under this name. */
export const FAILED = "failed";
/** A longer entry is left out, and lists resolve that entity from its facts. */
const MAX_LIST_ENTRY_BYTES = 16 * 1024;

function shardsOf(type: EntityType): number[] {
  return Array.from({ length: type.listing === "by-state" ? JOB_SHARDS : 1 }, (_, shard) => shard);
}

/** The table's partitions of a host's entities. */
export function entityPartitions(type: EntityType, host: string): string[] {
  return shardsOf(type).map((shard) => `subject/${type.name}/${host}/${shard}`);
}

export function entityPartition(type: EntityType, host: string, sk: string): string {
  return `subject/${type.name}/${host}/${shardOf(sk, shardsOf(type).length)}`;
}

export function entityKey(type: EntityType, host: string, id: string): Key {
  const sk = fitKey(sortKey(type, id));
  return { pk: entityPartition(type, host, sk), sk };
}

/** The index's partitions that can hold an item in `state`. */
export function statePartitions(type: EntityType, host: string, state: string): string[] {
  return [
    ...entityPartitions(type, host).map((pk) => `${pk}/${state}`),
    `subject/${type.name}/${host}/${SEVERAL_STATES}`,
  ];
}

export function listEntry(type: EntityType, id: string, items: readonly unknown[]): ListEntry {
  return { id, rows: items.map((item) => type.row(item)), states: items.map((item) => type.status(item).state) };
}

/** The index's partition for an entity, if it is in the index. */
function indexPartition(type: EntityType, host: string, key: Key, { rows, states }: ListEntry): string | undefined {
  const [state, ...others] = new Set(states.filter((candidate) => candidate !== null));
  if (type.listing === "by-id" || state === undefined) return undefined;
  if (others.length > 0) return `subject/${type.name}/${host}/${SEVERAL_STATES}`;
  if (type.changeFeed !== JOBS_FEED || state !== "Completed") return `${key.pk}/${state}`;
  return (rows as ListedJob[]).some(({ outcome }) => outcome === FAILED) ? `${key.pk}/${FAILED}` : undefined;
}

export function listAttributes(type: EntityType, host: string, key: Key, whole: ListEntry): Attributes {
  const areJobs = type.changeFeed === JOBS_FEED;
  const [entry, usage] = areJobs ? splitUsage(whole) : [whole];
  const encoded = encodeEntry(entry, { host, system: type.system }, areJobs);
  const fits = Buffer.byteLength(encoded) + Buffer.byteLength(usage ?? "") <= MAX_LIST_ENTRY_BYTES;
  const listPk = indexPartition(type, host, key, entry);
  return { ...(fits && { listed: encoded, usage }), listPk, listSk: listPk && key.sk };
}

export function resolveEntity<Item>(
  type: EntityType<unknown, Item, unknown>,
  host: string,
  { id, site, sources }: Pick<StoredEntity, "id" | "site" | "sources">,
): Item[] {
  const whole = sources.map(({ path, version, facts, tail }) => ({ path, version, facts: facts.concat(tail) }));
  return whole.length === 0 ? [] : type.resolve(id, whole, { name: host, site });
}

export function entitiesOf(database: Database): Documents<StoredEntity> {
  return new Documents(tableOf(database, "jobs"));
}
