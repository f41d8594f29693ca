import { createHash } from "node:crypto";
import { posix } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGzip } from "node:zlib";
import { type Format, HEAD_BYTES } from "../core/format.ts";
import type { KnownFormat } from "../core/system.ts";
import { type Chunks, close, decode, unpackedName } from "../parse/decode.ts";
import { formatOf, LAST_RESORT_CLAIM } from "../parse/detect.ts";
import { LimitExceeded } from "../parse/faults.ts";
import { redacted } from "../parse/redactor.ts";
import { FORMATS } from "../systems/index.ts";
import { denialByContent } from "./deny.ts";
import type { OpenFile } from "./open-file.ts";
import type { LocalFile } from "./walk.ts";

/** The bytes that the bucket should hold for a file. Each call reads them anew. */
export type Content = () => Chunks;

/** A job's own output that is known by its name alone, and is larger than this, is taken for data. */
const MAX_UNMARKED_OUTPUT_BYTES = 10_000_000;

/** In place of content: the logs in it are sent, each as an object of its own. */
export const AN_ARCHIVE = "an archive";

async function* unpacked(file: OpenFile): Chunks {
  yield* (await decode(file.chunks())).chunks;
}

async function digestOf(chunks: Chunks): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

/**
 * A gzip or UTF-16 file with no secret goes as it is. Any other goes as UTF-8, and in gzip if it was packed: that is
 * the one packing that the service reads.
 */
async function packedContent(file: OpenFile, packing: string | null, format: Format): Promise<Content> {
  const text = () => redacted(unpacked(file), format);
  const isReadable = packing === null || packing === "gzip";
  if (isReadable && (await digestOf(text())) === (await digestOf(unpacked(file)))) return () => file.chunks();
  // A failure reaches the reader through the last stream, so the callback has nothing to do.
  return packing ? () => pipeline(Readable.from(text()), createGzip(), () => {}) : text;
}

/** Any program may write a `run.out` or `run.err`: only in a workflow's folder is that name a sign of a log. */
function doubtAbout({ format }: KnownFormat, head: Buffer, path: string, file: LocalFile): string | null {
  if (!format.supporting || (format.claim(head, path) ?? 0) < HEAD_BYTES) return null;
  if (!file.inWorkflow) return "not in a workflow's folder";
  return /\.(out|err)(\.\d+)?$/.test(path) && file.stats.size > MAX_UNMARKED_OUTPUT_BYTES
    ? "too large for a job's messages"
    : null;
}

/** One line such as `Job Id:` or `state = on` makes a claim of last resort, which is no reason to leave the host. */
function onlyResembles({ format }: KnownFormat, head: Buffer, path: string): boolean {
  if ((format.claim(head, path) ?? 0) < LAST_RESORT_CLAIM) return false;
  if (format.name === "pbs-qstat") return !head.includes("job_state = ") || head.includes("invocation");
  return !/crab|pbsnodes/i.test(posix.basename(path));
}

/** What to send for a file, or why it stays here. An empty file is sent if its name or the bucket says it is a log. */
export async function contentOf(
  local: LocalFile,
  file: OpenFile,
  isInBucket: boolean,
): Promise<{ content: Content; lastingPath?: string } | string> {
  const decoded = await decode(file.chunks());
  const { known, head, chunks } = await formatOf(FORMATS, decoded.chunks, local.path);
  await close(chunks);
  if (decoded.isTar) return AN_ARCHIVE;
  const path = unpackedName(local.path);
  if (!known && file.size === 0 && (isInBucket || path.endsWith(".log"))) return { content: () => file.chunks() };
  if (!known) return "not a log";
  if (!isInBucket && onlyResembles(known, head, path)) return "only resembles a log";
  const reason = denialByContent(head) ?? doubtAbout(known, head, path, local);
  if (reason !== null) return reason;
  const { format } = known;
  if (format.redact !== "no-secrets" && !head.includes("\n") && head.subarray(0, -1).includes("\r")) {
    throw new LimitExceeded("line-endings", "its lines end in a bare CR, so it cannot be checked for secrets");
  }
  const lastingPath = format.lastingPath?.(head, path);
  // Unpacked, so that a file that is compressed after its rotation is still the same.
  if (lastingPath) return { content: () => redacted(unpacked(file), format), lastingPath };
  if (decoded.packed) return { content: await packedContent(file, decoded.packing, format) };
  return { content: () => redacted(file.chunks(), format) };
}
