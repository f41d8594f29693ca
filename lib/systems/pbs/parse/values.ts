/** Reads a value from its bytes. Accounting logs hold millions, so no string is made of one that is a number. */
export type ValueReader<T> = (bytes: Buffer, from: number, to: number) => T | undefined;

const ZERO = 48;
const MINUS = 45;
const DOT = 46;
const COLON = 58;
/** Longer numbers would not stay exact once they are summed. */
const MAX_DIGITS = 12;
const MAX_SECONDS = 1e10;
const YEAR_10000 = 253_402_300_800;

/** For the snapshots, whose values are text. */
export function fromText<T>(read: ValueReader<T>, text: string | undefined): T | undefined {
  if (text === undefined) return undefined;
  const bytes = Buffer.from(text);
  return read(bytes, 0, bytes.length);
}

export function isDigit(byte: number | undefined): boolean {
  return byte !== undefined && byte >= ZERO && byte <= ZERO + 9;
}

/** Where `byte` first is, or `to`. */
export function find(bytes: Buffer, from: number, to: number, byte: number): number {
  let at = from;
  while (at < to && bytes[at] !== byte) at++;
  return at;
}

export function digitsEnd(bytes: Buffer, from: number, to: number): number {
  let at = from;
  while (at < to && isDigit(bytes[at])) at++;
  return at;
}

/** Digits alone. */
export function whole(bytes: Buffer, from: number, to: number): number | undefined {
  if (from >= to || to - from > MAX_DIGITS) return undefined;
  let value = 0;
  for (let at = from; at < to; at++) {
    const digit = (bytes[at] as number) - ZERO;
    if (digit < 0 || digit > 9) return undefined;
    value = value * 10 + digit;
  }
  return value;
}

export function signed(bytes: Buffer, from: number, to: number): number | undefined {
  if (bytes[from] !== MINUS) return whole(bytes, from, to);
  const size = whole(bytes, from + 1, to);
  return size && -size;
}

/** PBS writes 0 for a time that has not come. */
export function epochOrZero(bytes: Buffer, from: number, to: number): number | undefined {
  const value = whole(bytes, from, to);
  return value !== undefined && value < YEAR_10000 ? value : undefined;
}

export function epoch(bytes: Buffer, from: number, to: number): number | undefined {
  return epochOrZero(bytes, from, to) || undefined;
}

/** `[[[DD:]HH:]MM:]SS[.fraction]`, with parts of any width. */
export function durationSeconds(bytes: Buffer, from: number, to: number): number | undefined {
  let days = 0;
  let hours = 0;
  let minutes = 0;
  let seconds = 0;
  let digits = 0;
  let colons = 0;
  for (let at = from; at < to; at++) {
    const byte = bytes[at] as number;
    if (isDigit(byte)) {
      seconds = seconds * 10 + byte - ZERO;
      digits++;
    } else if (byte === COLON && digits > 0 && ++colons <= 3) {
      days = hours;
      hours = minutes;
      minutes = seconds;
      seconds = digits = 0;
    } else if (byte === DOT && at + 1 < to && digitsEnd(bytes, at + 1, to) === to) break;
    else return undefined;
  }
  const total = ((days * 24 + hours) * 60 + minutes) * 60 + seconds;
  return digits > 0 && total < MAX_SECONDS ? total : undefined;
}

const LOWER_CASE = 32;
const KILOBYTES = new Map([..."kmgtp"].map((prefix, power) => [prefix.charCodeAt(0), 1024 ** power]));
const BYTES = 98;
const WORDS = 119;
const MAX_KILOBYTES = 1024 ** 4 * 100;

/** `30gb`, `512kw` (a word is 8 bytes), `12.27M` or plain bytes, to the nearest kilobyte. */
export function sizeKb(bytes: Buffer, from: number, to: number): number | undefined {
  const point = digitsEnd(bytes, from, to);
  let at = point < to && bytes[point] === DOT ? digitsEnd(bytes, point + 1, to) : point;
  if (point === from) return undefined;
  let size = (at === point ? whole(bytes, from, at) : undefined) ?? Number(bytes.toString("latin1", from, at));
  const scale = at < to ? KILOBYTES.get((bytes[at] as number) | LOWER_CASE) : undefined;
  if (scale) at++;
  size *= scale ?? 1 / 1024;
  const unit = at < to ? (bytes[at++] as number) | LOWER_CASE : BYTES;
  const isSize = at === to && (unit === BYTES || unit === WORDS) && size <= MAX_KILOBYTES;
  return isSize ? Math.round(unit === WORDS ? size * 8 : size) : undefined;
}
