import { ENTITY_TYPES } from "../../systems/index.ts";
import { finishBatch } from "../ingest/finish-batch.ts";
import { queueStoredFiles } from "../ingest/flaws.ts";
import type { Services } from "../services.ts";
import { cursorId, type EntityUpdate, getCursor, type Refill, writeCursor } from "../store/cursors.ts";
import { FORMAT_VERSION } from "../store/documents.ts";
import { entitiesOf, entityPartitions } from "../store/entities.ts";
import { noteRefilled, type UploadingHost } from "../store/hosts.ts";
import { isInTotals, outdatedHosts, refillCursorKey } from "../store/refills.ts";
import { rollupId } from "../store/rollups.ts";
import type { Database, Key } from "../store/table.ts";

/** Longer than a Lambda function can run, so by then no worker of the earlier release is writing. */
const SECOND_PASS_AFTER_SECONDS = 20 * 60;

const START: Key = { pk: "", sk: "" };
const NO_SOURCE = { path: "", version: 0, rereads: 0 };

/** Examines up to `limit` of a host's entities that follow `after`, in key order, and names those of an older format. */
async function outdatedEntities(database: Database, host: string, after: Key, limit: number) {
  const documents = entitiesOf(database);
  const types = new Map(ENTITY_TYPES.flatMap((type) => entityPartitions(type, host).map((pk) => [pk, type.name])));
  const updates: EntityUpdate[] = [];
  let left = limit;
  for (const [partition, kind] of [...types].filter(([pk]) => pk >= after.pk).sort(([a], [b]) => (a < b ? -1 : 1))) {
    for await (const page of documents.table.pages({
      partition,
      after: partition === after.pk ? after : undefined,
      limit: left,
    })) {
      const items = page.slice(0, left);
      for (const entity of await documents.openAll(items.filter(({ format }) => Number(format) < FORMAT_VERSION))) {
        if (entity) updates.push({ kind, id: entity.body.id, facts: [], tail: [] });
      }
      left -= items.length;
      if (left === 0) return { updates, next: { pk: partition, sk: items.at(-1)?.sk ?? "" } };
    }
  }
  return { updates, next: null };
}

/** False if the host has nothing to do until a tick has run or time has passed. */
async function refillHost(services: Services, uploading: UploadingHost, limit: number): Promise<boolean> {
  const [{ host }, now] = [uploading, Math.floor(services.now())];
  const key = refillCursorKey(host);
  const cursor = await getCursor(services, key);
  if (cursor?.body.batch) return (await finishBatch(services, cursor)) !== null;

  let refill: Refill = cursor?.body.refill ?? { began: now, pass: 1, next: START, rollup: null };
  // One batch at a time, so that a refill never makes a backlog that uploads wait behind.
  if (!(await isInTotals(services, refill))) return false;
  if (refill.next === null) {
    if (refill.pass > 1) await noteRefilled(services, uploading);
    if (refill.pass > 1 || now < refill.began + SECOND_PASS_AFTER_SECONDS) return false;
    refill = { ...refill, pass: 2 };
  }
  if (refill.next?.pk === START.pk) await queueStoredFiles(services, host);
  const { updates, next } = await outdatedEntities(services, host, refill.next ?? START, limit);
  // The first pass ends with a batch even if that is empty, as the tick that takes it ends the caveat.
  const hasBatch = updates.length > 0 || (next === null && refill.pass === 1);
  const batch = { host, site: null, source: NO_SOURCE, committed: now, pieces: updates, refill: true as const };
  const rollup = hasBatch ? rollupId(cursorId(key), (cursor?.version ?? 0) + 1) : null;
  const body = { file: null, batch: hasBatch ? batch : null, refill: { ...refill, next, rollup } };
  const committed = await writeCursor(services, key, cursor, body);
  if (committed) await finishBatch(services, committed);
  return committed !== null;
}

/**
 * One step of bringing what an earlier release stored up to date: entities are resolved again from their facts, which
 * gives them today's list rows and totals. A step is a batch with no new facts, so it counts exactly once as any batch
 * does. A second pass finds what the earlier release wrote while it was being replaced. True if any host moved on.
 */
export async function refillStep(services: Services, limit: number, hasTime: () => boolean): Promise<boolean> {
  let moved = false;
  for (const host of await outdatedHosts(services))
    if (hasTime() && (await refillHost(services, host, limit))) moved = true;
  return moved;
}
