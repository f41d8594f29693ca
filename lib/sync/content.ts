import { createHash } from "node:crypto";
import { posix } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGzip } from "node:zlib";
import { HEAD_BYTES, type Redactor } from "../core/format.ts";
import type { KnownFormat } from "../core/system.ts";
import { type Chunks, decode } from "../parse/decode.ts";
import { detectFormat } from "../parse/detect.ts";
import { LimitExceeded } from "../parse/faults.ts";
import { redacted } from "../parse/redactor.ts";
import { withoutByteOrderMark } from "../parse/text.ts";
import { FORMATS } from "../systems/index.ts";
import { denialByContent } from "./deny.ts";
import type { OpenFile } from "./open-file.ts";
import type { LocalFile } from "./walk.ts";

/** The bytes that the bucket should hold for a file. Each call reads them anew. */
export type Content = () => Chunks;

/** A job's own output that is known by its name alone, and is larger than this, is taken for data. */
const MAX_UNMARKED_OUTPUT_BYTES = 10_000_000;

/** Weaker than any claim by a file's name. */
const LAST_RESORT_CLAIM = 3 * HEAD_BYTES;

async function firstBytes(chunks: Chunks, length: number): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of chunks) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= length) break;
  }
  return bytes.subarray(0, length);
}

async function* unpacked(file: OpenFile): Chunks {
  yield* (await decode(file.chunks())).chunks;
}

async function digestOf(chunks: Chunks): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

/** A gzip or UTF-16 file with no secret goes as it is. One with a secret goes as UTF-8, packed again if it was gzip. */
async function packedContent(file: OpenFile, redact: () => Redactor): Promise<Content> {
  const text = () => redacted(unpacked(file), redact());
  if ((await digestOf(text())) === (await digestOf(unpacked(file)))) return () => file.chunks();
  const isGzip = (await firstBytes(file.chunks(), 2)).toString("hex") === "1f8b";
  // A failure reaches the reader through the last stream, so the callback has nothing to do.
  return isGzip ? () => pipeline(Readable.from(text()), createGzip(), () => {}) : text;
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
export async function contentOf(local: LocalFile, file: OpenFile, isInBucket: boolean): Promise<Content | string> {
  const { chunks, packed } = await decode(file.chunks());
  const start = await firstBytes(chunks, HEAD_BYTES + 3);
  const head = withoutByteOrderMark(start).subarray(0, HEAD_BYTES);
  const path = local.path.replace(/\.gz$/, "");
  const known = detectFormat(FORMATS, head, path);
  if (!known && file.size === 0 && (isInBucket || path.endsWith(".log"))) return () => file.chunks();
  if (!known) return "not a log";
  if (!isInBucket && onlyResembles(known, head, path)) return "only resembles a log";
  const reason = denialByContent(head) ?? doubtAbout(known, head, path, local);
  if (reason !== null) return reason;
  const { redact } = known.format;
  if (redact === "no-secrets") return () => file.chunks();
  if (!head.includes("\n") && head.subarray(0, -1).includes("\r")) {
    throw new LimitExceeded("line-endings", "its lines end in a bare CR, so it cannot be checked for secrets");
  }
  return packed ? packedContent(file, redact) : () => redacted(file.chunks(), redact());
}
