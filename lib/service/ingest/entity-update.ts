import { kindNamed } from "../../systems/index.ts";
import type { Batch, Piece } from "../store/cursors.ts";
import type { Document } from "../store/documents.ts";
import {
  type Change,
  listAttributes,
  listEntry,
  type Receipt,
  resolveSubject,
  type Subject,
  subjectKey,
  subjectsOf,
} from "../store/entities.ts";
import { rollupId, rollupsExist } from "../store/rollups.ts";
import type { Database } from "../store/table.ts";
import { withPiece } from "./sources.ts";
import { summarize } from "./summary.ts";

/** A committed batch and its name. */
export interface NamedBatch extends Batch {
  cursorId: string;
  sequence: number;
}

/** Another worker has taken this batch to all its subjects, and its rollup exists. */
export class BatchOver extends Error {}

/** Snapshots saved under ever new names would otherwise leave a receipt each, for ever. */
const MAX_RECEIPTS = 16;

async function keptReceipts(database: Database, subject: Subject): Promise<Pick<Subject, "receipts" | "pruned">> {
  const receipts = Object.entries(subject.receipts).map(([cursorId, { sequence, change }]): [string, Receipt] => [
    cursorId,
    { sequence, change: { pages: subject.pages, ...change } },
  ]);
  if (receipts.length < MAX_RECEIPTS) return { receipts: Object.fromEntries(receipts), pruned: subject.pruned };
  const done = await rollupsExist(
    database,
    receipts.map(([cursorId, { sequence }]) => rollupId(cursorId, sequence)),
  );
  return { receipts: Object.fromEntries(receipts.filter((_, at) => !done[at])), pruned: true };
}

/** The change that this batch has made already, if it has. */
async function changeMade(database: Database, batch: NamedBatch, subject: Subject): Promise<Change | null> {
  const receipt = subject.receipts[batch.cursorId];
  if (receipt?.sequence === batch.sequence) return { pages: subject.pages, ...receipt.change };
  // A cursor's batches follow each other, so a later one means that ours was finished.
  if (receipt && receipt.sequence > batch.sequence) throw new BatchOver();
  if (!receipt && subject.pruned) {
    const [exists] = await rollupsExist(database, [rollupId(batch.cursorId, batch.sequence)]);
    if (exists) throw new BatchOver();
  }
  return null;
}

/** Adds a piece to its subject exactly once, and returns the same change to every worker that tries. */
export async function applyPiece(
  database: Database,
  batch: NamedBatch,
  piece: Piece,
  firstRead: Document<Subject> | null,
): Promise<Change> {
  const kind = kindNamed(piece.kind);
  const key = subjectKey(kind, batch.host, piece.id);
  for (let stored = firstRead; ; stored = await subjectsOf(database).get(key)) {
    const before = stored?.body;
    const made = before && (await changeMade(database, batch, before));
    if (made) return made;

    const facts = {
      id: piece.id,
      site: batch.site,
      sources: withPiece(kind, before?.sources ?? [], batch.source, piece),
    };
    const items = resolveSubject(kind, batch.host, facts);
    const { summary, difference } = summarize(kind, piece.id, items, before);
    const change = { after: before?.lastRollup ?? null, version: (stored?.version ?? 0) + 1, ...difference };
    const { receipts, pruned } = before ? await keptReceipts(database, before) : { receipts: {}, pruned: undefined };
    const receipt = { sequence: batch.sequence, change: before ? change : { ...change, pages: undefined } };
    const subject: Subject = {
      ...facts,
      receipts: { ...receipts, [batch.cursorId]: receipt },
      pruned,
      ...summary,
      lastRollup: rollupId(batch.cursorId, batch.sequence),
    };
    const listing = listAttributes(kind, batch.host, key, listEntry(kind, piece.id, items));
    if (await subjectsOf(database).write(key, stored, subject, listing)) return change;
  }
}
