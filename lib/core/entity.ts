import { compareText } from "../util/compare.ts";
import type { AddToTotals, Aggregate } from "./totals.ts";

export interface Host {
  name: string;
  /** The site of runs whose log names none, if one is configured. */
  site: string | null;
}

export interface OnHost<Item> {
  host: string;
  item: Item;
}

/** What one version of one file says about one entity, in file order. */
export interface Source<Fact> {
  path: string;
  /** Rises each time the file at `path` is truncated or rewritten. */
  version: number;
  facts: Fact[];
}

/** What the pipeline needs to know of an item to count it, diff it and list it. */
interface Status {
  /** Null keeps the item out of counts and of Entered and Exited. */
  state: string | null;
  /** When it entered that state, if known. */
  since: number | null;
  /** The files that stay active because of this item: empty once it is over. */
  activeFiles: readonly string[];
  /** Its state changes can also be asked for under this name, such as its workflow's. */
  group?: string;
  /** What lists of changes call it, if that can differ from its entity's id. */
  id?: string;
}

/** Holds the facts of one type in memory, for the offline command. */
export interface FactStore<Fact> {
  /** Facts of one source arrive together and in file order. */
  add(id: string, source: number, fact: Fact): void;
  ids(): Iterable<string>;
  /** The entity's facts by source number. */
  get(id: string): [source: number, facts: Fact[]][];
}

/**
 * What logs speak of, such as an HTCondor job or a CRAB task.
 *
 * Parsers emit facts about an entity (one id of this type on one host), and `resolve` turns all facts of one entity into
 * items. The service stores the facts as JSON and calls `resolve` again whenever they grow, so it must be pure,
 * must not change its input, and must give the same answer for a source and for that source plus a copy of it.
 */
export interface EntityType<Fact = unknown, Item = unknown, Row = unknown> {
  /** Part of the stored format. Holds no `/`. */
  name: string;
  system: string;
  /** Every state that `status` can give. */
  states: readonly string[];
  /** The Prometheus gauge that counts its items by state. Jobs share one of their own. */
  gauge?: { name: string; help: string };
  /** Types with the same feed share their Entered and Exited lists; null keeps none. Part of the stored format. */
  changeFeed: string | null;
  /**
   * `by-state` suits millions of entities: lists can ask for one state, through an index that may lag.
   * `by-id` lists can ask for a prefix of the id and never lag, but a host's entities share one partition.
   */
  listing: "by-state" | "by-id";
  /** Every aggregate that `addTotals` adds to. */
  aggregates: readonly Aggregate[];
  /** The entity that holds an item's facts, where an id has several spellings. By default the id itself. */
  entityIdOf?(id: string): string;
  /** Sources are sorted by path, then version, and none is empty. A reused id gives several items, oldest first. */
  resolve(id: string, sources: readonly Source<Fact>[], host: Host): Item[];
  /** Set if an id means the same on every host. Makes one item of the hosts' own, which is counted and alerted once. */
  merge?(copies: readonly OnHost<Item>[]): OnHost<Item> | undefined;
  status(item: Item): Status;
  /** What lists show. Keep it small: it is stored beside the facts, and for `by-state` in the index too. */
  row(item: Item): Row;
  /** Offline, `wants` is false for aggregates that the query at hand does not read. */
  addTotals?(item: Item, add: AddToTotals, wants: (aggregate: Aggregate) => boolean): void;
  /** Drops facts that can no longer change `resolve`, so that repeated snapshots do not grow an entity for ever. */
  compact?(sources: readonly Source<Fact>[]): Source<Fact>[];
  /**
   * For jobs that a status command lists again and again: the item's field for the time of its latest listing, and
   * those that grow while it runs. The service does not rewrite a job of which a listing changes only these.
   */
  relisting?: { time: string; usage: readonly string[] };
  /** Such a fact tells all by itself, so the service does not store it again when a new version of its file repeats it. */
  isSelfContained?(fact: Fact): boolean;
  /** A leaner store than the default, which keeps every fact as an object. */
  createStore?(): FactStore<Fact>;
}

export { compareText };

/** The versions of a file that came in packs start here, below those of its own object, which start at 1. */
export const FIRST_PACKED_VERSION = -1_000_000;

/** Text that sorts as a source's versions do. */
export function versionKey(version: number): string {
  return version < 0 ? `-${versionKey(version - FIRST_PACKED_VERSION)}` : String(version).padStart(9, "0");
}

export function compareSources(a: Omit<Source<unknown>, "facts">, b: Omit<Source<unknown>, "facts">): number {
  return compareText(a.path, b.path) || a.version - b.version;
}

/** A key that sorts 9.0 before 10.0: each run of digits gets a letter for its length. */
export function naturalKey(id: string): string {
  return id.replace(/\d{1,26}/g, (digits) => String.fromCharCode(96 + digits.length) + digits);
}

/** Numbers in job ids sort by value. Other ids stay as they are, so that they can be listed by prefix. */
export function sortKey(type: Pick<EntityType, "listing">, id: string): string {
  return type.listing === "by-state" ? naturalKey(id) : id;
}
