// The lines of one ad in the long form. Two thirds of them are not read, so names are told apart without making strings.
import { ByteCache, findByte, Phrase, viewOf } from "../../../../parse/byte-search.ts";
import { decodeText } from "../../../../parse/text.ts";
import { Ad, Expression } from "../classad/ad.ts";
import { ALLOWED_ATTRIBUTES } from "./attributes.ts";

const [TAB, LF, SPACE, QUOTE, DOT, ZERO, EQUALS] = [9, 10, 32, 34, 46, 48, 61];
const NUMBER = /^-?\d+(?:\.\d*)?(?:e[+-]?\d+)?$/i;
const STRING = /^"(?:[^"]|(?<=\\)")*"$/;
const MAX_EXACT_DIGITS = 15;

const INDEX_BY_NAME = Object.fromEntries(ALLOWED_ATTRIBUTES.map((name, index) => [name, index]));

const isBlank = (byte: number | undefined) => byte === SPACE || byte === TAB;

const LOWER_CASE_NAMES = ALLOWED_ATTRIBUTES.map((name) => name.toLowerCase());

/** The start of a line, up to its `=`. Ads list their attributes in much the same order, so each predicts the next. */
class Label extends Phrase {
  next: Label | undefined;
  /** The name's place in `ALLOWED_ATTRIBUTES`, or -1. */
  readonly index: number;

  constructor(bytes: Buffer) {
    super(bytes);
    this.index = LOWER_CASE_NAMES.indexOf(/[^ \t=]+/.exec(bytes.toString("latin1"))?.[0].toLowerCase() ?? "");
  }
}

const BEFORE_FIRST_LINE = new Label(Buffer.alloc(0));
const labels = new ByteCache(12, (bytes, from, to) => new Label(bytes.subarray(from, to)));

/** The label of the line at `from`, if it has one. The line's newline stops the loops. */
function labelAt(bytes: Buffer, view: DataView, from: number): Label | undefined {
  let at = from;
  while (isBlank(bytes[at])) at++;
  const nameStart = at;
  while ((bytes[at] as number) > SPACE && bytes[at] !== EQUALS) at++;
  if (at === nameStart) return undefined;
  while (isBlank(bytes[at])) at++;
  return bytes[at] === EQUALS ? labels.get(bytes, view, from, at + 1) : undefined;
}

/** In a string, `\"` is a quote unless it ends the line, and any other backslash is itself. */
function spelledValue(bytes: Buffer, from: number, to: number): unknown {
  const isQuoted = bytes[from] === QUOTE;
  if (isQuoted && findByte(viewOf(bytes), from + 1, to, QUOTE) === to - 1) return decodeText(bytes, from + 1, to - 1);
  const text = bytes.toString("latin1", from, to);
  if (isQuoted && STRING.test(text)) return decodeText(bytes, from + 1, to - 1).replaceAll('\\"', '"');
  if (NUMBER.test(text)) return Number(text);
  return /^(?:true|false)$/i.test(text) ? text.length === 4 : new Expression(text);
}

/** Users, sites and expressions come again and again, and decoding them is slow. */
const spelledValues = new ByteCache(10, spelledValue);

/** Most values are whole numbers, written as `36` or `36.0`. */
function valueAt(bytes: Buffer, view: DataView, from: number, to: number): unknown {
  if (from >= to) return spelledValue(bytes, from, to);
  const end = bytes[to - 2] === DOT && bytes[to - 1] === ZERO ? to - 2 : to;
  let whole = 0;
  let at = from;
  for (; at < end; at++) {
    const digit = (bytes[at] ?? 0) - ZERO;
    if (digit < 0 || digit > 9) break;
    whole = whole * 10 + digit;
  }
  return at === end && end > from && end - from <= MAX_EXACT_DIGITS ? whole : spelledValues.get(bytes, view, from, to);
}

const ID_INDEXES = [INDEX_BY_NAME.ClusterId, INDEX_BY_NAME.ProcId];

/** Holds only the allowed attributes, which must be asked for as `ALLOWED_ATTRIBUTES` spells them. */
export class LongAd extends Ad {
  isEmpty = true;
  /** It has two ids, so one ad broke off and the next went on. */
  isTwoAds = false;
  private readonly allowed = new Array<unknown>(ALLOWED_ATTRIBUTES.length);

  override set(name: string, value: unknown): void {
    this.allowed[INDEX_BY_NAME[name] ?? -1] = value;
  }

  /** Reads `Name = value` lines from `from` on, and returns the start of the first line that is none or has no end. */
  readLines(bytes: Buffer, from: number): number {
    const view = viewOf(bytes);
    const end = bytes.lastIndexOf(LF) + 1;
    let label = BEFORE_FIRST_LINE;
    for (let line = from; ; ) {
      if (line >= end) return line;
      let { next } = label;
      if (next === undefined || !next.isAt(view, line, end)) {
        next = labelAt(bytes, view, line);
        if (next === undefined) return line;
        label.next = next;
      }
      label = next;
      let valueStart = line + label.length;
      let at = findByte(view, valueStart, end, LF);
      line = at + 1;

      const { index } = label;
      if (index === -1) continue;
      while (isBlank(bytes[valueStart])) valueStart++;
      while (at > valueStart && (bytes[at - 1] as number) <= SPACE) at--;
      const value = valueAt(bytes, view, valueStart, at);
      const before = this.allowed[index];
      if (before !== undefined && before !== value && ID_INDEXES.includes(index)) this.isTwoAds = true;
      this.allowed[index] = value;
      this.isEmpty = false;
    }
  }

  protected override get(name: string): unknown {
    return this.allowed[INDEX_BY_NAME[name] ?? -1];
  }
}
