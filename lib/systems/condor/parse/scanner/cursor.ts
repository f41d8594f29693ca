// Walking along a line. Every line ends with an LF, which stops these loops.
import { LINE_STARTS } from "./layout.ts";
import { byteAt, type Int, type Real, wordAt } from "./platform.ts";

export const SPACE = 32;
export const QUOTE = 34;
export const OPEN = 40;
export const DASH = 45;
export const DOT = 46;
export const ZERO = 48;
export const COLON = 58;
export const AT_SIGN = 64;
const TAB = 9;
const PLUS = 43;
const LETTER_E = 101;

/** What `readNumber` gives where there is none. It is outside the amounts that are kept. */
export const NO_NUMBER: Real = 1e300;

/** Where the last number that was read ends. */
export let after: Int = 0;

export function lineStart(line: Int): Int {
  return wordAt(LINE_STARTS + 4 * line);
}

/** Before any blanks and CR that close the line. */
export function lineEnd(line: Int): Int {
  const start = lineStart(line);
  let end = lineStart(line + 1) - 1;
  while (end > start && byteAt(end - 1) <= SPACE) end--;
  return end;
}

export function skipBlanks(from: Int): Int {
  let at = from;
  while (byteAt(at) === SPACE || byteAt(at) === TAB) at++;
  return at;
}

/** Past the line's indent. */
export function textStart(line: Int): Int {
  return skipBlanks(lineStart(line));
}

export function isDigit(byte: Int): boolean {
  return byte >= ZERO && byte <= ZERO + 9;
}

export function lowerCase(byte: Int): Int {
  return byte | 0x20;
}

/** The first `byte` in `[from, to)`, else `to`. */
export function find(byte: Int, from: Int, to: Int): Int {
  let at = from;
  while (at < to && byteAt(at) !== byte) at++;
  return at;
}

function appendDigits(value: Real, from: Int): Real {
  let result = value;
  let at = from;
  for (; isDigit(byteAt(at)); at++) result = result * 10 + (byteAt(at) - ZERO);
  after = at;
  return result;
}

/** With an optional minus sign. */
export function readInteger(from: Int): Real {
  const first = byteAt(from) === DASH ? from + 1 : from;
  const value = appendDigits(0, first);
  if (after === first) return NO_NUMBER;
  return first === from ? value : 0 - value;
}

/** A number of zero or more that may have a fraction and an exponent. */
export function readNumber(from: Int): Real {
  let digits = appendDigits(0, from);
  if (after === from) return NO_NUMBER;
  let exponent: Real = 0;
  if (byteAt(after) === DOT) {
    const fraction = after + 1;
    digits = appendDigits(digits, fraction);
    exponent -= after - fraction;
  }
  if (lowerCase(byteAt(after)) === LETTER_E)
    exponent += readInteger(byteAt(after + 1) === PLUS ? after + 2 : after + 1);
  if (!(exponent > -100 && exponent < 100)) return NO_NUMBER;
  let scale: Real = 1;
  for (let step: Real = 0; step < exponent || step < -exponent; step++) scale *= 10;
  return exponent < 0 ? digits / scale : digits * scale;
}
