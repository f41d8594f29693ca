// The lines of one ad in the long form. Two thirds of them are not read, so names are told apart without making strings.
import { decodeText } from "../../../../parse/text.ts";
import { Ad, Expression } from "../classad/ad.ts";
import { ALLOWED_ATTRIBUTES } from "./attributes.ts";

const [TAB, LF, SPACE, QUOTE, DOT, ZERO, EQUALS] = [9, 10, 32, 34, 46, 48, 61];
const NUMBER = /^-?\d+(?:\.\d*)?(?:e[+-]?\d+)?$/i;
const STRING = /^"(?:[^"]|(?<=\\)")*"$/;
const MAX_EXACT_DIGITS = 15;

const INDEX_BY_NAME = Object.fromEntries(ALLOWED_ATTRIBUTES.map((name, index) => [name, index]));

const isBlank = (byte: number | undefined) => byte === SPACE || byte === TAB;

// A trie of the allowed names, in either case. Each node is a row of `CHILDREN`, with a cell for each ASCII byte.
const ROW_BITS = 7;
const [NO_NAME, ROOT] = [0, 1];
const MAX_NODES = ALLOWED_ATTRIBUTES.join("").length + 2;
const CHILDREN = new Uint16Array(MAX_NODES << ROW_BITS);
/** One more than the place in `ALLOWED_ATTRIBUTES` of the name that ends at a node, or 0. */
const NAME_AT = new Uint8Array(MAX_NODES);

/** Waits for the first ad, as most commands never read one. */
function buildTrie(): void {
  let nodes = ROOT + 1;
  for (const [index, name] of ALLOWED_ATTRIBUTES.entries()) {
    let node = ROOT;
    for (const char of name) {
      const row = node << ROW_BITS;
      node = CHILDREN[row + char.charCodeAt(0)] || nodes++;
      CHILDREN[row + char.toLowerCase().charCodeAt(0)] = CHILDREN[row + char.toUpperCase().charCodeAt(0)] = node;
    }
    NAME_AT[node] = index + 1;
  }
}
let hasTrie = false;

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
    if (!hasTrie) buildTrie();
    hasTrie = true;
    // Every line before this has a newline, which stops the loops.
    const end = bytes.lastIndexOf(LF);
    for (let line = from; ; ) {
      if (line > end) return line;
      let at = line;
      let byte = bytes[at] as number;
      while (isBlank(byte)) byte = bytes[++at] as number;
      let node = ROOT;
      for (; node !== NO_NAME && byte > SPACE && byte !== EQUALS; byte = bytes[++at] as number) {
        node = byte < 1 << ROW_BITS ? (CHILDREN[(node << ROW_BITS) + byte] as number) : NO_NAME;
      }
      while (byte > SPACE && byte !== EQUALS) byte = bytes[++at] as number;
      while (isBlank(byte)) byte = bytes[++at] as number;
      if (byte !== EQUALS || node === ROOT) return line;
      let valueStart = ++at;
      while (bytes[at] !== LF) at++;
      line = at + 1;

      const index = (NAME_AT[node] as number) - 1;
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
    return this.allowed[INDEX_BY_NAME[name] ?? -1];
  }
}
