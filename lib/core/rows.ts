import { newestSamples, type Sample } from "./totals.ts";

export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  const known = map.get(key);
  if (known !== undefined) return known;
  const created = create();
  map.set(key, created);
  return created;
}

export type Group<T> = [T, ...T[]];

export function groupsByKey<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, Group<T>> {
  const groups = new Map<string, T[]>();
  for (const item of items) entryOf(groups, keyOf(item), () => []).push(item);
  return groups as Map<string, Group<T>>;
}

/** Keys are compared by value. */
export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): Group<T>[] {
  return [...groupsByKey(items, (item) => JSON.stringify(keyOf(item))).values()];
}

export function sumOf<T>(items: Iterable<T>, amountOf: (item: T) => number | undefined): number {
  let sum = 0;
  for (const item of items) sum += amountOf(item) ?? 0;
  return sum;
}

export function newestOf(rows: readonly { samples: Sample[] }[]): Sample[] {
  return newestSamples(rows.flatMap(({ samples }) => samples));
}

export function sampleIdsOf(rows: readonly { samples: Sample[] }[]): string[] {
  return newestOf(rows).map(([, id]) => id);
}

/** The newest samples of whichever host has the newest of all. */
export function newestOfOneHost(rows: Group<{ host: string; samples: Sample[] }>): {
  host: string;
  sampleJobs: string[];
} {
  const newest = (group: Group<{ samples: Sample[] }>) => newestOf(group)[0]?.[0] ?? 0;
  const [ofHost = rows] = groupBy(rows, ({ host }) => host).sort((a, b) => newest(b) - newest(a));
  return { host: ofHost[0].host, sampleJobs: sampleIdsOf(ofHost) };
}
