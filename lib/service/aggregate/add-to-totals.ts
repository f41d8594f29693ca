import {
  type Book,
  type LedgerPage,
  newestSamples,
  PERIOD_SECONDS,
  type Period,
  periodStart,
  Sheet,
  type SheetRow,
} from "../../core/totals.ts";
import { bookNamed } from "../../systems/index.ts";
import { groupsOf, inParallel } from "../../util/concurrency.ts";
import type { Database, Key } from "../store/table.ts";
import { eachSheet, sheetKey, sheetsOf } from "../store/totals.ts";

/** What a tick adds to one stored sheet. */
interface Addition {
  key: Key;
  book: Book;
  host: string;
  period: Period;
  start: number;
  rows: Sheet;
}

const PERIODS: readonly Period[] = ["hour", "day", "all"];
const SHEETS_AT_ONCE = 100;

function additionsFor(host: string, pages: readonly LedgerPage[], period: Period): Addition[] {
  const additions = new Map<string, Addition>();
  for (const [name, time, rows] of pages) {
    const book = bookNamed(name);
    if (!book?.periods.includes(period)) continue;
    const start = periodStart(period, time);
    for (const row of rows) {
      const key = sheetKey(book, host, period, start, row[0]);
      const addition = additions.get(key.pk + key.sk) ?? { key, book, host, period, start, rows: new Sheet() };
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
async function withNewestSamples(database: Database, addition: Addition, stored: SheetRow[], rows: SheetRow[]) {
  const { book, host, period, start } = addition;
  const finer = book.periods[book.periods.indexOf(period) - 1];
  if (finer === undefined) return rows;
  const shown = new Map(stored.map(([key, , samples]) => [key, samples]));
  const lost = new Set<string>();
  for (const [key, , samples] of addition.rows.toRows()) {
    const isShown = (time: number, id: string) =>
      shown.get(key)?.some((sample) => sample[0] === time && sample[1] === id);
    if (samples.some(([time, id, count]) => count < 0 && isShown(time, id))) lost.add(key);
  }
  const below = new Sheet();
  if (lost.size > 0) {
    const window = period === "all" ? {} : { from: start, to: start + PERIOD_SECONDS[period] };
    await eachSheet(database, book, host, finer, window, (_, all) =>
      below.addRows(all.filter(([key]) => lost.has(key))),
    );
  }
  const trimmed = rows.map(([key, sums, samples]): SheetRow => {
    const candidates = lost.has(key) ? below.cell(key).samples : samples;
    return [key, sums, newestSamples(candidates.filter(([, , count]) => count > 0))];
  });
  return new Sheet(trimmed).toRows();
}

/** Adds a tick's postings to every sheet that has not had them. A sheet's version is the last tick added to it. */
export async function addToSheets(database: Database, tick: number, host: string, pages: readonly LedgerPage[]) {
  const sheets = sheetsOf(database);
  for (const period of PERIODS) {
    for (const additions of groupsOf(additionsFor(host, pages, period), SHEETS_AT_ONCE)) {
      const documents = await sheets.getMany(additions.map(({ key }) => key));
      const add = async ([at, addition]: [number, Addition]) => {
        const stored = documents[at] ?? null;
        const added = addition.rows.toRows();
        if (added.length === 0 || (stored && stored.version >= tick)) return;
        const sum = new Sheet(stored?.body);
        sum.addRows(added);
        const rows = await withNewestSamples(database, addition, stored?.body ?? [], sum.toRows());
        // Losing here means that a twin has added this same tick.
        await sheets.write(addition.key, stored, rows, {}, tick);
      };
      await inParallel([...additions.entries()], add, 8);
    }
  }
}
