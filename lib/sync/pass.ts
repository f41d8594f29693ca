import pLimit from "p-limit";
import { causeOf } from "../offline/inputs.ts";
import { isFault } from "../parse/faults.ts";
import { foreignAnswer } from "../util/call-failure.ts";
import { withLogsOf } from "./archive.ts";
import { type Bucket, httpStatus } from "./bucket.ts";
import { AN_ARCHIVE, contentOf } from "./content.ts";
import { denialByName } from "./deny.ts";
import type { Memory, Verdict } from "./memory.ts";
import { mirror, type Transfer } from "./mirror.ts";
import { FileChanged, OpenFile } from "./open-file.ts";
import type { LocalFile } from "./walk.ts";

const FILES_AT_ONCE = 6;
const ATTEMPTS = 3;
/** After this many failures in a row the fault is the bucket's, and the other files would only wait to fail too. */
const FAILURES_TO_GIVE_UP = 12;

export type Outcome =
  | Transfer
  /** `skipped` is no log; `unreadable` is this machine's trouble, and `failed` the bucket's. */
  | { action: "skipped" | "unreadable" | "failed"; reason: string };

export interface Pass {
  /** Null in a dry run that was given no bucket. */
  bucket: Bucket | null;
  dryRun: boolean;
  timezone: string;
  memory: Memory;
  /** A time from before the files' stats were taken. */
  startedMs: number;
  signal: AbortSignal;
  onOutcome(path: string, outcome: Outcome): void;
  onProgress(path: string, bytesSent: number): void;
}

/** In the SDK's errors the name is S3's error code, and a failed connection may have no message. */
export function describeFailure(error: unknown): string {
  const { name, message, code } = error as NodeJS.ErrnoException;
  if (!httpStatus(error)) return message || code || name;
  return foreignAnswer(error) ?? `${name} (${httpStatus(error)}): ${message}`;
}

async function sendOnce(local: LocalFile, isInBucket: boolean, pass: Pass): Promise<Outcome> {
  return OpenFile.use(local.location, async (file) => {
    const content = await contentOf(local, file, isInBucket);
    if (typeof content === "string") return { action: "skipped", reason: content };
    return mirror({
      path: local.path,
      content,
      metadata: { mtime: String(Math.floor(file.modifiedMs) / 1000), timezone: pass.timezone },
      stored: isInBucket && pass.bucket ? await pass.bucket.head(local.path) : null,
      bucket: pass.dryRun ? null : pass.bucket,
      onStep(bytesSent) {
        pass.signal.throwIfAborted();
        pass.onProgress(local.path, bytesSent);
      },
    });
  });
}

function failure(error: unknown): Outcome {
  return error instanceof FileChanged || isFault(error) || isFileError(error)
    ? { action: "unreadable", reason: causeOf(error) }
    : { action: "failed", reason: describeFailure(error) };
}

async function send(local: LocalFile, isInBucket: boolean, pass: Pass): Promise<Outcome> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await sendOnce(local, isInBucket, pass);
    } catch (error) {
      if (!(error instanceof FileChanged && attempt < ATTEMPTS)) return failure(error);
    }
  }
}

function isFileError(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).syscall !== undefined && !("$metadata" in (error as object));
}

type Outcomes = [path: string, outcome: Outcome][];

async function sendArchive(archive: LocalFile, etags: ReadonlyMap<string, string>, pass: Pass): Promise<Outcomes> {
  const outcomes: Outcomes = [];
  await withLogsOf(archive, async (logs) => {
    for (const log of logs) outcomes.push([log.path, await send(log, etags.has(log.path), pass)]);
  }).catch((error: unknown) => outcomes.push([archive.path, failure(error)]));
  return outcomes.length > 0 ? outcomes : [[archive.path, { action: "skipped", reason: "an archive with no log" }]];
}

/** Null if the file must be tried again. */
function verdictOf({ path }: LocalFile, outcomes: Outcomes): Verdict | null {
  const logs: [string, string][] = [];
  for (const [sent, outcome] of outcomes) {
    if ("etag" in outcome && outcome.etag) logs.push([sent, outcome.etag]);
    else if (outcome.action !== "skipped") return null;
    else if (sent === path) return { reason: outcome.reason };
  }
  return logs[0]?.[0] === path ? { etag: logs[0][1] } : { logs };
}

async function syncFile(local: LocalFile, etags: ReadonlyMap<string, string>, pass: Pass): Promise<Outcomes> {
  const { path } = local;
  const denial = denialByName(path) ?? (local.linksToCredential ? "a link to a credential" : null);
  const known = denial === null ? pass.memory.recall(local) : { reason: denial };
  if (known && "reason" in known) return [[path, { action: "skipped", reason: known.reason }]];
  const sent = known && ("logs" in known ? known.logs : [[path, known.etag] as const]);
  if (sent?.every(([key, etag]) => etags.get(key) === etag))
    return sent.map(([key, etag]) => [key, { action: "unchanged", bytesSent: 0, etag }]);
  const outcome = await send(local, etags.has(path), pass);
  const isArchive = outcome.action === "skipped" && outcome.reason === AN_ARCHIVE;
  const outcomes: Outcomes = isArchive ? await sendArchive(local, etags, pass) : [[path, outcome]];
  const verdict = verdictOf(local, outcomes);
  if (verdict) pass.memory.remember(local, verdict, pass.startedMs);
  return outcomes;
}

/** Brings the bucket, which holds `etags`, up to date with the files. Nothing is ever deleted. */
export async function syncFiles(files: readonly LocalFile[], etags: ReadonlyMap<string, string>, pass: Pass) {
  const limit = pLimit(FILES_AT_ONCE);
  let failuresInARow = 0;
  let untried = 0;
  // Oldest first, so that a rotated log is on its way before the file that took its name.
  const ordered = files.toSorted((a, b) => a.stats.mtimeMs - b.stats.mtimeMs);
  const sync = async (local: LocalFile) => {
    if (pass.signal.aborted || failuresInARow >= FAILURES_TO_GIVE_UP) {
      untried++;
      return;
    }
    for (const [path, outcome] of await syncFile(local, etags, pass)) {
      if (outcome.action === "failed") failuresInARow++;
      if (outcome.action === "uploaded" || outcome.action === "appended") failuresInARow = 0;
      if (!(pass.signal.aborted && outcome.action === "failed")) pass.onOutcome(path, outcome);
    }
  };
  await Promise.all(ordered.map((local) => limit(sync, local)));
  return { untried };
}
