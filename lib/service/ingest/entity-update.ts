import { joinPath } from "../../core/system.ts";
import { entityTypeNamed } from "../../systems/index.ts";
import type { Batch, EntityUpdate } from "../store/cursors.ts";
import { type Document, FORMAT_VERSION } from "../store/documents.ts";
import {
  type Change,
  entitiesOf,
  entityKey,
  listAttributes,
  listEntry,
  type Receipt,
  resolveEntity,
  type StoredEntity,
  type StoredSource,
} from "../store/entities.ts";
import type { JobRanges } from "../store/job-ranges.ts";
import { rollupId, rollupsExist } from "../store/rollups.ts";
import type { Database } from "../store/table.ts";
import { withUpdate } from "./sources.ts";
import { summarize } from "./summary.ts";

/** A committed batch and its name. */
export interface NamedBatch extends Batch {
  cursorId: string;
  sequence: number;
}

/** Another worker has taken this batch to all its entities, and its rollup exists. */
export class BatchOver extends Error {}

/** Snapshots saved under ever new names would otherwise leave a receipt each, for ever. */
const MAX_RECEIPTS = 16;

async function keptReceipts(
  database: Database,
  entity: StoredEntity,
): Promise<Pick<StoredEntity, "receipts" | "pruned">> {
  const receipts = Object.entries(entity.receipts).map(([cursorId, { sequence, change }]): [string, Receipt] => [
    cursorId,
    { sequence, change: { pages: entity.pages, ...change } },
  ]);
  if (receipts.length < MAX_RECEIPTS) return { receipts: Object.fromEntries(receipts), pruned: entity.pruned };
  const done = await rollupsExist(
    database,
    receipts.map(([cursorId, { sequence }]) => rollupId(cursorId, sequence)),
  );
  return { receipts: Object.fromEntries(receipts.filter((_, at) => !done[at])), pruned: true };
}

/** The change that this batch has made already, if it has. */
async function changeMade(database: Database, batch: NamedBatch, entity: StoredEntity): Promise<Change | null> {
  const receipt = entity.receipts[batch.cursorId];
  if (receipt?.sequence === batch.sequence) return { pages: entity.pages, ...receipt.change };
  // A cursor's batches follow each other, so a later one means that ours was finished.
  if (receipt && receipt.sequence > batch.sequence) throw new BatchOver();
  if (!receipt && entity.pruned) {
    const [exists] = await rollupsExist(database, [rollupId(batch.cursorId, batch.sequence)]);
    if (exists) throw new BatchOver();
  }
  return null;
}

/** A source remembers the older format that its file was read in. A join's facts come from no file. */
function datedSources({ format, body }: Document<StoredEntity>): StoredSource[] {
  if (format === FORMAT_VERSION) return body.sources;
  return body.sources.map((source) => (source.path.startsWith(joinPath("")) ? source : { format, ...source }));
}

/** Adds an update to its entity exactly once, and returns the same change to every worker that tries. */
export async function applyUpdate(
  database: Database,
  batch: NamedBatch,
  update: EntityUpdate,
  firstRead: Document<StoredEntity> | null,
  ranges: JobRanges,
): Promise<Change> {
  const kind = entityTypeNamed(update.kind);
  const key = entityKey(kind, batch.host, update.id);
  const parts = update.bySource ?? [{ ...update, source: batch.source }];
  for (let stored = firstRead; ; stored = await entitiesOf(database).get(key)) {
    const before = stored?.body;
    const made = before && (await changeMade(database, batch, before));
    if (made) ranges.add(kind, key, resolveEntity(kind, batch.host, before));
    if (made) return made;

    const sources = stored ? datedSources(stored) : [];
    const facts = batch.refill
      ? { id: update.id, site: before?.site ?? null, sources }
      : {
          id: update.id,
          site: batch.site,
          sources: parts.reduce((all, part) => withUpdate(kind, all, part.source, part), sources),
        };
    const items = resolveEntity(kind, batch.host, facts);
    ranges.add(kind, key, items);
    const lacksGpus = facts.sources.some(({ format }) => format === 1);
    const { summary, difference } = summarize(kind, update.id, items, before, lacksGpus);
    const change = { after: before?.lastRollup ?? null, version: (stored?.version ?? 0) + 1, ...difference };
    const { receipts, pruned } = before ? await keptReceipts(database, before) : { receipts: {}, pruned: undefined };
    const receipt = { sequence: batch.sequence, change: before ? change : { ...change, pages: undefined } };
    const entity: StoredEntity = {
      ...facts,
      receipts: { ...receipts, [batch.cursorId]: receipt },
      pruned,
      ...summary,
      lastRollup: rollupId(batch.cursorId, batch.sequence),
    };
    const listing = listAttributes(kind, batch.host, key, listEntry(kind, update.id, items));
    if (await entitiesOf(database).write(key, stored, entity, listing)) return change;
  }
}
