import type { Json } from "../util/json.ts";
import type { Zone } from "../util/zone.ts";
import type { Dataset } from "./dataset.ts";
import type { EntityType, Host } from "./entity.ts";
import type { Problem } from "./file-record.ts";

/** A file's format is told from this much of its start. */
export const HEAD_BYTES = 256 * 1024;

export interface FileContext {
  /** With `/` between its parts, and without a final `.gz`. */
  path: string;
  zone: Zone;
  modified: number;
  /** The fraction of a second that `modified` leaves out, where it is known. It orders snapshots of one second. */
  modifiedFraction?: number;
}

export interface Sink {
  /** `fact` must survive JSON unchanged, and must not be changed afterwards. */
  fact<Fact>(kind: EntityType<Fact, unknown, unknown>, id: string, fact: Fact): void;
  problem(problem: Problem): void;
  /** Set where one reader reads the whole file, so that it may leave out any of the facts that `compact` drops. */
  takesCompacted?: boolean;
  /** Set where a caller wants a log's own records, as a history does. Their type is the format's. Never stored. */
  record?(format: Format, record: unknown): void;
}

/**
 * Reads one file. It is given UTF-8 or Latin-1 with no byte-order mark: gzip and UTF-16 are undone before.
 * Its facts and problems must not depend on where the bytes are cut, nor on being saved and opened again in between.
 * It must not keep a reference to `bytes`.
 */
export interface Reader {
  /** Reads the whole records at the start of `bytes` and returns their length. The rest comes again, with more. */
  read(bytes: Buffer, offset: number): number;
  /** Whatever a new reader needs to go on after the bytes read so far. Small: it is stored with each batch. */
  save(): Json;
  /**
   * The file ends, for now, with `rest`. Emits what can be made of that; if the file grows, those facts are taken
   * back and `rest` is read again. Returns false if it left a half-written record unread.
   */
  finish(rest: Buffer, offset: number): boolean;
  /** Whole records that this reader has seen, by type, for `jobtrail parse`. */
  recordCounts?(): Record<string, number>;
}

export interface Format {
  /** Part of the stored format. */
  name: string;
  /**
   * Null if the file is not of this format. Otherwise the offset of the first sure sign of it: the lowest claim wins,
   * so that a file keeps its format as it grows. A claim that rests on a weak sign, such as a name, adds `HEAD_BYTES`.
   */
  claim(head: Buffer, path: string): number | null;
  /** Such a file only adds to what a log tells, as a job's stderr does. Alone it is no log. */
  supporting?: true;
  /** `read` is never called: `finish` gets the whole file, at once, each time it changes. */
  whole: boolean;
  /** Facts depend on the modified time, so the same bytes with a new time are a new version of the file. */
  datedByFile: boolean;
  /** The most that may be held unread: one record, or all of a file that is read whole. Past it the file is refused. */
  maxHeldBytes: number;
  open(file: FileContext, sink: Sink, saved: Json): Reader;
}

export interface EntityRef {
  kind: string;
  id: string;
}

/** Replaces whatever the same join said of this subject before. No facts take that back. */
export interface DerivedFacts extends EntityRef {
  facts: unknown[];
}

/**
 * Derives facts for some subjects from the present items of others, where no one file can tell them. The service
 * runs it, one run at a time for a host, after watched subjects change; offline it runs on all of them. Its output may
 * itself be watched, as long as that comes to an end. It must reach the same facts in whatever order files arrive,
 * and should list only kinds that are listed by id, as the index of the others may lag.
 */
export interface Join {
  /** Its facts reach `resolve` as a source with the path `joinPath(name)`. */
  name: string;
  watches: readonly EntityType[];
  derive(changed: readonly EntityRef[], dataset: Dataset, host: Host): Promise<DerivedFacts[]>;
}

/** No file has such a path, since it has an empty part. */
export function joinPath(name: string): string {
  return `//${name}`;
}

/** What the offline command has read from a set of files. */
export interface Reading {
  host: string;
  dataset: Dataset;
  /** Every item of a kind, in no set order of ids. */
  items<Fact, Item>(kind: EntityType<Fact, Item, unknown>): Iterable<Item>;
  /** The `recordCounts` of the files of one format, added up. */
  recordCounts(format: Format): Record<string, number>;
}

/** All that jobtrail knows of one batch system. */
export interface System {
  name: string;
  formats: readonly Format[];
  kinds: readonly EntityType[];
  joins: readonly Join[];
  /** This system's part of `jobtrail parse`. */
  describe(reading: Reading): Promise<unknown>;
}
