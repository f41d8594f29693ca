import { type Dataset, type Listed, type Page, QueryError } from "./dataset.ts";
import type { EntityType } from "./entity.ts";

export const DEFAULT_LIMIT = 100;
export const MAX_LIMIT = 1000;

export interface Paging {
  limit?: number;
  cursor?: string | null;
}

/** One stretch of a list, such as one host's share of it. */
export interface Part<T> {
  name: string;
  /** What each of its keys begins with, where it lists only some. */
  prefix?: string;
  page(after: string | null, limit: number): Promise<Page<T>>;
  /** The `after` that goes on past this entry. Needed where entries can come or go between two requests. */
  keyOf?(entry: T): string;
}

/** The part, the place in it, and how many entries from there an earlier page gave. */
type Place = [part: string, after: string | null, skip: number];

/** Past this many reads a page is returned as it is, so that a filter that matches little cannot scan a table. */
const MAX_READS = 12;
/** A read that gives all that is left of a part wastes nothing, so it counts against this higher bound alone. */
const MAX_PARTS = 200;
const MAX_KEY_BYTES = 1024;
/** Far above what we write, and low enough that a made-up cursor cannot ask for a whole table. */
const MAX_SKIP = 10_000;

export function encodeCursor(place: readonly (string | number | null)[]): string {
  return Buffer.from(JSON.stringify(place)).toString("base64url");
}

/** The parts of a cursor, once `isValid` has passed them. */
function decodeCursor<T extends unknown[]>(cursor: string, isValid: (parts: unknown[]) => boolean): T {
  try {
    const parts: unknown = JSON.parse(Buffer.from(cursor, "base64url").toString());
    if (Array.isArray(parts) && isValid(parts)) return parts as T;
  } catch {
    // Not JSON: refused below like any other cursor that we did not write.
  }
  throw new QueryError("cursor is not the `next` of an earlier page of this list");
}

function isPlace([name, after, skip]: unknown[], parts: readonly Part<unknown>[]): boolean {
  const part = parts.find((candidate) => candidate.name === name);
  if (!part || !Number.isInteger(skip) || Number(skip) < 0 || Number(skip) > MAX_SKIP) return false;
  if (typeof after !== "string") return after === null;
  return after !== "" && after.startsWith(part.prefix ?? "") && Buffer.byteLength(after) <= MAX_KEY_BYTES;
}

/** The place of `entries[at]`, by key where it can be: a count would miss entries if earlier ones left the list. */
function placeOf<T>(part: Part<T>, after: string | null, entries: readonly T[], at: number): Place {
  const keys = entries.slice(0, at + 1).map((entry) => part.keyOf?.(entry) ?? "");
  const last = keys.findLastIndex((key) => key !== keys[at] && Buffer.byteLength(key) <= MAX_KEY_BYTES);
  return [part.name, keys[last] ?? after, at - last - 1];
}

/** One page of at most `limit` entries from parts that follow each other. `keep` filters what has been read. */
export async function pageThrough<T>(
  parts: readonly Part<T>[],
  { limit = DEFAULT_LIMIT, cursor }: Paging,
  keep?: (entry: T) => boolean,
): Promise<Page<T>> {
  let [name, after, skip]: Place = cursor
    ? decodeCursor<Place>(cursor, (place) => isPlace(place, parts))
    : [parts[0]?.name ?? "", null, 0];
  let index = parts.findIndex((part) => part.name === name);
  const entries: T[] = [];
  const lastIndex = index + MAX_PARTS;
  for (let reads = 0, part = parts[index]; part; part = parts[index]) {
    name = part.name;
    const wanted = limit - entries.length;
    const isSpent = reads === MAX_READS || index === lastIndex;
    if (wanted === 0 || isSpent) return { entries, next: encodeCursor([name, after, skip]) };
    const page = await part.page(after, keep ? Math.max(limit, DEFAULT_LIMIT) : wanted);
    for (const [at, entry] of page.entries.entries()) {
      if (at < skip || (keep && !keep(entry))) continue;
      if (entries.length === limit) return { entries, next: encodeCursor(placeOf(part, after, page.entries, at)) };
      entries.push(entry);
    }
    const taken = wanted - (limit - entries.length);
    if (page.next !== null || taken < page.entries.length) reads++;
    [after, skip] = [page.next, Math.max(0, skip - page.entries.length)];
    if (after === null) [index, skip] = [index + 1, 0];
  }
  return { entries, next: null };
}

const MAX_PAGES = 4;

/** The first pages of a list, as `brief` rows, and whether that was all of it. */
export async function firstRows<Row>(
  dataset: Dataset,
  type: EntityType<unknown, unknown, Row>,
  host: string,
  state?: string,
) {
  const rows: Row[] = [];
  let after: string | null = null;
  let listed = 0;
  do {
    const { entries, next }: Page<Listed<Row>> = await dataset.rows(type, host, {
      state,
      after,
      limit: MAX_LIMIT,
      brief: true,
    });
    rows.push(...entries.map(({ row }) => row));
    [after, listed] = [next, listed + entries.length];
  } while (after !== null && listed < MAX_PAGES * MAX_LIMIT);
  return { rows: rows.slice(0, MAX_PAGES * MAX_LIMIT), complete: after === null && listed <= MAX_PAGES * MAX_LIMIT };
}

/** One page of a list that is computed whole. */
export function pageOfList<T>(list: readonly T[], { limit = DEFAULT_LIMIT, cursor }: Paging): Page<T> {
  const isPlace = (parts: unknown[]) => parts.length === 1 && Number.isSafeInteger(parts[0]) && Number(parts[0]) > 0;
  const [from] = cursor ? decodeCursor<[number]>(cursor, isPlace) : [0];
  const to = from + limit;
  return { entries: list.slice(from, to), next: to < list.length ? encodeCursor([to]) : null };
}

/**
 * As `pageOfList`, where entries can come or go between two requests. `list` is sorted by `rankOf`, and the cursor is
 * the rank of the next page's first entry.
 */
export function pageByRank<T>(
  list: readonly T[],
  { limit = DEFAULT_LIMIT, cursor }: Paging,
  rankOf: (entry: T) => (string | number)[],
): Page<T> {
  const model = list[0] ? rankOf(list[0]) : [];
  const isRank = (parts: unknown[]) => model.every((part, at) => typeof part === typeof parts[at]);
  const from = cursor ? decodeCursor<(string | number)[]>(cursor, isRank) : [];
  const rest = cursor ? list.filter((entry) => compareRanks(rankOf(entry), from) >= 0) : list;
  const following = rest[limit];
  return { entries: rest.slice(0, limit), next: following ? encodeCursor(rankOf(following)) : null };
}

export function compareRanks(a: readonly (string | number)[], b: readonly (string | number)[]): number {
  const at = a.findIndex((part, index) => part !== b[index]);
  return at === -1 ? 0 : (a[at] ?? "") < (b[at] ?? "") ? -1 : 1;
}
