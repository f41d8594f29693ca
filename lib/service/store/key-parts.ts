import { createHash } from "node:crypto";

const MAX_SORT_KEY_BYTES = 1024;

export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 16);
}

/** FNV-1a. Stored keys depend on it. */
export function shardOf(text: string, shards: number): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 8) % shards;
}

/** Any text from a log as a key: one that is empty or too long keeps its start and ends in a hash. */
export function fitKey(text: string): string {
  const bytes = Buffer.from(text);
  if (bytes.length > 0 && bytes.length <= MAX_SORT_KEY_BYTES) return bytes.toString();
  return `${bytes.toString("utf8", 0, MAX_SORT_KEY_BYTES - 24)}~${shortHash(text)}`;
}

/** Sorts as the number does, for counters and for epoch seconds, also those before 1970. */
export function numberKey(value: number): string {
  return String(value + 1e12).padStart(13, "0");
}

export function keyNumber(key: string): number {
  return Number(key.slice(0, 13)) - 1e12;
}
