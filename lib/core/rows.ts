import { addSums, newestSamples, type Sample, type Sums, splitRowKey, type Totals } from "./totals.ts";

/** A row of one host's book. */
export interface HostRow {
  host: string;
  /** Less the first, which names the system. */
  columns: string[];
  sums: Sums;
  samples: Sample[];
}

/** One system's rows in key order, so that nothing computed from them depends on the order they were stored in. */
export function rowsOf(sheet: Totals, host: string, system: string): HostRow[] {
  return [...sheet.cells.keys()].sort().flatMap((key) => {
    const [rowSystem, ...columns] = splitRowKey(key);
    return rowSystem === system ? [{ host, columns, ...sheet.cell(key) }] : [];
  });
}

export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as Value;
}

export type Group<T> = [T, ...T[]];

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): Group<T>[] {
  const groups = new Map<string, T[]>();
  for (const item of items) entryOf(groups, JSON.stringify(keyOf(item)), () => []).push(item);
  return [...groups.values()] as Group<T>[];
}

export function sumOf<T>(items: Iterable<T>, amountOf: (item: T) => number | undefined): number {
  let sum = 0;
  for (const item of items) sum += amountOf(item) ?? 0;
  return sum;
}

export function totalOf(rows: readonly { sums: Sums }[]): Sums {
  const total: Sums = {};
  for (const { sums } of rows) addSums(total, sums);
  return total;
}

export function newestOf(rows: readonly { samples: Sample[] }[]): Sample[] {
  return newestSamples(rows.flatMap(({ samples }) => samples));
}

export function sampleIdsOf(rows: readonly { samples: Sample[] }[]): string[] {
  return newestOf(rows).map(([, id]) => id);
}

/** The newest samples of whichever host has the newest of all. */
export function newestOfOneHost(rows: Group<Pick<HostRow, "host" | "samples">>): {
  host: string;
  sampleJobs: string[];
} {
  const newest = (group: Group<{ samples: Sample[] }>) => newestOf(group)[0]?.[0] ?? 0;
  const [ofHost = rows] = groupBy(rows, ({ host }) => host).sort((a, b) => newest(b) - newest(a));
  return { host: ofHost[0].host, sampleJobs: sampleIdsOf(ofHost) };
}
