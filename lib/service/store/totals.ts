import type { Window } from "../../core/dataset.ts";
import { type Aggregate, PERIOD_SECONDS, type Period, Totals, type TotalsRow } from "../../core/totals.ts";
import { inParallel } from "../../util/concurrency.ts";
import { Documents } from "./documents.ts";
import { keyNumber, numberKey, shardOf } from "./key-parts.ts";
import { type Database, type Key, tableOf } from "./table.ts";

/** Bounds on any time in a log, which has a year of four digits. */
const EARLIEST = -1e11;
const LATEST = 1e12;

/** A sheet document's version is the last tick that was added to it. */
export function sheetsOf(database: Database): Documents<TotalsRow[]> {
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

/** Gives the stored rows of each hour or day that starts in the window. */
export async function eachSheet(
  database: Database,
  aggregate: Aggregate,
  host: string,
  period: Period,
  { from = EARLIEST, to = LATEST }: Window,
  take: (start: number, rows: TotalsRow[]) => void,
): Promise<void> {
  if (from >= to) return;
  const sheets = sheetsOf(database);
  // A key is longer than its start's bare number, so the upper bound leaves out what starts at `to`.
  const between: [string, string] = [numberKey(Math.max(from, EARLIEST)), numberKey(Math.min(to, LATEST))];
  for await (const items of sheets.table.pages({ partition: partitionOf(aggregate, host, period), between })) {
    for (const sheet of await sheets.openAll(items)) if (sheet) take(keyNumber(sheet.key.sk), sheet.body);
  }
}

/** The fewest stored sheets that cover a window: whole days where the book has them, and hours at the ends. */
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

export async function readTotals(database: Database, aggregate: Aggregate, hosts: readonly string[], window: Window) {
  const sum = new Totals();
  const parts = hosts.flatMap((host) => cover(aggregate, window).map(([period, span]) => ({ host, period, span })));
  const add = (_start: number, rows: TotalsRow[]) => sum.addRows(rows);
  await inParallel(parts, ({ host, period, span }) => eachSheet(database, aggregate, host, period, span, add), 8);
  return sum;
}

export async function readSeries(
  database: Database,
  aggregate: Aggregate,
  hosts: readonly string[],
  period: "hour" | "day",
  window: Window,
): Promise<[number, Totals][]> {
  const series = new Map<number, Totals>();
  const add = (start: number, rows: TotalsRow[]) => {
    if (rows.length === 0) return;
    const sheet = series.get(start) ?? new Totals();
    series.set(start, sheet);
    sheet.addRows(rows);
  };
  await inParallel(hosts, (host) => eachSheet(database, aggregate, host, period, window, add), 8);
  return [...series].sort(([a], [b]) => a - b);
}
