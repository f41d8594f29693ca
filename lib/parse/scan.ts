import { type FileContext, HEAD_BYTES, type Reader, type Sink } from "../core/format.ts";
import type { KnownFormat } from "../core/system.ts";
import type { Json } from "../util/json.ts";
import { unpackedName } from "./decode.ts";
import { detectFormat, LAST_RESORT_CLAIM } from "./detect.ts";
import { LimitExceeded } from "./faults.ts";
import { withoutByteOrderMark } from "./text.ts";

/** A place between two records, from which a new scan can go on. */
export interface Position {
  format: string | null;
  offset: number;
  saved: Json;
  /** The records so far have given no fact. */
  noFacts?: true;
}

/** `received` is when the file was uploaded; by default, now. */
type ScannedFile = Omit<FileContext, "latest"> & { received?: number };

/** The widest gap between two time zones. */
const ZONE_SLACK_SECONDS = 26 * 3600;

const START: Position = { format: null, offset: 0, saved: null };

/** How much of what it has read a scan remembers, so that the file can be recognised later. */
const BEHIND_BYTES = 4096;

/** Past this size the buffer is given room for the largest record at once. */
const GROWN_IN_STEPS_BYTES = 8 * 2 ** 20;

const BYTE_ORDER_MARK_BYTES = 3;

const NO_BYTES = Buffer.alloc(0);

function isBlank(bytes: Buffer): boolean {
  return bytes.every((byte) => byte === 0x20 || (byte >= 0x09 && byte <= 0x0d));
}

/** Tells one file's format and feeds its reader, holding back what the reader cannot use yet. */
export class Scan {
  known: KnownFormat | null = null;
  /** The head has been seen and no format claims it: pushing more is of no use. */
  unknown = false;
  private reader: Reader | null = null;
  private readonly file: FileContext;
  /** Holds the bytes behind `offset` up to `heldFrom`, then the unread ones up to `heldTo`. */
  private buffer: Buffer;
  private heldFrom: number;
  private heldTo: number;
  private offset: number;
  private hasRecords: boolean;
  /** A fact was given, or the reader has stated that there is rightly none. */
  private hasFacts: boolean;

  constructor(
    private readonly formats: readonly KnownFormat[],
    { path, zone, modified, modifiedFraction, received = Date.now() / 1000 }: ScannedFile,
    private readonly sink: Sink,
    from: Position = START,
    behind: Buffer = NO_BYTES,
  ) {
    const latest = Math.floor(received) + ZONE_SLACK_SECONDS;
    this.file = { path: unpackedName(path), zone, modified, modifiedFraction, latest };
    this.buffer = behind.length > 0 ? Buffer.from(behind) : NO_BYTES;
    this.heldFrom = this.heldTo = behind.length;
    this.offset = from.offset;
    this.hasRecords = from.format !== null;
    this.hasFacts = this.hasRecords && !from.noFacts;
    if (from.format !== null) {
      const known = formats.find(({ format }) => format.name === from.format);
      if (!known) throw new Error(`Stored data names a format "${from.format}" that this version does not know`);
      this.open(known, from.saved);
    }
  }

  /** Until a record has been read this is the start, where the format is told anew from a longer head. */
  get position(): Position {
    if (!this.known || !this.reader || !this.hasRecords) return START;
    const position = { format: this.known.format.name, offset: this.offset, saved: this.reader.save() };
    return this.hasFacts ? position : { ...position, noFacts: true };
  }

  /** A format has claimed the file and made nothing of it. A blank file and a job's own output may well say nothing. */
  get tookNothing(): boolean {
    return this.known !== null && !this.hasFacts && !this.known.format.supporting && !isBlank(this.recentBytes);
  }

  /** The end of the whole records read. */
  get readTo(): number {
    return this.offset;
  }

  /** The end of the bytes pushed. */
  get seenTo(): number {
    return this.offset + this.heldTo - this.heldFrom;
  }

  /** The bytes from `BEHIND_BYTES` before `position`, or from the file's start, up to `seenTo`. */
  get recentBytes(): Buffer {
    return this.buffer.subarray(0, this.heldTo);
  }

  /** What `finish` would read may be a record that is still being written. */
  get endsMidRecord(): boolean {
    return this.known !== null && !this.known.format.whole && !isBlank(this.held);
  }

  push(chunk: Buffer): void {
    this.append(chunk);
    if (!this.reader && this.heldTo >= HEAD_BYTES + BYTE_ORDER_MARK_BYTES) this.detect();
    this.readHeld();
  }

  /** Takes all of a file in the place of `push`, without a copy. The bytes are the scan's to overwrite. */
  adopt(bytes: Buffer): void {
    this.buffer = bytes;
    this.heldTo = bytes.length;
  }

  /** There are no more bytes, for now. */
  end(): void {
    if (this.reader || this.unknown) return;
    this.detect();
    // An empty file is a log that has no records yet.
    if (this.unknown && isBlank(this.held)) this.unknown = false;
    this.readHeld();
  }

  /** Emits the facts that a longer file would take back. False if a half-written record stays unread. */
  finish(): boolean {
    const isComplete = this.guarded((reader) => reader.finish(this.held, this.offset)) ?? true;
    // Such as a README that quotes a line of a listing.
    if (this.tookNothing && this.isWeakClaim()) [this.known, this.unknown] = [null, true];
    return isComplete;
  }

  recordCounts(): Record<string, number> {
    return this.reader?.recordCounts?.() ?? {};
  }

  private get held(): Buffer {
    return this.buffer.subarray(this.heldFrom, this.heldTo);
  }

  private append(chunk: Buffer): void {
    const needed = this.heldTo + chunk.length;
    if (needed > this.buffer.length) {
      // Pages cost nothing until they are written, while each further step would hold the bytes twice.
      const most = needed > GROWN_IN_STEPS_BYTES ? (this.known?.format.maxHeldBytes ?? 0) + GROWN_IN_STEPS_BYTES : 0;
      const larger = Buffer.allocUnsafe(Math.max(most, Math.ceil(needed * 1.5)));
      this.buffer.copy(larger, 0, 0, this.heldTo);
      this.buffer = larger;
    }
    this.heldTo += chunk.copy(this.buffer, this.heldTo);
  }

  private detect(): void {
    const { held } = this;
    const text = this.offset === 0 ? withoutByteOrderMark(held) : held;
    if (this.offset === 0) this.offset = this.heldFrom = held.length - text.length;
    const known = detectFormat(this.formats, text.subarray(0, HEAD_BYTES), this.file.path);
    if (known) this.open(known, null);
    else this.unknown = true;
  }

  private isWeakClaim(): boolean {
    const claim = this.offset === 0 && this.known?.format.claim(this.held.subarray(0, HEAD_BYTES), this.file.path);
    return Number(claim) >= LAST_RESORT_CLAIM;
  }

  private open(known: KnownFormat, saved: Json): void {
    this.known = known;
    const { sink } = this;
    const empty = () => {
      this.hasFacts = true;
    };
    const fact: Sink["fact"] = (type, id, value) => {
      this.hasFacts = true;
      sink.fact(type, id, value);
    };
    const { record, takesCompacted } = sink;
    const watched: Sink = { fact, empty, problem: (problem) => sink.problem(problem), record, takesCompacted };
    this.reader = known.format.open(this.file, watched, saved);
  }

  private readHeld(): void {
    if (!this.known) return;
    const { whole, maxHeldBytes } = this.known.format;
    const used = whole ? 0 : (this.guarded((reader) => reader.read(this.held, this.offset)) ?? 0);
    if (used > 0) {
      this.hasRecords = true;
      this.offset += used;
      const dropped = Math.max(0, this.heldFrom + used - BEHIND_BYTES);
      this.buffer.copyWithin(0, dropped, this.heldTo);
      this.heldFrom += used - dropped;
      this.heldTo -= dropped;
    }
    if (this.heldTo - this.heldFrom > maxHeldBytes) {
      const limit = `the limit of ${Math.round(maxHeldBytes / 2 ** 20)} MB for ${this.known.format.name}`;
      throw new LimitExceeded("too-large", `${whole ? "The file" : "A record"} is larger than ${limit}`);
    }
  }

  /** A parser that throws would throw again on every retry, so that refuses its file and no other. */
  private guarded<T>(use: (reader: Reader) => T): T | undefined {
    try {
      return this.reader ? use(this.reader) : undefined;
    } catch (error) {
      throw new LimitExceeded("parser-failure", `The ${this.known?.format.name} parser failed: ${String(error)}`);
    }
  }
}
