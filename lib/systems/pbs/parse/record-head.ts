import { wallTime } from "../../../util/zone.ts";
import { digitsEnd, isDigit } from "./values.ts";

const NEWLINE = 10;
const DOT = 46;
const SLASH = 47;
const ZERO = 48;
const SEMICOLON = 59;
const STAMP = Buffer.from("00/00/0000 00:00:00");
const MAX_ID_BYTES = 500;

function twoDigits(bytes: Buffer, at: number): number {
  return ((bytes[at] as number) - ZERO) * 10 + (bytes[at + 1] as number) - ZERO;
}

/** Where the parts of `MM/DD/YYYY HH:MM:SS;T;id;` are. One object serves for line after line. */
export class RecordHead {
  from = 0;
  letter = 0;
  idFrom = 0;
  /** The end of the id less its server's domain, as `entityIdOf` has it. */
  entityIdTo = 0;
  idTo = 0;
  private date = -1;
  private midnight: number | null = null;

  /** Finds the first head: grep, syslog or a crash's NUL bytes can come before it. */
  find(bytes: Buffer, from: number, to: number): boolean {
    for (let at = from; at + STAMP.length < to; at++) {
      if (bytes[at + 2] === SLASH && this.isAt(bytes, at, to)) return true;
    }
    return false;
  }

  /** The stamp as if it were UTC, or null if there is no such date or time. */
  wallTime(bytes: Buffer): number | null {
    const { from } = this;
    const month = twoDigits(bytes, from);
    const day = twoDigits(bytes, from + 3);
    const year = twoDigits(bytes, from + 6) * 100 + twoDigits(bytes, from + 8);
    const date = (year * 100 + month) * 100 + day;
    if (date !== this.date) [this.date, this.midnight] = [date, wallTime(year, month, day, 0, 0, 0)];
    const hour = twoDigits(bytes, from + 11);
    const minute = twoDigits(bytes, from + 14);
    const second = twoDigits(bytes, from + 17);
    if (this.midnight === null || hour > 23 || minute > 59 || second > 60) return null;
    return this.midnight + hour * 3600 + minute * 60 + second;
  }

  private isAt(bytes: Buffer, from: number, to: number): boolean {
    for (let index = 0; index < STAMP.length; index++) {
      const expected = STAMP[index];
      if (expected === ZERO ? !isDigit(bytes[from + index]) : bytes[from + index] !== expected) return false;
    }
    let at = from + STAMP.length;
    if (bytes[at] === DOT) at = digitsEnd(bytes, at + 1, to);
    if (at + 4 >= to || bytes[at] !== SEMICOLON || bytes[at + 2] !== SEMICOLON) return false;
    const letter = bytes[at + 1] as number;
    if ((letter | 32) < 97 || (letter | 32) > 122) return false;

    const idFrom = at + 3;
    const limit = Math.min(to, idFrom + MAX_ID_BYTES);
    let dots = 0;
    let entityIdTo = 0;
    for (at = idFrom; at < limit; at++) {
      const byte = bytes[at];
      if (byte === SEMICOLON || byte === NEWLINE) break;
      if (byte === DOT && ++dots === 2) entityIdTo = at;
    }
    if (at === idFrom || at === limit || bytes[at] !== SEMICOLON) return false;
    this.from = from;
    this.letter = letter;
    this.idFrom = idFrom;
    this.entityIdTo = entityIdTo || at;
    this.idTo = at;
    return true;
  }
}
