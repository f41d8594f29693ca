import { entryOf } from "../../core/rows.ts";
import {
  type Aggregate,
  groupTotals,
  PERIODS,
  type Period,
  periodStart,
  type StoredRow,
  type StoredRows,
  type TotalsQuery,
  type Window,
} from "../../core/totals.ts";
import { inParallel } from "../../util/concurrency.ts";
import { Documents } from "./documents.ts";
import { keyNumber, numberKey, shardOf, shortHash } from "./key-parts.ts";
import { type Database, type Item, type Key, type Range, tableOf } from "./table.ts";

/** Bounds on any time in a log, which has a year of four digits. */
const EARLIEST = -1e11;
const LATEST = 1e12;
const ITEMS_BELOW = 4;

type Part = { host: string; period: Period; span: Window };

/** A document's version is the last tick that was added to it. */
export function totalsOf(database: Database): Documents<StoredRow[]> {
  return new Documents(tableOf(database, "reports"));
}

/** Stored keys call an item of totals a sheet. */
function partitionOf(aggregate: Aggregate, host: string, period: Period): string {
  return `sheet/${aggregate.name}/${host}/${period}`;
}

/** An hour or less is small. Longer periods are sharded, so that a tick rewrites only the part that it changes. */
export function totalsKey(aggregate: Aggregate, host: string, period: Period, start: number, row: string): Key {
  const shard = period === "hour" || period === "quarter" ? 0 : shardOf(row, aggregate.shards);
  return { pk: partitionOf(aggregate, host, period), sk: `${numberKey(start)}/${shard}` };
}

/** Where a full item sends a row. */
export function keyBelow({ pk, sk }: Key, row: string): Key {
  return { pk, sk: `${sk}/${shardOf(shortHash(`${sk} ${row}`), ITEMS_BELOW)}` };
}

function rangeOf(aggregate: Aggregate, host: string, period: Period, { from = EARLIEST, to = LATEST }: Window): Range {
  // A key is longer than its start's bare number, so the upper bound leaves out what starts at `to`.
  const between: [string, string] = [numberKey(Math.max(from, EARLIEST)), numberKey(Math.min(to, LATEST))];
  return { partition: partitionOf(aggregate, host, period), between };
}

const isEmpty = ({ from = EARLIEST, to = LATEST }: Window) => from >= to;

async function rowsOf(database: Database, aggregate: Aggregate, host: string, items: Item[]): Promise<StoredRows[]> {
  // A full item keeps the keys of rows that have come to nothing.
  const filled = (rows: StoredRow[]) =>
    aggregate.rowsAnItem ? rows.filter(([, sums, samples]) => samples.length + Object.keys(sums).length > 0) : rows;
  return (await totalsOf(database).openAll(items)).flatMap((each) =>
    each ? { host, start: keyNumber(each.key.sk), rows: filled(each.body) } : [],
  );
}

/** The stored rows of each hour or day that starts in the window. */
export async function storedRows(
  database: Database,
  aggregate: Aggregate,
  host: string,
  period: Period,
  window: Window,
): Promise<StoredRows[]> {
  if (isEmpty(window)) return [];
  return rowsOf(
    database,
    aggregate,
    host,
    await totalsOf(database).table.all(rangeOf(aggregate, host, period, window)),
  );
}

/** Reads inwards from one end of the window, up to the first hour or day with a row that the query wants. */
async function outermostRows<A extends Aggregate>(
  database: Database,
  aggregate: A,
  query: TotalsQuery<A, string>,
  { host, period, span }: Part,
): Promise<StoredRows[]> {
  if (isEmpty(span)) return [];
  const range = { ...rangeOf(aggregate, host, period, span), descending: query.only === "last" };
  const read: StoredRows[] = [];
  let found: number | undefined;
  for (let limit = 2 * aggregate.shards, after: Item | undefined; ; limit = Math.min(4 * limit, 1000)) {
    const { items, last } = await totalsOf(database).table.query({ ...range, after, limit });
    for (const part of await rowsOf(database, aggregate, host, items)) {
      if (found !== undefined && part.start !== found) return read;
      if (groupTotals(aggregate, query, [part]).length === 0) continue;
      found = part.start;
      read.push(part);
    }
    if (!last) return read;
    after = last;
  }
}

/** The fewest stored items that cover a window: the longest of `periods` that fit in it, and shorter ones at its ends. */
function cover(periods: readonly Period[], window: Window): [Period, Window][] {
  const [longest = "all", shorter, { from, to }] = [periods.at(-1), periods.slice(0, -1), window];
  if (longest === "all")
    return shorter.length === 0 || (from ?? to) === undefined ? [["all", {}]] : cover(shorter, window);
  if (shorter.length === 0) return [[longest, window]];
  const first = from === undefined ? EARLIEST : -periodStart(longest, -from);
  const end = to === undefined ? LATEST : periodStart(longest, to);
  if (first >= end) return cover(shorter, window);
  return [
    ...cover(shorter, { from: from ?? first, to: first }),
    [longest, { from: first, to: end }],
    ...cover(shorter, { from: end, to: to ?? end }),
  ];
}

/** The stored rows that one answer has read, by what it asked for. */
export type TotalsRead = Map<string, Promise<StoredRows[]>>;

export async function readTotals<A extends Aggregate, By extends string>(
  database: Database,
  aggregate: A,
  query: TotalsQuery<A, By>,
  read: TotalsRead = new Map(),
) {
  const { hosts, window = {}, step = "all" } = query;
  const spans = cover(
    aggregate.periods.filter((period) => PERIODS.indexOf(period) <= PERIODS.indexOf(step)),
    window,
  );
  const parts = hosts.flatMap((host) => spans.map(([period, span]) => ({ host, period, span })));
  const stored = await inParallel(
    parts,
    (part) =>
      query.only && part.period === step
        ? outermostRows(database, aggregate, query, part)
        : entryOf(read, JSON.stringify([aggregate.name, part]), () =>
            storedRows(database, aggregate, part.host, part.period, part.span),
          ),
    8,
  );
  return groupTotals(
    aggregate,
    query,
    stored.flat().map((part) => ({ ...part, start: periodStart(step, part.start) })),
  );
}
