import { posix } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { PACK_FOLDER } from "../core/format.ts";
import { LimitExceeded } from "./faults.ts";

/**
 * A pack holds many small files, each whole, so it can be read without any other. Of the packs that hold a path, the
 * one whose name sorts last counts, and an object at the path itself outranks them all.
 */
export const PACK_LIMITS = { fileBytes: 64 * 1024, bytes: 16 * 2 ** 20, files: 5000 };

const FORMAT = 1;
const PACK_PATH = new RegExp(String.raw`(?:^|/)${PACK_FOLDER}/(\d{13})-[\da-f]+\.pack$`);
/** JSON may spell one byte in six. */
const MAX_JSON_BYTES = 8 * PACK_LIMITS.bytes;

export interface PackedFile {
  path: string;
  modifiedMs: number;
  bytes: Buffer;
}

export function isPackPath(path: string): boolean {
  return path.endsWith(".pack") && PACK_PATH.test(path);
}

/** In milliseconds; 0 for what is no pack. */
export function packTime(path: string): number {
  return Number(PACK_PATH.exec(path)?.[1] ?? 0);
}

/** The folder, with its `/`, that the paths in a pack start from. */
export function packRoot(path: string): string {
  return path.slice(0, -`${PACK_FOLDER}/${posix.basename(path)}`.length);
}

/** JSON in gzip, with a Latin-1 character for each byte of a file. */
export function encodePack(files: readonly PackedFile[]): Buffer {
  const entries = files.map(({ bytes, ...file }) => ({ ...file, content: bytes.toString("latin1") }));
  return gzipSync(JSON.stringify({ format: FORMAT, files: entries }));
}

function checkedFile({ path, modifiedMs, content }: Record<string, unknown>): PackedFile {
  const isPlain = typeof path === "string" && path.split("/").every((part) => !["", ".", ".."].includes(part));
  if (!isPlain || isPackPath(path)) throw new Error("a path in it is not that of a file below its folder");
  const isTime = typeof modifiedMs === "number" && modifiedMs >= 0 && modifiedMs < 1e14;
  if (!isTime || typeof content !== "string" || content.length > PACK_LIMITS.fileBytes)
    throw new Error(`${path} has no time, or no content of up to ${PACK_LIMITS.fileBytes} bytes`);
  return { path, modifiedMs, bytes: Buffer.from(content, "latin1") };
}

/** The files of the pack at `path`, with the paths that they would have beside it. */
export async function decodePack(path: string, chunks: AsyncIterable<Buffer>): Promise<PackedFile[]> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > 2 * PACK_LIMITS.bytes) throw new LimitExceeded("too-large", "Is larger than any pack that sync writes");
    parts.push(Buffer.from(chunk));
  }
  try {
    const pack = JSON.parse(gunzipSync(Buffer.concat(parts), { maxOutputLength: MAX_JSON_BYTES }).toString());
    if (pack.format !== FORMAT) throw new Error("it needs a newer jobtrail");
    const files: PackedFile[] = pack.files.map(checkedFile);
    if (files.length > PACK_LIMITS.files) throw new Error(`it holds over ${PACK_LIMITS.files} files`);
    if (new Set(files.map((file) => file.path)).size < files.length) throw new Error("it holds a path twice");
    return files.map((file) => ({ ...file, path: packRoot(path) + file.path }));
  } catch (error) {
    const cure = "Run sync with --resend on its host";
    throw new LimitExceeded("damaged-pack", `Is a pack that cannot be read: ${(error as Error).message}. ${cure}`);
  }
}
