import { causeOf } from "../offline/inputs.ts";
import { isFault } from "../parse/faults.ts";
import { PACK_LIMITS, type PackedFile } from "../parse/file-pack.ts";
import { foreignAnswer } from "../util/call-failure.ts";
import { type Bucket, httpStatus } from "./bucket.ts";
import { type Content, contentOf } from "./content.ts";
import type { Memory } from "./memory.ts";
import { mirror, type Transfer } from "./mirror.ts";
import { FileChanged, OpenFile } from "./open-file.ts";
import type { LocalFile } from "./walk.ts";

const ATTEMPTS = 3;
/** Leaves room for the prefix within the 1,024 bytes of a key. */
const MAX_PACKED_PATH_BYTES = 512;

export type Outcome =
  /** `path` is the object's, where that is not the file's. `couldPack` says that `--pack` would have saved it. */
  | (Transfer & { path?: string; couldPack?: boolean })
  /** `skipped` is no log; `unreadable` is this machine's trouble, and `failed` the bucket's. */
  | { action: "skipped" | "expired" | "unreadable" | "failed"; reason: string };

export interface Pass {
  /** Null in a dry run that was given no bucket. */
  bucket: Bucket | null;
  dryRun: boolean;
  pack: boolean;
  timezone: string;
  memory: Memory;
  /** A time from before the files' stats were taken. */
  startedMs: number;
  signal: AbortSignal;
  /** The latest upload to each lasting path. A rotation in mid-pass can show one file under two names. */
  uploads: Map<string, Promise<unknown>>;
  onOutcome(path: string, outcome: Outcome): void;
  onProgress(path: string, bytesSent: number): void;
}

/** In the SDK's errors the name is S3's error code, and a failed connection may have no message. */
export function describeFailure(error: unknown): string {
  const { name, message, code } = error as NodeJS.ErrnoException;
  if (!httpStatus(error)) return message || code || name;
  return foreignAnswer(error) ?? `${name} (${httpStatus(error)}): ${message}`;
}

function isFileError(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).syscall !== undefined && !("$metadata" in (error as object));
}

export function failure(error: unknown): Outcome {
  return error instanceof FileChanged || isFault(error) || isFileError(error)
    ? { action: "unreadable", reason: causeOf(error) }
    : { action: "failed", reason: describeFailure(error) };
}

async function upload(path: string, content: Content, file: OpenFile, pass: Pass, onlyGrows = false, dryRun = false) {
  const { bucket, memory } = pass;
  const stored = bucket && memory.objects.has(path) ? await bucket.head(path) : null;
  if (!dryRun) memory.noteObject(path);
  const transfer = await mirror({
    path,
    content,
    metadata: { mtime: String(Math.floor(file.modifiedMs) / 1000), timezone: pass.timezone },
    stored,
    onlyGrows,
    bucket: dryRun || pass.dryRun ? null : bucket,
    onStep(bytesSent) {
      pass.signal.throwIfAborted();
      pass.onProgress(path, bytesSent);
    },
  });
  if (transfer.etag) memory.noteObject(path, transfer.etag);
  return transfer;
}

async function uploadRotating(local: LocalFile, path: string, content: Content, file: OpenFile, pass: Pass) {
  const { objects } = pass.memory;
  // Release 0.1.0 and other clients send it under its present name.
  if (!objects.has(path) && objects.has(local.path)) {
    const compared = await upload(local.path, content, file, pass, false, true);
    if (compared.action === "unchanged") return compared;
  }
  const before = pass.uploads.get(path) ?? Promise.resolve();
  const uploading = before.catch(() => {}).then(() => upload(path, content, file, pass, true));
  pass.uploads.set(path, uploading);
  return { ...(await uploading), path };
}

async function sendOnce(local: LocalFile, mayPack: boolean, pass: Pass): Promise<Outcome | PackedFile> {
  const { path } = local;
  const hasObject = pass.memory.objects.has(path);
  const wasPacked = "pack" in (pass.memory.recall(local).verdict ?? {});
  return OpenFile.use(local.location, async (file) => {
    const found = await contentOf(local, file, hasObject || wasPacked);
    if (typeof found === "string") return { action: "skipped", reason: found };
    const { content, lastingPath } = found;
    if (lastingPath) return uploadRotating(local, lastingPath, content, file, pass);
    // An object outranks every pack, so a file that has one keeps it.
    const isSmall = file.size <= PACK_LIMITS.fileBytes && Buffer.byteLength(path) <= MAX_PACKED_PATH_BYTES;
    const couldPack = mayPack && isSmall && !hasObject;
    if (couldPack && pass.pack) {
      const chunks: Buffer[] = [];
      for await (const chunk of content()) chunks.push(chunk);
      const bytes = Buffer.concat(chunks);
      const modifiedMs = Math.max(0, Math.floor(file.modifiedMs));
      if (bytes.length <= PACK_LIMITS.fileBytes) return { path, modifiedMs, bytes };
    }
    return { ...(await upload(path, content, file, pass)), couldPack };
  });
}

/** Sends one file, or returns it for a pack. */
export async function send(local: LocalFile, mayPack: false, pass: Pass): Promise<Outcome>;
export async function send(local: LocalFile, mayPack: boolean, pass: Pass): Promise<Outcome | PackedFile>;
export async function send(local: LocalFile, mayPack: boolean, pass: Pass): Promise<Outcome | PackedFile> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await sendOnce(local, mayPack, pass);
    } catch (error) {
      if (!(error instanceof FileChanged && attempt < ATTEMPTS)) return failure(error);
    }
  }
}
