import { findByte, Phrase, viewOf } from "../../../parse/byte-search.ts";
import { decodeText } from "../../../parse/text.ts";

const SPACE = 32;
const DOUBLE_QUOTE = 34;
const SINGLE_QUOTE = 39;
const LETTER_L = 76;
const EQUALS = 61;
const KEY = /^[A-Za-z_][\w.-]*$/;
const KEYS_REMEMBERED = 2000;
const FOLLOWERS_REMEMBERED = 6;

/** The key of an attribute. A server writes its keys in a fixed order, so each learns which ones follow it. */
export class Key extends Phrase {
  readonly followers: Key[] = [];

  /** `index` is its place among the keys that were asked for, or -1. */
  constructor(
    readonly name: string,
    readonly index: number,
  ) {
    super(Buffer.from(`${name}=`));
  }
}

export class Keys {
  /** Stands before a message's first key. */
  readonly start = new Key("", -1);
  private readonly known = new Map<string, Key>();

  constructor(private readonly wanted: readonly string[]) {}

  /** The key at `from`, if there is one. Guessing it from the one before is several times faster than reading it. */
  at(bytes: Buffer, view: DataView, from: number, to: number, before: Key): Key | undefined {
    const { followers } = before;
    for (let guess = 0; guess < followers.length; guess++) {
      const key = followers[guess] as Key;
      if (key.isAt(view, from, to)) return key;
    }
    return this.read(bytes, from, to, followers);
  }

  private read(bytes: Buffer, from: number, to: number, followers: Key[]): Key | undefined {
    let end = from;
    while (end < to && bytes[end] !== SPACE && bytes[end] !== EQUALS) end++;
    if (end === to || bytes[end] !== EQUALS) return undefined;
    const name = bytes.toString("latin1", from, end);
    let key = this.known.get(name);
    if (!key) {
      if (!KEY.test(name)) return undefined;
      key = new Key(name, this.wanted.indexOf(name));
      if (this.known.size >= KEYS_REMEMBERED || name.length > 200) return key;
      this.known.set(name, key);
    }
    if (!followers.includes(key) && followers.push(key) > FOLLOWERS_REMEMBERED) followers.shift();
    return key;
  }
}

/**
 * Splits the message of an accounting record into attributes. Nothing in it is escaped and values may hold spaces,
 * so a value runs to the next key.
 */
export function scanAttributes(
  keys: Keys,
  bytes: Buffer,
  start: number,
  end: number,
  visit: (key: Key, from: number, to: number) => void,
): void {
  const view = viewOf(bytes);
  let last = keys.start;
  /** Where the value of `last` starts, while its end is not known. */
  let open = -1;
  // A quote that never closes is looked for once, or a line full of them would take quadratic time.
  let unclosedDouble = false;
  let unclosedSingle = false;

  for (let at = start; at < end; at = findByte(view, at, end, SPACE) + 1) {
    const key = keys.at(bytes, view, at, end, last);
    if (key === undefined) continue;
    if (open !== -1) visit(last, open, trimmedEnd(bytes, open, at - 1));
    last = key;
    at += key.length;
    open = at;
    const quote = at < end ? bytes[at] : 0;
    if (quote === DOUBLE_QUOTE ? unclosedDouble : quote !== SINGLE_QUOTE || unclosedSingle) continue;
    const closing = closingQuote(bytes, at, end);
    if (closing !== -1) {
      visit(key, at + 1, closing);
      open = -1;
      at = closing;
    } else if (quote === DOUBLE_QUOTE) unclosedDouble = true;
    else unclosedSingle = true;
  }
  if (open !== -1) visit(last, open, trimmedEnd(bytes, open, end));
}

function closingQuote(bytes: Buffer, opening: number, end: number): number {
  const quote = bytes[opening];
  for (let at = opening + 1; at < end; at++) {
    if (bytes[at] === quote && (at + 1 === end || bytes[at + 1] === SPACE)) return at;
  }
  return -1;
}

/** Torque 6 writes `-L tasks=2`, whose flag is no part of the value before it. */
function trimmedEnd(bytes: Buffer, from: number, to: number): number {
  const last = bytes[to - 1];
  if (last !== SPACE && last !== LETTER_L) return to;
  let end = to;
  while (end > from && bytes[end - 1] === SPACE) end--;
  const hasFlag = bytes[end - 1] === LETTER_L && end - 3 >= from && bytes.toString("latin1", end - 3, end) === " -L";
  return hasFlag ? end - 3 : end;
}

const anyKeys = new Keys([]);

/** Names can imitate keys. They come after `user` and `group` and before the rest, so those keep their first value. */
export function parseAttributes(message: string): Record<string, string> {
  const attributes: Record<string, string> = Object.create(null);
  const bytes = Buffer.from(message);
  scanAttributes(anyKeys, bytes, 0, bytes.length, ({ name }, from, to) => {
    const isRepeat = (name === "user" || name === "group") && name in attributes;
    if (!isRepeat) attributes[name] = decodeText(bytes, from, to);
  });
  return attributes;
}
