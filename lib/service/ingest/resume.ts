import { createHash, type Hash } from "node:crypto";
import type { Chunks } from "../../parse/decode.ts";
import { isFault } from "../../parse/faults.ts";
import { formatNamed } from "../../systems/index.ts";
import type { Services } from "../services.ts";
import { objectChunks } from "../store/bucket.ts";
import type { BatchSource, FileProgress } from "../store/cursors.ts";
import { openObject } from "./open.ts";
import type { Upload } from "./upload.ts";

/** Where reading an upload begins. */
export interface Opening {
  source: BatchSource;
  /** The progress that it goes on from; null for a new source. */
  from: FileProgress | null;
  /** The entities whose provisional facts this reading withdraws. */
  provisional: FileProgress["tails"];
  /** The bytes just before `from.position`. */
  behind: Buffer;
  /** Not opened until it is read, so that whatever is wrong with the bytes shows up there. */
  open(): Promise<{ chunks: Chunks; packed: boolean }>;
}

/** A larger snapshot is fetched twice, to check it and to read it, rather than held twice. */
const MAX_KEPT_BYTES = 16 * 2 ** 20;

function digestOf(hash: Hash): string {
  return hash.digest("base64url").slice(0, 22);
}

export function hashOf(bytes: Buffer): string {
  return digestOf(createHash("sha256").update(bytes));
}

/** The same bytes are to be read in another way, so the new reading takes the place of the old. */
function needsRereading({ source, record }: FileProgress, upload: Upload): boolean {
  return source.rereads < upload.settings.rereads || record.timezone !== upload.timezone;
}

function hasNewDate({ record }: FileProgress, upload: Upload): boolean {
  return record.modified !== upload.modified && formatNamed(record.format ?? "")?.format.datedByFile === true;
}

/** Format 1 knew fewer formats and packings, and called a snapshot `read` even if it took nothing from it. */
function mayReadBetterNow({ flaws, record, tails }: FileProgress): boolean {
  const isEmptySnapshot = tails.length === 0 && formatNamed(record.format ?? "")?.format.whole === true;
  return flaws === undefined && (record.status !== "read" || isEmptySnapshot);
}

/** True if reading the upload would give nothing that the cursor has not given. */
export function isRead(progress: FileProgress, upload: Upload): boolean {
  if (mayReadBetterNow(progress)) return false;
  const sameBytes = progress.etag === upload.object.etag;
  return progress.stage === "done" && sameBytes && !needsRereading(progress, upload) && !hasNewDate(progress, upload);
}

function mayContinue(progress: FileProgress, upload: Upload): boolean {
  if (progress.record.status === "refused" || needsRereading(progress, upload)) return false;
  // A new snapshot is a new version, even if it happens to begin with all of the last one.
  const wasSnapshot = progress.record.status === "read" && formatNamed(progress.record.format ?? "")?.format.whole;
  if (wasSnapshot && hasNewDate(progress, upload)) return false;
  if (progress.etag !== upload.object.etag) return upload.object.size > progress.record.size;
  return !hasNewDate(progress, upload);
}

/** Gives `take` the bytes in `[from, to)` of a stream that begins at `start`, and returns the stream after them. */
async function cut(chunks: Chunks, start: number, from: number, to: number, take: (bytes: Buffer) => void) {
  const iterator = chunks[Symbol.asyncIterator]();
  let beyond: Buffer = Buffer.alloc(0);
  for (let at = start; at < to; ) {
    const next = await iterator.next();
    if (next.done) break;
    if (at + next.value.length > from) take(next.value.subarray(Math.max(0, from - at), to - at));
    beyond = next.value.subarray(to - at);
    at += next.value.length;
  }
  async function* rest(): Chunks {
    yield beyond;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return rest();
}

/** Null unless the upload still has the bytes that were seen last, in the same place. */
async function continued(services: Services, progress: FileProgress, upload: Upload): Promise<Opening | null> {
  const { anchor, position, source } = progress;
  const start = progress.packed ? 0 : anchor.from;
  const fromStart = () => openObject(services, upload);
  const { chunks, packed } =
    start === 0 ? await fromStart() : { chunks: objectChunks(services, upload.object, start), packed: false };
  const readsAgain = position.offset === 0 && anchor.to > MAX_KEPT_BYTES;
  const hash = createHash("sha256");
  const kept: Buffer[] = [];
  const rest = await cut(chunks, start, anchor.from, anchor.to, (bytes) => {
    hash.update(bytes);
    if (!readsAgain) kept.push(bytes);
  });
  if (digestOf(hash) !== anchor.hash) return null;
  const seen = Buffer.concat(kept);
  const read = position.offset - anchor.from;
  async function* unread(): Chunks {
    yield seen.subarray(read);
    yield* rest;
  }
  const open = readsAgain ? fromStart : async () => ({ chunks: unread(), packed });
  return { source, from: progress, provisional: progress.tails, behind: seen.subarray(0, read), open };
}

/** Null also if the bytes cannot be unpacked that far. */
function continuedIfUnpackable(services: Services, progress: FileProgress, upload: Upload): Promise<Opening | null> {
  return continued(services, progress, upload).catch((error: unknown) => {
    if (isFault(error)) return null;
    throw error;
  });
}

/** Whether the upload still has the bytes that were seen last. It takes a fetch, so it is asked only where it matters. */
type IsAppend = () => Promise<boolean>;

/** A log that was rewritten as its zone changed is not a second reading of the old one, whose history must stay. */
async function replacesLast(progress: FileProgress, upload: Upload, isAppend: IsAppend): Promise<boolean> {
  if (!needsRereading(progress, upload)) return false;
  if (progress.source.rereads < upload.settings.rereads || progress.etag === upload.object.etag) return true;
  // A snapshot that was read in the wrong zone could pass for newer than the one that follows it.
  if (formatNamed(progress.record.format ?? "")?.format.whole) return true;
  return isAppend();
}

/** A half-written record may have named an entity that the whole one does not, so a second reading would miss it. */
async function outdatedProvisional(progress: FileProgress, upload: Upload, isAppend: IsAppend) {
  const mayHaveGrown = progress.tails.length > 0 && progress.etag !== upload.object.etag;
  return mayHaveGrown && needsRereading(progress, upload) && (await isAppend()) ? progress.tails : [];
}

async function nextSource(progress: FileProgress, upload: Upload, isAppend: IsAppend): Promise<BatchSource> {
  const { rereads } = upload.settings;
  const old = progress.source;
  // A second reading that was cut short has not replaced everything yet, so the next one takes that over.
  const unfinished = progress.stage === "reading" || progress.record.status === "refused";
  const inherited = unfinished ? old.replacesFrom : undefined;
  return {
    path: upload.path,
    version: old.version + 1,
    rereads: Math.max(rereads, old.rereads),
    replacesFrom: inherited ?? ((await replacesLast(progress, upload, isAppend)) ? old.version : undefined),
    rebuilds: old.rereads < rereads ? true : unfinished ? old.rebuilds : undefined,
  };
}

/** Goes on where the cursor stands if the file has only grown. Otherwise it starts again, as a new source. */
export async function openUpload(
  services: Services,
  progress: FileProgress | null,
  upload: Upload,
  firstVersion = 1,
): Promise<Opening> {
  const start = { from: null, behind: Buffer.alloc(0), open: () => openObject(services, upload) };
  const source = { path: upload.path, version: firstVersion, rereads: upload.settings.rereads };
  if (!progress) return { ...start, provisional: [], source };
  const opening = mayContinue(progress, upload) && (await continuedIfUnpackable(services, progress, upload));
  if (opening) return opening;
  let holds: Promise<boolean> | undefined;
  const isAppend = () => {
    holds ??= continuedIfUnpackable(services, progress, upload).then(Boolean);
    return holds;
  };
  const provisional = await outdatedProvisional(progress, upload, isAppend);
  return { ...start, provisional, source: await nextSource(progress, upload, isAppend) };
}

/**
 * The first object of a file that has come in packs. It is a source of its own, as a pack may be read at the same
 * time, and takes the place of the packed one if it only adds to it.
 */
export async function openAfterPacks(services: Services, packed: FileProgress, upload: Upload): Promise<Opening> {
  const opening = await openUpload(services, null, upload);
  const isAppend = (await continuedIfUnpackable(services, packed, upload)) !== null;
  const source = { ...(await nextSource(packed, upload, async () => isAppend)), version: opening.source.version };
  if (!isAppend) return { ...opening, source };
  return { ...opening, provisional: packed.tails, source: { ...source, replacesFrom: packed.source.version } };
}
