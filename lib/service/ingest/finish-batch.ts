import { groupBy } from "../../core/rows.ts";
import { TotalsDelta } from "../../core/totals-delta.ts";
import { entityTypeNamed } from "../../systems/index.ts";
import { groupsOf, inParallel } from "../../util/concurrency.ts";
import { cursorId, type EntityUpdate, type StoredCursor, writeCursor } from "../store/cursors.ts";
import { entitiesOf, entityKey, entityPartitions } from "../store/entities.ts";
import { JobRanges } from "../store/job-ranges.ts";
import { putPacked } from "../store/packed-files.ts";
import { putRollup, type Rollup, rollupId } from "../store/rollups.ts";
import type { Database, Key } from "../store/table.ts";
import { applyUpdate, BatchOver, type NamedBatch } from "./entity-update.ts";

/** Entities read ahead of their writes. More would only make the reads stale. */
const UPDATES_AT_ONCE = 400;
/** After so many new entities in a row, the next are written unread. A wrong guess costs one write that fails. */
const NEW_BEFORE_GUESSING = 2000;
/** With fewer updates of a type, finding its last keys costs more than it saves. */
const UPDATES_FOR_LAST_KEYS = 100;

/** By partition, the last key stored. Ids rise, so most new entities lie beyond it and need not be read. */
async function lastKeys(database: Database, { host, pieces }: NamedBatch): Promise<Map<string, string>> {
  const partitions = groupBy(pieces, ({ kind }) => kind)
    .filter((updates) => updates.length >= UPDATES_FOR_LAST_KEYS)
    .flatMap(([{ kind }]) => entityPartitions(entityTypeNamed(kind), host));
  const lastOf = async (partition: string) => {
    const { items } = await entitiesOf(database).table.query({ partition, descending: true, limit: 1, attributes: [] });
    return [partition, items[0]?.sk ?? ""] as const;
  };
  return new Map(await inParallel(partitions, lastOf));
}

async function applyUpdates(database: Database, batch: NamedBatch): Promise<Rollup> {
  const delta = new TotalsDelta();
  const after = new Set<string>();
  const entities: Rollup["subjects"] = [];
  const keyOf = ({ kind, id }: EntityUpdate) => entityKey(entityTypeNamed(kind), batch.host, id);
  const documents = entitiesOf(database);
  const ranges = new JobRanges(batch.host);
  const last = await lastKeys(database, batch);
  const mayExist = ({ pk, sk }: Key) => sk <= (last.get(pk) ?? sk);
  let newInARow = 0;
  for (const updates of groupsOf(batch.pieces, UPDATES_AT_ONCE)) {
    // An entity that is read stale only makes its write fail, and is then read again.
    const wanted = newInARow >= NEW_BEFORE_GUESSING ? [] : updates.filter((update) => mayExist(keyOf(update)));
    const read = await documents.table.getMany(wanted.map(keyOf), undefined, { mayLag: true });
    const items = new Map(wanted.map((update, at) => [update, read[at]]));
    await inParallel(updates, async (update) => {
      const item = items.get(update) ?? null;
      const change = await applyUpdate(database, batch, update, await documents.open(item), ranges);
      newInARow = item || change.version > 1 ? 0 : newInARow + 1;
      delta.addPages(change.pages);
      if (change.after !== null) after.add(change.after);
      entities.push([update.kind, update.id, change.version, change.moves]);
    });
  }
  await ranges.store(database);
  return { host: batch.host, after: [...after], subjects: entities, pages: delta.toPages(), refill: batch.refill };
}

/**
 * Takes a committed batch to its entities and its rollup, then clears it. Any number of workers may do so at once,
 * and any may stop anywhere. Returns the cleared cursor, or null if another worker got there first.
 */
export async function finishBatch(database: Database, cursor: StoredCursor): Promise<StoredCursor | null> {
  if (!cursor.body.batch) return cursor;
  const batch = { ...cursor.body.batch, cursorId: cursorId(cursor.key), sequence: cursor.version };
  try {
    const rollup = await applyUpdates(database, batch);
    await putRollup(database, rollupId(batch.cursorId, batch.sequence), batch.committed, rollup);
  } catch (error) {
    // Whoever put the rollup may have stopped before clearing the batch.
    if (!(error instanceof BatchOver)) throw error;
  }
  if (batch.packed) await putPacked(database, batch.host, batch.sequence, batch.packed);
  return writeCursor(database, cursor.key, cursor, { ...cursor.body, batch: null });
}
