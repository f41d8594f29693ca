// The lines of one ad in the long form. Two thirds of them are not read, so names are told apart without making strings.
import { decodeText } from "../../../../parse/text.ts";
import { Ad, Expression } from "../classad/ad.ts";
import { ALLOWED_ATTRIBUTES } from "./attributes.ts";

const [TAB, LF, SPACE, QUOTE, DOT, ZERO, EQUALS] = [9, 10, 32, 34, 46, 48, 61];
const NUMBER = /^-?\d+(?:\.\d*)?(?:e[+-]?\d+)?$/i;
const STRING = /^"(?:[^"]|(?<=\\)")*"$/;
const MAX_EXACT_DIGITS = 15;

const INDEX_BY_NAME = new Map(ALLOWED_ATTRIBUTES.map((name, index) => [name, index]));
const LOWER_CASE_NAMES = ALLOWED_ATTRIBUTES.map((name) => name.toLowerCase());

const isBlank = (byte: number | undefined) => byte === SPACE || byte === TAB;
/** Letters count alike in either case. */
const folded = (byte: number | undefined) => (byte ?? 0) | 0x20;

/** A hash table of the allowed names, by their length and three of their letters. */
const bucketOf = (length: number, first: number, middle: number, last: number) =>
  (((length * 31 + first) * 31 + middle) * 31 + last) & 0xfff;
const BUCKETS = new Array<number[] | undefined>(0x1000).fill(undefined);
for (const [index, name] of LOWER_CASE_NAMES.entries()) {
  const at = (position: number) => folded(name.charCodeAt(position));
  const bucket = bucketOf(name.length, at(0), at(name.length >> 1), at(name.length - 1));
  BUCKETS[bucket] = [...(BUCKETS[bucket] ?? []), index];
}

/** The place in `ALLOWED_ATTRIBUTES` of the name in `[from, to)`, or -1. */
function indexOfName(bytes: Buffer, from: number, to: number): number {
  const length = to - from;
  const bucket =
    BUCKETS[bucketOf(length, folded(bytes[from]), folded(bytes[from + (length >> 1)]), folded(bytes[to - 1]))];
  if (bucket === undefined) return -1;
  for (const index of bucket) {
    const name = LOWER_CASE_NAMES[index] ?? "";
    let same = 0;
    while (same < length && folded(bytes[from + same]) === folded(name.charCodeAt(same))) same++;
    if (same === length && same === name.length) return index;
  }
  return -1;
}

/** Users, sites and expressions come again and again, and decoding them is slow. */
const knownValues = new Map<string, unknown>();
const MAX_KNOWN_VALUES = 1000;
const MAX_KNOWN_LENGTH = 200;

/** In a string, `\"` is a quote unless it ends the line, and any other backslash is itself. */
function spelledValue(bytes: Buffer, from: number, to: number): unknown {
  const text = bytes.toString("latin1", from, to);
  let value = knownValues.get(text);
  if (value !== undefined) return value;
  if (bytes[from] === QUOTE && STRING.test(text)) value = decodeText(bytes, from + 1, to - 1).replaceAll('\\"', '"');
  else if (NUMBER.test(text)) return Number(text);
  else value = /^(?:true|false)$/i.test(text) ? text.length === 4 : new Expression(text);
  if (knownValues.size === MAX_KNOWN_VALUES) knownValues.clear();
  if (text.length <= MAX_KNOWN_LENGTH) knownValues.set(text, value);
  return value;
}

/** Most values are whole numbers, written as `36` or `36.0`. */
function valueAt(bytes: Buffer, from: number, to: number): unknown {
  const end = bytes[to - 2] === DOT && bytes[to - 1] === ZERO ? to - 2 : to;
  let whole = 0;
  let at = from;
  for (; at < end; at++) {
    const digit = (bytes[at] ?? 0) - ZERO;
    if (digit < 0 || digit > 9) break;
    whole = whole * 10 + digit;
  }
  return at === end && end > from && end - from <= MAX_EXACT_DIGITS ? whole : spelledValue(bytes, from, to);
}

const ID_INDEXES = [INDEX_BY_NAME.get("ClusterId"), INDEX_BY_NAME.get("ProcId")];

/** Holds only the allowed attributes, which must be asked for as `ALLOWED_ATTRIBUTES` spells them. */
export class LongAd extends Ad {
  isEmpty = true;
  /** It has two ids, so one ad broke off and the next went on. */
  isTwoAds = false;
  private readonly allowed = new Array<unknown>(ALLOWED_ATTRIBUTES.length);

  override set(name: string, value: unknown): void {
    this.allowed[INDEX_BY_NAME.get(name) ?? -1] = value;
  }

  /** Reads `Name = value` lines from `from` on, and returns the start of the first line that is none or has no end. */
  readLines(bytes: Buffer, from: number): number {
    const { length } = bytes;
    for (let line = from; ; ) {
      let at = line;
      while (at < length && isBlank(bytes[at])) at++;
      const nameStart = at;
      while (at < length && (bytes[at] as number) > SPACE && bytes[at] !== EQUALS) at++;
      const nameEnd = at;
      while (at < length && isBlank(bytes[at])) at++;
      if (at >= length || bytes[at] !== EQUALS || nameEnd === nameStart) return line;
      let valueStart = ++at;
      while (at < length && bytes[at] !== LF) at++;
      if (at >= length) return line;
      line = at + 1;

      const index = indexOfName(bytes, nameStart, nameEnd);
      if (index === -1) continue;
      while (isBlank(bytes[valueStart])) valueStart++;
      while (at > valueStart && (bytes[at - 1] as number) <= SPACE) at--;
      const value = valueAt(bytes, valueStart, at);
      const before = this.allowed[index];
      if (before !== undefined && before !== value && ID_INDEXES.includes(index)) this.isTwoAds = true;
      this.allowed[index] = value;
      this.isEmpty = false;
    }
  }

  protected override get(name: string): unknown {
    return this.allowed[INDEX_BY_NAME.get(name) ?? -1];
  }
}
