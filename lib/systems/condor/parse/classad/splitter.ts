import { decodeText } from "../../../../parse/text.ts";
import { type DamageLog, MAX_RECORD_BYTES } from "../damage.ts";
import { withoutNuls } from "../text/nuls.ts";
import type { Ad } from "./ad.ts";

/** Real events nest two deep. */
export const MAX_NESTING = 64;
/** Text between records is judged from this much of it, or from the rest of its line. */
const LOOKAHEAD = 256;
/** Bounds the string that is made of a large read. */
const WINDOW_BYTES = 2 * MAX_RECORD_BYTES;

/** Where a record ends; if it is not whole, where it breaks off. */
export interface Frame {
  end: number;
  whole: boolean;
  tooDeep?: true;
}

/**
 * A record that was cut off where a value was due takes the next record for that value. In an indented log, that
 * shows when the value is closed at the start of a line.
 */
export function closesRecord(text: string, closer: number): boolean {
  return text[closer - 1] === "\n" && /^[^\n]{1,8}\n[ \t]/.test(text);
}

export interface AdSyntax {
  opener: string;
  /** What may stand between records without being damage. */
  filler: RegExp;
  /** The extent of the record that `text` begins with. Null if the text ends first. */
  frame(text: string): Frame | null;
  /** Null if the record is malformed. */
  parse(record: string): Ad | null;
}

/** Finds the XML or JSON records in a file, as `Reader.read` and `Reader.finish` do. */
export class AdSplitter {
  constructor(
    private readonly syntax: AdSyntax,
    private readonly damage: DamageLog,
    private readonly onAd: (ad: Ad, offset: number, bytes: Buffer) => void,
  ) {}

  read(bytes: Buffer, offset: number): number {
    for (let at = 0; ; ) {
      const length = this.readWindow(bytes.subarray(at, at + WINDOW_BYTES), offset + at);
      if (at + WINDOW_BYTES >= bytes.length) return at + length;
      at += length;
    }
  }

  finish(rest: Buffer): boolean {
    const text = rest.toString("latin1");
    return this.damage.skipping
      ? !text.includes(this.syntax.opener)
      : text.replace(this.syntax.filler, "").trim() === "";
  }

  private readWindow(bytes: Buffer, offset: number): number {
    const text = bytes.toString("latin1");
    let at = 0;
    for (;;) {
      while (" \t\r\n".includes(text[at] ?? "end")) at++;
      const length = text.startsWith(this.syntax.opener, at)
        ? this.readRecord(text.slice(at, at + MAX_RECORD_BYTES), bytes.subarray(at), offset + at)
        : this.skipBetweenRecords(text.slice(at), offset + at);
      if (length === 0) return at;
      at += length;
    }
  }

  /** Returns how much of the text between two records is dealt with. */
  private skipBetweenRecords(text: string, offset: number): number {
    const { opener, filler } = this.syntax;
    if (this.damage.skipping) {
      const next = text.indexOf(opener);
      return next === -1 ? Math.max(0, text.length - opener.length + 1) : next;
    }
    const ahead = text.slice(0, LOOKAHEAD);
    const length = filler.exec(ahead)?.[0].length ?? 0;
    if (length > 0 || (ahead.length < LOOKAHEAD && !ahead.includes("\n"))) return length;
    if (ahead.startsWith("\0")) this.damage.droppedNuls(offset);
    else this.damage.skipStrayText(offset);
    this.damage.skipping = true;
    return 1;
  }

  private readRecord(text: string, bytes: Buffer, offset: number): number {
    const frame = this.syntax.frame(text);
    if (frame === null) {
      if (text.length < MAX_RECORD_BYTES) return 0;
      this.damage.skipOversized(offset);
      return MAX_RECORD_BYTES - this.syntax.opener.length;
    }
    if (frame.whole) this.parseRecord(bytes.subarray(0, frame.end), offset);
    else if (frame.tooDeep) this.damage.skipTooDeep(offset, MAX_NESTING);
    else this.damage.skipUnfinished(offset);
    return frame.end;
  }

  private parseRecord(written: Buffer, offset: number): void {
    const bytes = written.includes(0) ? withoutNuls(written) : written;
    if (bytes !== written) this.damage.droppedNuls(offset);
    const ad = this.syntax.parse(decodeText(bytes));
    if (ad) this.onAd(ad, offset, bytes);
    else this.damage.skipMalformed(offset);
  }
}
