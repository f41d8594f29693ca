import { type Key, Keys } from "./keys.ts";
import { findSpace, viewOf } from "./words.ts";

const SPACE = 32;
const DOUBLE_QUOTE = 34;
const SINGLE_QUOTE = 39;
const LETTER_L = 76;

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

  for (let at = start; at < end; at = findSpace(view, at, end) + 1) {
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
    if (!isRepeat) attributes[name] = bytes.toString("utf8", from, to);
  });
  return attributes;
}
