import {
  type Aggregate,
  groupTotals,
  PERIOD_SECONDS,
  type Period,
  type StoredRow,
  type StoredRows,
  type TotalsQuery,
  type Window,
} from "../../core/totals.ts";
import { inParallel } from "../../util/concurrency.ts";
import { Documents } from "./documents.ts";
import { keyNumber, numberKey, shardOf } from "./key-parts.ts";
import { type Database, type Key, tableOf } from "./table.ts";

/** Bounds on any time in a log, which has a year of four digits. */
const EARLIEST = -1e11;
const LATEST = 1e12;

/** A document's version is the last tick that was added to it. */
export function totalsOf(database: Database): Documents<StoredRow[]> {
  return new Documents(tableOf(database, "reports"));
}

function partitionOf(aggregate: Aggregate, host: string, period: Period): string {
  return `sheet/${aggregate.name}/${host}/${period}`;
}

/** An hour is small. Longer periods are sharded, so that a tick rewrites only the part that it changes. */
export function totalsKey(aggregate: Aggregate, host: string, period: Period, start: number, row: string): Key {
  const shard = period === "hour" ? 0 : shardOf(row, aggregate.shards);
  return { pk: partitionOf(aggregate, host, period), sk: `${numberKey(start)}/${shard}` };
}

/** The stored rows of each hour or day that starts in the window. */
export async function storedRows(
  database: Database,
  aggregate: Aggregate,
  host: string,
  period: Period,
  { from = EARLIEST, to = LATEST }: Window,
): Promise<StoredRows[]> {
  if (from >= to) return [];
  const documents = totalsOf(database);
  // A key is longer than its start's bare number, so the upper bound leaves out what starts at `to`.
  const between: [string, string] = [numberKey(Math.max(from, EARLIEST)), numberKey(Math.min(to, LATEST))];
  const items = await documents.table.all({ partition: partitionOf(aggregate, host, period), between });
  return (await documents.openAll(items)).flatMap((each) =>
    each ? { host, start: keyNumber(each.key.sk), rows: each.body } : [],
  );
}

/** The fewest stored items that cover a window: whole days where the aggregate has them, and hours at the ends. */
function cover({ periods }: Aggregate, window: Window): [Period, Window][] {
  const { from, to } = window;
  if (periods.includes("all") && (periods.length === 1 || (from === undefined && to === undefined))) {
    return [["all", {}]];
  }
  if (!periods.includes("day")) return [["hour", window]];
  if (!periods.includes("hour")) return [["day", window]];
  const firstDay = from === undefined ? EARLIEST : Math.ceil(from / PERIOD_SECONDS.day) * PERIOD_SECONDS.day;
  const endDay = to === undefined ? LATEST : Math.floor(to / PERIOD_SECONDS.day) * PERIOD_SECONDS.day;
  if (firstDay >= endDay) return [["hour", window]];
  return [
    ["hour", { from: from ?? firstDay, to: firstDay }],
    ["day", { from: firstDay, to: endDay }],
    ["hour", { from: endDay, to: to ?? endDay }],
  ];
}

export async function readTotals<A extends Aggregate, By extends string>(
  database: Database,
  aggregate: A,
  query: TotalsQuery<A, By>,
) {
  const { hosts, window = {}, step } = query;
  const spans: [Period, Window][] = step ? [[step, window]] : cover(aggregate, window);
  const parts = hosts.flatMap((host) => spans.map(([period, span]) => ({ host, period, span })));
  const stored = await inParallel(
    parts,
    ({ host, period, span }) => storedRows(database, aggregate, host, period, span),
    8,
  );
  return groupTotals(
    aggregate,
    query,
    stored.flat().map((part) => (step ? part : { ...part, start: 0 })),
  );
}
