import { deflateRawSync, inflateRawSync } from "node:zlib";
import { DICTIONARY } from "./dictionary.ts";

/** Setting up deflate's full-size tables takes longer than packing one job. */
const SMALL = { dictionary: DICTIONARY, windowBits: 13, memLevel: 4, level: 6, chunkSize: 1200 };
const LARGE = { dictionary: DICTIONARY, level: 5 };
const SMALL_BYTES = 8192;

export function pack(value: unknown): Buffer {
  const json = JSON.stringify(value);
  return deflateRawSync(json, json.length < SMALL_BYTES ? SMALL : LARGE);
}

export function unpack<T>(bytes: Uint8Array): T {
  const chunkSize = bytes.length < 1024 ? 4000 : 65_536;
  return JSON.parse(inflateRawSync(bytes, { dictionary: DICTIONARY, chunkSize }).toString()) as T;
}
