export type Period = "hour" | "day" | "all";
export const PERIOD_SECONDS = { hour: 3600, day: 86_400 } as const;

/** A table of sums that items add to. Every report is read from books, never from the items. */
export interface Aggregate {
  name: string;
  /** The spans of time that it is summed over, finest first. */
  periods: readonly Period[];
  /** Stored items that share the rows of one day or of all time. Part of the stored format. */
  shards: number;
}

/** Whole numbers only: they must add up the same in any order, and subtract to exactly zero. */
export type Sums = Record<string, number>;

/** An id that stands for a row, the time that ranks it, and how often it was posted. */
export type Sample = [time: number, id: string, count: number];

export interface Cell {
  sums: Sums;
  samples: Sample[];
}

/** Adds `sums` to one row of a book at `time`, which books that keep only "all" use just to rank the sample. */
export type AddToTotals = (
  aggregate: Aggregate,
  time: number,
  row: readonly string[],
  sums: Sums,
  sampleId?: string,
) => void;

export const SAMPLES_KEPT = 3;

const ROW_SEPARATOR = "\u001f";

export function rowKey(row: readonly string[]): string {
  const isClean = !row.some((part) => part.includes(ROW_SEPARATOR));
  return (isClean ? row : row.map((part) => part.replaceAll(ROW_SEPARATOR, " "))).join(ROW_SEPARATOR);
}

export function splitRowKey(key: string): string[] {
  return key.split(ROW_SEPARATOR);
}

export function addSums(into: Sums, from: Sums, sign = 1): void {
  for (const name in from) into[name] = (into[name] ?? 0) + sign * (from[name] ?? 0);
}

/** The newest distinct ids. The newest of a union are among the newest of its parts, so this can be nested. */
export function newestSamples(samples: readonly Sample[]): Sample[] {
  const newest: Sample[] = [];
  for (const [time, id] of samples.toSorted((a, b) => b[0] - a[0] || (a[1] < b[1] ? -1 : a[1] > b[1] ? 1 : 0))) {
    if (newest.some((kept) => kept[1] === id)) continue;
    if (newest.push([time, id, 1]) === SAMPLES_KEPT) break;
  }
  return newest;
}

/** Null if nothing is left. */
function netSums(sums: Sums): Sums | null {
  let [left, cancelled] = [0, 0];
  for (const name in sums) sums[name] === 0 ? cancelled++ : left++;
  if (left === 0) return null;
  return cancelled === 0 ? { ...sums } : Object.fromEntries(Object.entries(sums).filter(([, amount]) => amount !== 0));
}

function netSamples(samples: readonly Sample[]): Sample[] {
  if (samples.length < 2) return samples.filter((sample) => sample[2] !== 0);
  const net = new Map<string, Sample>();
  for (const [time, id, count] of samples) {
    const key = `${time} ${id}`;
    net.set(key, [time, id, (net.get(key)?.[2] ?? 0) + count]);
  }
  return [...net.values()].filter((sample) => sample[2] !== 0);
}

export type TotalsRow = [key: string, sums: Sums, samples: Sample[]];

interface RowNode {
  cell: Cell | undefined;
  below: Map<string, RowNode> | undefined;
}

/** The rows of one book over one span of time. */
export class Totals {
  readonly cells = new Map<string, Cell>();

  private readonly byParts: RowNode = { cell: undefined, below: undefined };

  constructor(rows: readonly TotalsRow[] = []) {
    this.addRows(rows);
  }

  cell(key: string): Cell {
    let cell = this.cells.get(key);
    if (!cell) {
      cell = { sums: {}, samples: [] };
      this.cells.set(key, cell);
    }
    return cell;
  }

  /** As `cell(rowKey(row))`, but a row that was posted before costs no new key, which was most of a report's summing. */
  cellOf(row: readonly string[]): Cell {
    let node = this.byParts;
    for (const part of row) {
      node.below ??= new Map();
      let next = node.below.get(part);
      if (!next) {
        next = { cell: undefined, below: undefined };
        node.below.set(part, next);
      }
      node = next;
    }
    node.cell ??= this.cell(rowKey(row));
    return node.cell;
  }

  addRows(rows: readonly TotalsRow[], sign = 1): void {
    for (const [key, sums, samples] of rows) {
      const cell = this.cell(key);
      addSums(cell.sums, sums, sign);
      for (const [time, id, count] of samples) cell.samples.push([time, id, sign * count]);
    }
  }

  /** The rows without whatever has cancelled out. */
  toRows(): TotalsRow[] {
    const rows: TotalsRow[] = [];
    for (const [key, cell] of this.cells) {
      const [sums, samples] = [netSums(cell.sums), netSamples(cell.samples)];
      if (sums || samples.length > 0) rows.push([key, sums ?? {}, samples]);
    }
    return rows;
  }

  /** Each row as it was posted, with its sums and its newest sample ids. */
  *read(): Generator<{ row: string[]; sums: Sums; sampleIds: string[] }> {
    for (const [key, { sums, samples }] of this.cells) {
      if (Object.values(sums).every((amount) => amount === 0)) continue;
      yield { row: splitRowKey(key), sums, sampleIds: newestSamples(samples).map(([, id]) => id) };
    }
  }
}

export function periodStart(period: Period, time: number): number {
  return period === "all" ? 0 : Math.floor(time / PERIOD_SECONDS[period]) * PERIOD_SECONDS[period];
}

/** One book's rows for one span of its finest period. */
export type DeltaPage = [aggregate: string, start: number, rows: TotalsRow[]];

/** Postings to any books, summed by each book's finest period. */
export class TotalsDelta {
  private readonly aggregates = new Map<string, Map<number, Totals>>();

  readonly post: AddToTotals = (aggregate, time, row, sums, sampleId) => {
    const cell = this.sheet(aggregate.name, periodStart(aggregate.periods[0] ?? "all", time)).cell(rowKey(row));
    addSums(cell.sums, sums);
    if (sampleId !== undefined) cell.samples.push([time, sampleId, 1]);
  };

  addPages(pages: readonly DeltaPage[], sign = 1): this {
    for (const [aggregate, start, rows] of pages) this.sheet(aggregate, start).addRows(rows, sign);
    return this;
  }

  toPages(): DeltaPage[] {
    const pages: DeltaPage[] = [];
    for (const [aggregate, sheets] of this.aggregates) {
      for (const [start, sheet] of sheets) {
        const rows = sheet.toRows();
        if (rows.length > 0) pages.push([aggregate, start, rows]);
      }
    }
    return pages;
  }

  private sheet(aggregate: string, start: number): Totals {
    let sheets = this.aggregates.get(aggregate);
    if (!sheets) {
      sheets = new Map();
      this.aggregates.set(aggregate, sheets);
    }
    let sheet = sheets.get(start);
    if (!sheet) {
      sheet = new Totals();
      sheets.set(start, sheet);
    }
    return sheet;
  }
}
