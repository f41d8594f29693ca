import { posix } from "node:path";
import { compareText, FIRST_PACKED_VERSION } from "../../core/entity.ts";
import { isFault } from "../../parse/faults.ts";
import { decodePack, type PackedFile } from "../../parse/file-pack.ts";
import type { Services } from "../services.ts";
import { objectChunks } from "../store/bucket.ts";
import {
  type EntityUpdate,
  type FileProgress,
  fileCursorKey,
  getCursor,
  joinCursorKey,
  type PackedProgress,
  writeCursor,
} from "../store/cursors.ts";
import { getHostSettings } from "../store/host-settings.ts";
import { getPacked } from "../store/packed-files.ts";
import { type BatchLimits, batchesOf, type IngestBudget, type Step } from "./batches.ts";
import { finishBatch } from "./finish-batch.ts";
import { withFlaws } from "./flaws.ts";
import { hashOf, isRead, openUpload } from "./resume.ts";
import { describeUpload, type Upload } from "./upload.ts";

/** Comparing a log with other hosts' takes a write. Those with the lowest hashes are likely to be the same on both. */
const FILES_COMPARED = 8;

function uploadOf(pack: Upload, { path, modifiedMs, bytes }: PackedFile): Upload {
  const metadata = { ...pack.object.metadata, mtime: (modifiedMs / 1000).toFixed(3) };
  const object = { ...pack.object, etag: hashOf(bytes), size: bytes.length, metadata, bytes };
  return describeUpload({ host: pack.host, path }, object, pack.settings);
}

/** All of a small file as one step. Its last record does not wait to settle, as a later pack takes back what it gave. */
async function stepOf(services: Services, before: FileProgress | null, upload: Upload): Promise<Step> {
  const uploaded = upload.object.uploaded;
  if (before && isRead(before, upload))
    return { updates: [], file: { ...before, uploaded, record: { ...before.record, modified: upload.modified } } };
  const opening = await openUpload(services, before, upload, FIRST_PACKED_VERSION);
  const whole = { entities: Infinity, factBytes: Infinity, bytes: Infinity, sliceBytes: 2 ** 18 };
  for await (const step of batchesOf(upload, opening, true, whole)) return step;
  throw new Error(`Reading ${upload.path} gave no step`);
}

/** What is provisional would stay for ever in a file whose own object has been read before this older copy. */
async function isOvertaken(services: Services, { tails, flaws = [], record }: FileProgress): Promise<boolean> {
  if (tails.length + flaws.length === 0) return false;
  const own = (await getCursor(services, fileCursorKey(record)))?.body.file;
  return own ? own.record.modified >= record.modified : false;
}

/** Reads files from the start of `uploads` until the batch is full, and says how many it took. */
async function nextBatch(services: Services, pack: Upload, uploads: readonly Upload[], limits: BatchLimits) {
  const known = await getPacked(
    services,
    pack.host,
    uploads.map(({ path }) => path),
  );
  const compared = new Set(
    uploads.toSorted((a, b) => compareText(a.object.etag, b.object.etag)).slice(0, FILES_COMPARED),
  );
  const pieces = new Map<string, Required<EntityUpdate>>();
  const packed: PackedProgress[] = [];
  let [taken, factBytes] = [0, 0];
  for (const upload of uploads) {
    if (pieces.size >= limits.entities || factBytes >= limits.factBytes) break;
    taken++;
    const { file: before = null, pack: from = "" } = known.get(upload.path) ?? {};
    const order = compareText(posix.basename(pack.path), posix.basename(from));
    if (order < 0 || (order === 0 && before && isRead(before, upload))) continue;
    const step = await stepOf(services, before, upload);
    const { file, updates } = await withFlaws(services, compared.has(upload) ? upload : null, before, step);
    if (await isOvertaken(services, file)) continue;
    packed.push({ pack: pack.path, file });
    for (const { kind, id, facts, tail } of updates) {
      const piece = pieces.get(`${kind}/${id}`) ?? { kind, id, facts: [], tail: [], bySource: [] };
      piece.bySource.push({ source: file.source, facts, tail });
      pieces.set(`${kind}/${id}`, piece);
    }
    factBytes += JSON.stringify(updates).length;
  }
  return { pieces: [...pieces.values()], packed, taken };
}

/**
 * Commits a pack's files as batches of one cursor for the whole host. That cursor is read before the files' progress,
 * so two packs that hold one file cannot both go on from the same place.
 */
async function commitFiles(services: Services, pack: Upload, files: PackedFile[], budget: IngestBudget) {
  const { host, path, settings } = pack;
  const key = joinCursorKey(host, "packs");
  let left = files.sort((a, b) => compareText(a.path, b.path)).map((file) => uploadOf(pack, file));
  while (left.length > 0) {
    const found = await getCursor(services, key);
    const cursor = found && (await finishBatch(services, found));
    if (found && !cursor) return "overtaken";
    // Checked after the cursor was read, so that a slow worker cannot undo a reading under newer settings.
    if (JSON.stringify(await getHostSettings(services, host)) !== JSON.stringify(settings)) return "overtaken";
    const { pieces, packed, taken } = await nextBatch(services, pack, left, budget.limits);
    if (packed.length === 0) break;
    const source = { path, version: 1, rereads: settings.rereads };
    const batch = { host, site: settings.site, source, committed: Math.floor(services.now()), pieces, packed };
    const moved = await writeCursor(services, key, cursor, { file: null, batch });
    if (!moved) return "overtaken";
    await finishBatch(services, moved);
    left = left.slice(taken);
    if (left.length > 0 && !budget.hasTime()) return "out of time";
  }
  return "done";
}

/** Finishes the host's last batch of packed files, whose pack may have been deleted since. */
export async function finishPacks(services: Services, host: string): Promise<void> {
  const cursor = await getCursor(services, joinCursorKey(host, "packs"));
  if (cursor) await finishBatch(services, cursor);
}

/** What a pack's own cursor holds: only whether it has been read, and why not if it cannot be. */
export function packProgress(pack: Upload, before: FileProgress | null, stage: FileProgress["stage"]): FileProgress {
  const { host, path, object, modified, timezone, timezoneAssumed, settings } = pack;
  const status = { system: null, format: null, status: "read", bytesRead: object.size, problemCount: 0 } as const;
  return {
    source: { path, version: before?.source.version ?? 1, rereads: settings.rereads },
    etag: object.etag,
    uploaded: object.uploaded,
    stage,
    packed: true,
    position: { format: null, offset: 0, saved: null },
    anchor: { from: 0, to: 0, hash: "" },
    problems: { kept: [], count: 0, damaged: false },
    tails: [],
    record: { host, path, size: object.size, modified, timezone, timezoneAssumed, ...status, problems: [] },
  };
}

/** Returns the pack's progress once all its files are read, or else why they are not. */
export async function readPack(services: Services, pack: Upload, before: FileProgress | null, budget: IngestBudget) {
  const done = packProgress(pack, before, "done");
  try {
    const files = await decodePack(pack.path, objectChunks(services, pack.object, 0));
    const result = await commitFiles(services, pack, files, budget);
    return result === "done" ? done : result;
  } catch (error) {
    if (!isFault(error)) throw error;
    const problems = [{ offset: 0, severity: "damage" as const, code: error.code, message: error.message }];
    return { ...done, record: { ...done.record, status: "refused" as const, bytesRead: 0, problems, problemCount: 1 } };
  }
}
