import type { Json } from "../util/json.ts";
import type { Zone } from "../util/zone.ts";
import type { EntityType } from "./entity.ts";
import type { Problem } from "./file-record.ts";

/** A file's format is told from this much of its start. */
export const HEAD_BYTES = 256 * 1024;

/** Where `sync --pack` puts its packs, beside the files that they hold. */
export const PACK_FOLDER = "jobtrail-packs";

export interface FileContext {
  /** With `/` between its parts, and without a final `.gz`. */
  path: string;
  zone: Zone;
  modified: number;
  /** The fraction of a second that `modified` leaves out, where it is known. It orders snapshots of one second. */
  modifiedFraction?: number;
  /** No true time in the file is later: its upload, or offline the clock, plus a day for a wrong zone. */
  latest: number;
}

export interface Sink {
  /** `fact` must survive JSON unchanged, and must not be changed afterwards. */
  fact<Fact>(kind: EntityType<Fact, unknown, unknown>, id: string, fact: Fact): void;
  problem(problem: Problem): void;
  /** States that the file rightly gives no fact, as a listing of an empty queue does. Without either, it is not `read`. */
  empty?(): void;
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
  /** What `sync` passes the file through. It has no default, so that a new format cannot be uploaded unexamined. */
  redact: (() => Redactor) | "no-secrets";
  /**
   * For a log that is renamed as it rotates, and otherwise only grows: a path that its head gives this file under any
   * of its names, and no other file. `sync` sends it there, so that a rotation overwrites and repeats nothing.
   */
  lastingPath?(head: Buffer, path: string): string | null;
  open(file: FileContext, sink: Sink, saved: Json): Reader;
}

/**
 * Takes the secrets out of one file, a line at a time. Text is Latin-1, so each byte that stays is kept as it was.
 * For a log that grows, the output for the start of a file must be the start of the output for all of it: then the
 * object in the bucket grows by appending too.
 */
export interface Redactor {
  /** Gets a line with its ending; the file's last may have none. */
  line(line: string): string;
  /** True if these lines need no look at all. This is what keeps a large, clean log fast. */
  passes?(lines: string): boolean;
  /** What was held back. */
  end?(): string;
  /** A very long line may be given in pieces that end with this. */
  breaksAfter?: string;
}
