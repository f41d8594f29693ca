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
import type { Database, Key } from "../store/table.ts";
import { storedRows, totalsKey, totalsOf } from "../store/totals.ts";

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

function additionsFor(host: string, pages: readonly DeltaPage[], period: Period): Addition[] {
  const additions = new Map<string, Addition>();
  for (const [name, time, rows] of pages) {
    const aggregate = aggregateNamed(name);
    if (!aggregate?.periods.includes(period)) continue;
    const start = periodStart(period, time);
    for (const row of rows) {
      const key = totalsKey(aggregate, host, period, start, row[0]);
      const addition = additions.get(key.pk + key.sk) ?? { key, aggregate, host, period, start, rows: new Totals() };
      additions.set(key.pk + key.sk, addition);
      addition.rows.addRows([row]);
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

/** Adds a tick's sums to every stored item that has not had them. An item's version is the last tick added to it. */
export async function addToTotals(database: Database, tick: number, host: string, pages: readonly DeltaPage[]) {
  const totals = totalsOf(database);
  for (const period of PERIODS) {
    for (const additions of groupsOf(additionsFor(host, pages, period), ITEMS_AT_ONCE)) {
      const documents = await totals.getMany(additions.map(({ key }) => key));
      const add = async ([at, addition]: [number, Addition]) => {
        const stored = documents[at] ?? null;
        const added = addition.rows.toRows();
        if (added.length === 0 || (stored && stored.version >= tick)) return;
        const sum = new Totals(stored?.body);
        sum.addRows(added);
        const rows = await withNewestSamples(database, addition, stored?.body ?? [], sum.toRows());
        // A failed write means that another worker has added this same tick.
        await totals.write(addition.key, stored, rows, {}, tick);
      };
      await inParallel([...additions.entries()], add, 8);
    }
  }
}
