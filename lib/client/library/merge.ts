import { compareText } from "../../core/entity.ts";
import { runJoins } from "../../offline/joins.ts";
import { MemoryDataset } from "../../offline/memory-dataset.ts";
import { ENTITY_TYPES } from "../../systems/index.ts";

/**
 * One host's facts from several readings, as if all their files had been read at once. Readings of one path become
 * versions of that file, oldest first, so the order of `parts` does not matter. A dataset's n-th source is its n-th file.
 */
export async function mergeDatasets(name: string, parts: readonly MemoryDataset[]): Promise<MemoryDataset> {
  const host = { name, site: null };
  const merged = new MemoryDataset(host);
  const files = parts
    .flatMap((part) => part.fileRecords.map((record, source) => ({ part, source, record })))
    .sort(({ record: a }, { record: b }) => compareText(a.path, b.path) || a.modified - b.modified || a.size - b.size);
  const renumbered = new Map(parts.map((part): [MemoryDataset, number[]] => [part, []]));
  for (const [version, { part, source, record }] of files.entries()) {
    const numbers = renumbered.get(part) ?? [];
    numbers[source] = merged.addSource(record.path, version + 1);
    merged.fileRecords.push(record);
  }
  for (const kind of ENTITY_TYPES) {
    const into = merged.entities(kind).store;
    for (const [part, numbers] of renumbered) {
      const { store } = part.entities(kind);
      for (const id of store.ids()) {
        for (const [source, facts] of store.get(id)) for (const fact of facts) into.add(id, numbers[source] ?? 0, fact);
      }
    }
  }
  await runJoins(merged, host);
  return merged;
}
