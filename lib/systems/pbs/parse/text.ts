import { ByteCache, viewOf } from "../../../parse/byte-search.ts";
import { decodeText } from "../../../parse/text.ts";
import { fromText } from "./values.ts";

/** Far above PBS's own limits on names. */
const MAX_TEXT_BYTES = 512;
/** Of a value in a snapshot. `exec_vnode` of a job on ten thousand nodes is under 1 MB. */
export const MAX_VALUE_BYTES = 4 * 1024 * 1024;

const names = new ByteCache(12, decodeText);
const ownNames = new ByteCache(13, decodeText);

/** A name. Most recur, and finding one costs less than making a string and keeping it. Empty text is no name. */
export function pooledBytes(bytes: Buffer, from: number, to: number): string | undefined {
  return from < to ? names.get(bytes, viewOf(bytes), from, Math.min(to, from + MAX_TEXT_BYTES)) : undefined;
}

/** A name that is mostly one job's own, which would crowd the others out and is seldom met again soon. */
export function ownName(bytes: Buffer, from: number, to: number): string | undefined {
  return from < to ? ownNames.get(bytes, viewOf(bytes), from, Math.min(to, from + MAX_TEXT_BYTES)) : undefined;
}

/** Also cuts a slice loose from its line, all of which V8 would otherwise keep alive. */
export function pooled(text: string | undefined): string | undefined {
  return fromText(pooledBytes, text);
}

/** Each line without its ending, cut to the longest value, and the offset of its start. */
export function* linesOf(bytes: Buffer, start = 0): Generator<[line: string, offset: number]> {
  for (let from = start; from < bytes.length; ) {
    const newline = bytes.indexOf(10, from);
    const to = newline === -1 ? bytes.length : newline;
    const end = to > from && bytes[to - 1] === 13 ? to - 1 : to;
    yield [decodeText(bytes, from, Math.min(end, from + MAX_VALUE_BYTES)), from];
    from = to + 1;
  }
}
