import { entryOf } from "./rows.ts";
import { type AddToTotals, addSums, periodStart, rowKey, type Sample, type StoredRow, type Sums } from "./totals.ts";

interface Cell {
  sums: Sums;
  samples: Sample[];
}

/** Finds a cell by its dimensions, one level for each. Most nodes have one child, as a user has one group. */
class Trie {
  cell: Cell | undefined;
  private first: Trie | undefined;
  private others: Map<string, Trie> | undefined;

  constructor(private readonly value: string) {}

  child(value: string): Trie {
    this.first ??= new Trie(value);
    if (this.first.value === value) return this.first;
    this.others ??= new Map();
    let child = this.others.get(value);
    if (!child) {
      child = new Trie(value);
      this.others.set(value, child);
    }
    return child;
  }
}

function netSamples(samples: readonly Sample[]): Sample[] {
  if (samples.length < 2) return samples.filter((sample) => sample[2] !== 0);
  const net = new Map<string, Sample>();
  for (const [time, id, count] of samples) entryOf(net, `${time} ${id}`, (): Sample => [time, id, 0])[2] += count;
  return [...net.values()].filter((sample) => sample[2] !== 0);
}

/** The rows of one aggregate over one span of time, while they are being summed. */
export class Totals {
  private readonly cells = new Map<string, Cell>();
  private readonly trie = new Trie("");

  constructor(rows: readonly StoredRow[] = []) {
    this.addRows(rows);
  }

  /** The trie spares making a key for each addition, which was most of the cost of an offline report's sums. */
  readonly add: AddToTotals = ({ dimensions }, time, row: Record<string, string | null>, amounts, sampleId) => {
    let node = this.trie;
    for (const dimension of dimensions) node = node.child(row[dimension] ?? "");
    node.cell ??= this.cell(rowKey(dimensions.map((dimension) => row[dimension] ?? "")));
    addSums(node.cell.sums, amounts);
    if (sampleId !== undefined) node.cell.samples.push([time, sampleId, 1]);
  };

  addRows(rows: readonly StoredRow[], sign = 1): this {
    for (const [key, sums, samples] of rows) {
      const cell = this.cell(key);
      addSums(cell.sums, sums, sign);
      for (const [time, id, count] of samples) cell.samples.push([time, id, sign * count]);
    }
    return this;
  }

  /** The rows without whatever has cancelled out. */
  toRows(): StoredRow[] {
    const rows: StoredRow[] = [];
    for (const [key, cell] of this.cells) {
      let sums: Sums | undefined;
      for (const name in cell.sums) {
        const amount = cell.sums[name] ?? 0;
        if (amount === 0) continue;
        sums ??= {};
        sums[name] = amount;
      }
      const samples = netSamples(cell.samples);
      if (sums || samples.length > 0) rows.push([key, sums ?? {}, samples]);
    }
    return rows;
  }

  private cell(key: string): Cell {
    return entryOf(this.cells, key, () => ({ sums: {}, samples: [] }));
  }
}

/** One aggregate's rows for one span of its finest period. */
export type DeltaPage = [aggregate: string, start: number, rows: StoredRow[]];

/** Additions to any aggregates, summed by each one's finest period. */
export class TotalsDelta {
  private readonly aggregates = new Map<string, Map<number, Totals>>();

  readonly add: AddToTotals = (aggregate, time, ...addition) =>
    this.totals(aggregate.name, periodStart(aggregate.periods[0] ?? "all", time)).add(aggregate, time, ...addition);

  addPages(pages: readonly DeltaPage[], sign = 1): this {
    for (const [aggregate, start, rows] of pages) this.totals(aggregate, start).addRows(rows, sign);
    return this;
  }

  toPages(): DeltaPage[] {
    return [...this.aggregates]
      .flatMap(([aggregate, spans]) =>
        Array.from(spans, ([start, totals]): DeltaPage => [aggregate, start, totals.toRows()]),
      )
      .filter(([, , rows]) => rows.length > 0);
  }

  private totals(aggregate: string, start: number): Totals {
    const spans = entryOf(this.aggregates, aggregate, () => new Map<number, Totals>());
    return entryOf(spans, start, () => new Totals());
  }
}
