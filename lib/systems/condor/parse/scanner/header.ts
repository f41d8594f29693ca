// The first line of an event: `005 (1234.007.000) 2025-03-03 09:53:46 Job terminated.`
import { COLON, DASH, DOT, isDigit, OPEN, SPACE, ZERO } from "./cursor.ts";
import { setField } from "./fields.ts";
import {
  CLUSTER,
  CODE,
  DAY,
  HOUR,
  IS_SAME_MOMENT,
  IS_UTC,
  MINUTE,
  MONTH,
  PROC,
  SECOND,
  SUBPROC,
  YEAR,
} from "./layout.ts";
import { byteAt, type Int, isRepeated } from "./platform.ts";

const CLOSE = 41;
const SLASH = 47;
const LETTER_T = 84;
const LETTER_Z = 90;
/** No header with a time is shorter. */
const MIN_REPEAT = "000 (1.0.0) 01/01 00:00:00".length;
const MAX_ID_DIGITS = 20;
const MAX_INT = 0x7fffffff;
const MAX_INT_TENTH = 214748364;
/** The clock refuses such a second. */
const UNREADABLE = 99;

/** Returns the place after the part and its `closer`, or 0. */
function readIdPart(name: Int, from: Int, closer: Int): Int {
  const first = byteAt(from) === DASH ? from + 1 : from;
  let value = 0;
  let at = first;
  for (; isDigit(byteAt(at)); at++) {
    const digit = byteAt(at) - ZERO;
    if (at - first > MAX_ID_DIGITS || value > MAX_INT_TENTH || value * 10 > MAX_INT - digit) return 0;
    value = value * 10 + digit;
  }
  setField(name, first === from ? value : 0 - value);
  return at > first && byteAt(at) === closer ? at + 1 : 0;
}

function twoDigits(at: Int): Int {
  return isDigit(byteAt(at)) && isDigit(byteAt(at + 1)) ? byteAt(at) * 10 + byteAt(at + 1) - 11 * ZERO : -1;
}

/** Returns where the time ends, or 0. */
function readTime(from: Int): Int {
  let at = from;
  if (byteAt(at + 2) === SLASH) {
    setField(YEAR, 0);
  } else {
    const century = twoDigits(at);
    const year = twoDigits(at + 2);
    if (century <= 0 || year < 0 || byteAt(at + 4) !== DASH || byteAt(at + 7) !== DASH) return 0;
    setField(YEAR, century * 100 + year);
    at += 5;
  }
  if (byteAt(at + 5) !== SPACE && byteAt(at + 5) !== LETTER_T) return 0;
  if (byteAt(at + 8) !== COLON || byteAt(at + 11) !== COLON) return 0;
  const month = twoDigits(at);
  const day = twoDigits(at + 3);
  const hour = twoDigits(at + 6);
  const minute = twoDigits(at + 9);
  const second = twoDigits(at + 12);
  if ((month | day | hour | minute | second) < 0) return 0;
  setField(MONTH, month);
  setField(DAY, day);
  setField(HOUR, hour);
  setField(MINUTE, minute);
  setField(SECOND, second);
  at += 14;
  if (byteAt(at) === DOT) {
    at++;
    while (isDigit(byteAt(at))) at++;
  }
  setField(IS_UTC, byteAt(at) === LETTER_Z ? 1 : 0);
  if (byteAt(at) === LETTER_Z) at++;
  return byteAt(at) <= SPACE ? at : 0;
}

function readCode(from: Int): void {
  setField(CODE, (byteAt(from) - ZERO) * 100 + twoDigits(from + 1));
}

/**
 * Reads the header at `from` if, but for its code, it repeats the `length` bytes of the header at `previous`, which is
 * what the fields still describe.
 */
export function readRepeatedHeader(from: Int, previous: Int, length: Int): boolean {
  if (length < MIN_REPEAT || !looksLikeHeader(from) || !isRepeated(from + 4, previous + 4, length - 3)) return false;
  readCode(from);
  setField(IS_SAME_MOMENT, 1);
  return true;
}

/** Cheap enough to ask of every line. */
export function looksLikeHeader(at: Int): boolean {
  return isDigit(byteAt(at)) && byteAt(at + 4) === OPEN && byteAt(at + 3) === SPACE && twoDigits(at + 1) >= 0;
}

/** Fills the id's fields and returns the place after it; 0 if the line has no code and id, and so is no header. */
export function readId(from: Int): Int {
  if (!looksLikeHeader(from)) return 0;
  let at = readIdPart(CLUSTER, from + 5, DOT);
  if (at !== 0) at = readIdPart(PROC, at, DOT);
  if (at !== 0) at = readIdPart(SUBPROC, at, CLOSE);
  return at !== 0 && byteAt(at) === SPACE ? at : 0;
}

/**
 * Fills the header's fields and returns where its wording begins; 0 if no header starts at `from`.
 * A line with a code and an id but a garbled time is still a header.
 */
export function readHeader(from: Int): Int {
  const at = readId(from);
  if (at === 0) return 0;
  readCode(from);
  setField(IS_SAME_MOMENT, 0);
  const wording = readTime(at + 1);
  if (wording !== 0) return wording;
  setField(SECOND, UNREADABLE);
  return from + 4;
}
