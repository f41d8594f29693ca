import type { Page } from "../../core/dataset.ts";
import { groupsOf, inParallel } from "../../util/concurrency.ts";
import { Documents } from "./documents.ts";
import { fitKey, keyNumber, numberKey } from "./key-parts.ts";
import { type Database, type Key, tableOf } from "./table.ts";

/** Whose Entered and Exited: the change feed of some types, on all hosts or one, and there perhaps one group. */
export interface ChangeScope {
  changeFeed: string;
  host?: string;
  group?: string;
}

export type ChangeCount = [host: string, type: string, state: string, entered: number, exited: number];

export interface TickCounts {
  tick: number;
  at: number;
  counts: ChangeCount[];
  /** Only history ever expires, as no sum or cursor is derived from it. */
  expires?: number;
}

/** An item entered (1) or left (-1) a state between two ticks. */
export type NetMove = [type: string, id: string, state: string, sign: 1 | -1, at: number | null];

const MOVES_PER_ITEM = 1000;
/** Moves outlive their counts by longer than a request takes, so one that has found the counts finds them too. */
const MOVES_GRACE_SECONDS = 60;

/** DynamoDB deletes an item up to days after it expires, so readers have to ask. */
export function isKept({ expires = Infinity }: TickCounts, now: number): boolean {
  return now < expires;
}

function scopeName({ changeFeed, host = "", group = "" }: ChangeScope): string {
  return fitKey(`${changeFeed}/${host}/${group}`);
}

function countsKey(scope: ChangeScope, tick: number): Key {
  return { pk: `changes/${scopeName(scope)}`, sk: numberKey(tick) };
}

function movesKey(scope: ChangeScope, tick: number, part: number): Key {
  return { pk: `moves/${tick}/${scopeName(scope)}`, sk: numberKey(part) };
}

function documentsOf<Body>(database: Database): Documents<Body> {
  return new Documents(tableOf(database, "reports"));
}

export async function putMoves(
  database: Database,
  scope: ChangeScope,
  { tick, expires }: Pick<TickCounts, "tick" | "expires">,
  moves: readonly NetMove[],
) {
  const attributes = { expires: expires && expires + MOVES_GRACE_SECONDS };
  const parts = [...groupsOf(moves, MOVES_PER_ITEM).entries()];
  await inParallel(
    parts,
    ([part, body]) => documentsOf(database).write(movesKey(scope, tick, part), null, body, attributes),
    4,
  );
}

export async function putCounts(database: Database, scope: ChangeScope, counts: TickCounts): Promise<void> {
  await documentsOf(database).write(countsKey(scope, counts.tick), null, counts, { expires: counts.expires });
}

export async function getCounts(database: Database, scope: ChangeScope, tick: number): Promise<TickCounts | null> {
  return (await documentsOf<TickCounts>(database).get(countsKey(scope, tick)))?.body ?? null;
}

/** Newest first. `next` is a tick's number. */
export async function listCounts(database: Database, scope: ChangeScope, after: number | null, limit: number) {
  const documents = documentsOf<TickCounts>(database);
  const { items, last } = await documents.table.query({
    partition: countsKey(scope, 0).pk,
    after: after === null ? undefined : countsKey(scope, after),
    descending: true,
    limit,
  });
  const entries = (await documents.openAll(items)).flatMap((document) => document?.body ?? []);
  return { entries, next: last ? String(keyNumber(last.sk)) : null } satisfies Page<TickCounts>;
}

/** The moves that follow the first `after` of one host's `total` in a tick, up to the end of one stored item. */
export async function listMoves(
  database: Database,
  scope: ChangeScope,
  tick: number,
  { after, total }: { after: number; total: number },
): Promise<Page<NetMove>> {
  const part = Math.floor(after / MOVES_PER_ITEM);
  const moves = (await documentsOf<NetMove[]>(database).get(movesKey(scope, tick, part)))?.body ?? [];
  const end = (part + 1) * MOVES_PER_ITEM;
  return { entries: moves.slice(after % MOVES_PER_ITEM), next: end < total ? String(end) : null };
}
