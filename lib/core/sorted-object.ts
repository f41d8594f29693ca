import { compareText } from "./entity.ts";

/** An object with its names in the order of `keyOf`, so that the order of reading does not show. */
export function sortedObject<Value>(
  entries: Iterable<[string, Value]>,
  keyOf = (name: string) => name,
): Record<string, Value> {
  const keyed = Array.from(entries, (entry) => ({ key: keyOf(entry[0]), entry }));
  return Object.fromEntries(keyed.sort((a, b) => compareText(a.key, b.key)).map(({ entry }) => entry));
}
