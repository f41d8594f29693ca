import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { btou } from "js-base64";
import { hideSecrets } from "./secrets.ts";

/** `btou` would leave any other text as it is, and calling it for each job's id shows in a profile. */
const NOT_ASCII = /[\x80-\xff]/;

/**
 * The one way from a log's bytes to text. `btou` reads each UTF-8 sequence and leaves any other byte as Latin-1, so a
 * value reads the same wherever the file is cut, and in a log that several programs wrote. Secrets are hidden here,
 * before a parser can shorten them or a fact can hold them.
 */
export function decodeText(bytes: Buffer, from?: number, to?: number): string {
  const text = bytes.toString("latin1", from, to);
  return hideSecrets(NOT_ASCII.test(text) ? btou(text) : text);
}

/** For a file that begins with `start`: what its byte-order mark names, as the Encoding Standard has it. */
export function decoderFor(start: Buffer) {
  return new TextDecoder(getBOMEncoding(start) ?? undefined);
}

export function isUtf16(start: Buffer): boolean {
  return (getBOMEncoding(start) ?? "utf-8") !== "utf-8";
}

export function withoutByteOrderMark(start: Buffer): Buffer {
  return getBOMEncoding(start) === "utf-8" ? start.subarray(3) : start;
}
