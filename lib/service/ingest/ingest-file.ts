import { isPackPath } from "../../parse/file-pack.ts";
import type { Services } from "../services.ts";
import { METRICS } from "../settings.ts";
import { headObject, ObjectChanged } from "../store/bucket.ts";
import {
  type Batch,
  type FileProgress,
  fileCursorKey,
  getCursor,
  type StoredCursor,
  writeCursor,
} from "../store/cursors.ts";
import { getHostSettings } from "../store/host-settings.ts";
import { noteUpload } from "../store/hosts.ts";
import { type LogFile, logKey } from "../store/log-key.ts";
import { getPacked } from "../store/packed-files.ts";
import { batchesOf, type IngestBudget, type Step } from "./batches.ts";
import { finishBatch } from "./finish-batch.ts";
import { withFlaws } from "./flaws.ts";
import { finishPacks, packProgress, readPack } from "./ingest-pack.ts";
import { isRead, openAfterPacks, openUpload } from "./resume.ts";
import { withoutUnchanged } from "./unchanged.ts";
import { describeUpload, type Upload } from "./upload.ts";

/** Null when the file is read. Otherwise it must be looked at again, after this many seconds. */
export type LookAgain = number | null;

function batchOf(services: Services, upload: Upload | null, { file, updates }: Step): Batch {
  const site = upload?.settings.site ?? null;
  return { host: file.record.host, site, source: file.source, committed: Math.floor(services.now()), pieces: updates };
}

/** Moves the cursor and applies the step's updates. Null if another worker has moved it first. */
async function commit(
  services: Services,
  cursor: StoredCursor | null,
  upload: Upload | null,
  step: Step,
  packed?: FileProgress,
) {
  const { file, updates } = await withFlaws(services, upload, cursor?.body.file ?? packed ?? null, step);
  if (updates.length === 0 && JSON.stringify(file) === JSON.stringify(cursor?.body.file)) return cursor;
  const batch = updates.length > 0 ? batchOf(services, upload, { file, updates }) : null;
  const moved = await writeCursor(services, fileCursorKey(file.record), cursor, { file, batch });
  return moved && finishBatch(services, moved);
}

/** Records what changed about a file whose bytes need no reading. */
async function amend(services: Services, cursor: StoredCursor, upload: Upload | null, file: FileProgress) {
  return (await commit(services, cursor, upload, { file, updates: [] })) ? null : 0;
}

function report(services: Services, { record }: FileProgress, readBefore: number): void {
  const { host, path, status, format, bytesRead, problemCount, problems } = record;
  services.count(status === "refused" ? METRICS.filesRefused : METRICS.filesRead);
  services.count(METRICS.bytesRead, Math.max(0, bytesRead - readBefore));
  if (status === "refused") services.log.warn("File refused", { host, path, cause: problems.at(-1)?.message });
  else services.log.info("File read", { host, path, status, format, bytesRead, problemCount });
}

async function readUpload(
  services: Services,
  start: StoredCursor | null,
  upload: Upload,
  budget: IngestBudget,
): Promise<LookAgain> {
  const { settleSeconds } = services.settings;
  const untilSettled = Math.min(upload.modified, upload.object.uploaded) + settleSeconds - services.now();
  const packed = start ? undefined : (await getPacked(services, upload.host, [upload.path])).get(upload.path)?.file;
  const opening = packed
    ? await openAfterPacks(services, packed, upload)
    : await openUpload(services, start?.body.file ?? null, upload);
  let cursor = start;
  for await (const step of batchesOf(upload, opening, untilSettled <= 0, budget.limits)) {
    const whole = batchOf(services, upload, step);
    const { batch, file } = await withoutUnchanged(services, whole, step.file, start?.body.file?.relisted);
    cursor = await commit(services, cursor, upload, { file, updates: batch.pieces }, packed);
    // Another worker has this file. It may be reading an older upload, so give way now and check later.
    if (!cursor) return settleSeconds;
    if (file.stage === "reading" && !budget.hasTime()) return 0;
    if (file.stage === "settling") return Math.min(untilSettled, settleSeconds);
    if (file.stage === "done") report(services, file, opening.from?.record.bytesRead ?? 0);
  }
  return null;
}

/** The pack's own cursor is unfinished meanwhile, so that its host counts as pending and the sweep looks after it. */
async function ingestPack(services: Services, start: StoredCursor | null, pack: Upload, budget: IngestBudget) {
  const before = start?.body.file ?? null;
  const cursor = await commit(services, start, pack, { file: packProgress(pack, before, "reading"), updates: [] });
  const file = cursor ? await readPack(services, pack, before, budget) : "overtaken";
  if (file === "out of time") return 0;
  if (!cursor || file === "overtaken") return services.settings.settleSeconds;
  report(services, file, 0);
  return amend(services, cursor, pack, file);
}

/** Brings one file's cursor up to what the bucket holds now, whatever event asked for it. */
export async function ingestFile(services: Services, logFile: LogFile, budget: IngestBudget): Promise<LookAgain> {
  // The cursor is read before the object, so that the object is never older than the cursor.
  const found = await getCursor(services, fileCursorKey(logFile));
  const cursor = found && (await finishBatch(services, found));
  if (found && !cursor) return services.settings.settleSeconds;
  if (found?.body.batch && !budget.hasTime()) return 0;

  const progress = cursor?.body.file;
  const [object, settings] = await Promise.all([
    headObject(services, logKey(logFile)),
    getHostSettings(services, logFile.host),
  ]);
  if (!object) {
    if (!cursor || !progress) return null;
    if (progress.stage === "done") return amend(services, cursor, null, progress);
    if (isPackPath(logFile.path)) await finishPacks(services, logFile.host);
    // Deleted before it was read to its end. With no ETag it is read again if the same bytes come back.
    return amend(services, cursor, null, { ...progress, etag: "", stage: "done" });
  }

  const upload = describeUpload(logFile, object, settings);
  if (object.uploaded !== progress?.uploaded) await noteUpload(services, logFile.host, object.uploaded);
  try {
    if (cursor && progress && isRead(progress, upload)) {
      const record = { ...progress.record, modified: upload.modified, timezoneAssumed: upload.timezoneAssumed };
      return await amend(services, cursor, upload, { ...progress, uploaded: object.uploaded, record });
    }
    return await (isPackPath(upload.path) ? ingestPack : readUpload)(services, cursor, upload, budget);
  } catch (error) {
    if (error instanceof ObjectChanged) return 0;
    throw error;
  }
}
