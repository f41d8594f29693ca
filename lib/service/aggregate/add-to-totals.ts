import {
  type Aggregate,
  type DeltaPage,
  newestSamples,
  PERIOD_SECONDS,
  type Period,
  periodStart,
  Totals,
  type TotalsRow,
} from "../../core/totals.ts";
import { aggregateNamed } from "../../systems/index.ts";
import { groupsOf, inParallel } from "../../util/concurrency.ts";
import type { Database, Key } from "../store/table.ts";
import { eachSheet, sheetsOf, totalsKey } from "../store/totals.ts";

/** What a tick adds to one stored sheet. */
interface Addition {
  key: Key;
  aggregate: Aggregate;
  host: string;
  period: Period;
  start: number;
  rows: Totals;
}

const PERIODS: readonly Period[] = ["hour", "day", "all"];
const SHEETS_AT_ONCE = 100;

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
 * Only a book's finest period keeps every sample. The others keep the newest few, and when one of those is taken
 * back they look again at the period below, which this tick has already brought up to date.
 */
async function withNewestSamples(database: Database, addition: Addition, stored: TotalsRow[], rows: TotalsRow[]) {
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
  const below = new Totals();
  if (lost.size > 0) {
    const window = period === "all" ? {} : { from: start, to: start + PERIOD_SECONDS[period] };
    await eachSheet(database, aggregate, host, finer, window, (_, all) =>
      below.addRows(all.filter(([key]) => lost.has(key))),
    );
  }
  const trimmed = rows.map(([key, sums, samples]): TotalsRow => {
    const candidates = lost.has(key) ? below.cell(key).samples : samples;
    return [key, sums, newestSamples(candidates.filter(([, , count]) => count > 0))];
  });
  return new Totals(trimmed).toRows();
}

/** Adds a tick's postings to every sheet that has not had them. A sheet's version is the last tick added to it. */
export async function addToTotals(database: Database, tick: number, host: string, pages: readonly DeltaPage[]) {
  const sheets = sheetsOf(database);
  for (const period of PERIODS) {
    for (const additions of groupsOf(additionsFor(host, pages, period), SHEETS_AT_ONCE)) {
      const documents = await sheets.getMany(additions.map(({ key }) => key));
      const add = async ([at, addition]: [number, Addition]) => {
        const stored = documents[at] ?? null;
        const added = addition.rows.toRows();
        if (added.length === 0 || (stored && stored.version >= tick)) return;
        const sum = new Totals(stored?.body);
        sum.addRows(added);
        const rows = await withNewestSamples(database, addition, stored?.body ?? [], sum.toRows());
        // Losing here means that a twin has added this same tick.
        await sheets.write(addition.key, stored, rows, {}, tick);
      };
      await inParallel([...additions.entries()], add, 8);
    }
  }
}
