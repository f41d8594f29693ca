import { entryOf } from "../../core/rows.ts";
import {
  type Aggregate,
  newestSamples,
  PERIOD_SECONDS,
  PERIODS,
  type Period,
  periodStart,
  type StoredRow,
} from "../../core/totals.ts";
import { type DeltaPage, Totals } from "../../core/totals-delta.ts";
import { aggregateNamed } from "../../systems/index.ts";
import { groupsOf, inParallel } from "../../util/concurrency.ts";
import type { Document } from "../store/documents.ts";
import type { Database, Key } from "../store/table.ts";
import { keyBelow, storedRows, totalsKey, totalsOf } from "../store/totals.ts";

/** What a tick adds to one stored item of totals. */
interface Addition {
  key: Key;
  aggregate: Aggregate;
  host: string;
  period: Period;
  start: number;
  rows: Totals;
}

const ITEMS_AT_ONCE = 100;

type Additions = Map<string, Addition>;

function gather(additions: Additions, place: Omit<Addition, "rows">, row: StoredRow): void {
  entryOf(additions, place.key.pk + place.key.sk, () => ({ ...place, rows: new Totals() })).rows.addRows([row]);
}

function additionsFor(host: string, pages: readonly DeltaPage[], period: Period): Addition[] {
  const additions: Additions = new Map();
  for (const [name, time, rows] of pages) {
    const aggregate = aggregateNamed(name);
    if (!aggregate?.periods.includes(period)) continue;
    const start = periodStart(period, time);
    for (const row of rows) {
      const key = totalsKey(aggregate, host, period, start, row[0]);
      gather(additions, { key, aggregate, host, period, start }, row);
    }
  }
  return [...additions.values()];
}

/**
 * Only an aggregate's finest period keeps every sample. The others keep the newest few, and when one of those is taken
 * back they look again at the period below, which this tick has already brought up to date.
 */
async function withNewestSamples(database: Database, addition: Addition, stored: StoredRow[], rows: StoredRow[]) {
  const { aggregate, host, period, start } = addition;
  const finer = aggregate.periods[aggregate.periods.indexOf(period) - 1];
  if (finer === undefined) return rows;
  const shown = new Map(stored.map(([key, , samples]) => [key, samples]));
  const lost = new Set<string>();
  for (const [key, , samples] of addition.rows.toRows()) {
    const isShown = (time: number, id: string) =>
      shown.get(key)?.some((sample) => sample[0] === time && sample[1] === id);
    if (samples.some(([time, id, count]) => count < 0 && isShown(time, id))) lost.add(key);
  }
  const window = period === "all" ? {} : { from: start, to: start + PERIOD_SECONDS[period] };
  const parts = lost.size > 0 ? await storedRows(database, aggregate, host, finer, window) : [];
  const below = new Totals(parts.flatMap((part) => part.rows.filter(([key]) => lost.has(key))));
  const found = new Map(below.toRows().map(([key, , samples]) => [key, samples]));
  const trimmed = rows.map(([key, sums, samples]): StoredRow => {
    const candidates = lost.has(key) ? (found.get(key) ?? []) : samples;
    return [key, sums, newestSamples(candidates.filter(([, , count]) => count > 0))];
  });
  return new Totals(trimmed).toRows();
}

/** The key of an empty row that marks an item as full. It then takes no new row, and drops none. */
const FULL = "";

const keysOf = (rows: readonly StoredRow[]) => new Set(rows.map(([key]) => key));

/**
 * Adds a tick's rows to one item, and returns those that belong below it. Rows never move and a full item's keys never
 * change, so whoever repeats the tick passes on the same ones.
 */
async function addToItem(
  database: Database,
  tick: number,
  addition: Addition,
  stored: Document<StoredRow[]> | null,
): Promise<StoredRow[]> {
  const { rowsAnItem } = addition.aggregate;
  const [added, before] = [addition.rows.toRows(), stored?.body ?? []];
  const held = keysOf(before);
  const wasFull = rowsAnItem !== undefined && held.has(FULL);
  const unknown = added.filter(([key]) => !held.has(key));
  if (stored && stored.version >= tick) return wasFull && stored.version === tick ? unknown : [];
  const passed = unknown.slice(wasFull ? 0 : Math.max(0, (rowsAnItem ?? Infinity) - held.size));
  const passedKeys = keysOf(passed);
  const own = added.filter(([key]) => !passedKeys.has(key));
  if (added.length === 0 || (wasFull && own.length === 0)) return passed;

  const rows = await withNewestSamples(database, addition, before, new Totals(before).addRows(own).toRows());
  if (wasFull || passed.length > 0) {
    const kept = keysOf(rows);
    for (const key of new Set([...held, FULL])) if (!kept.has(key)) rows.push([key, {}, []]);
  }
  const totals = totalsOf(database);
  if ((await totals.write(addition.key, stored, rows, {}, tick)) || passed.length === 0) return passed;
  // Another worker has added this same tick, and may have kept other rows.
  return addToItem(database, tick, addition, await totals.get(addition.key));
}

/** Adds a tick's sums to every stored item that has not had them. An item's version is the last tick added to it. */
export async function addToTotals(database: Database, tick: number, host: string, pages: readonly DeltaPage[]) {
  for (const period of PERIODS) {
    for (let level = additionsFor(host, pages, period); level.length > 0; ) {
      const below: Additions = new Map();
      for (const additions of groupsOf(level, ITEMS_AT_ONCE)) {
        const documents = await totalsOf(database).getMany(additions.map(({ key }) => key));
        const add = async ([at, addition]: [number, Addition]) => {
          for (const row of await addToItem(database, tick, addition, documents[at] ?? null))
            gather(below, { ...addition, key: keyBelow(addition.key, row[0]) }, row);
        };
        await inParallel([...additions.entries()], add, 8);
      }
      level = [...below.values()];
    }
  }
}
