import type { RowRange } from "../../core/dataset.ts";
import { compareText } from "../../core/entity.ts";
import type { FileRecord } from "../../core/file-record.ts";
import { groupBy } from "../../core/rows.ts";
import { inParallel } from "../../util/concurrency.ts";
import type { PackedProgress } from "./cursors.ts";
import { Documents } from "./documents.ts";
import { type Database, type Key, tableOf } from "./table.ts";

// A cursor for each packed file would cost as much as its job, so files with neighbouring names share an item.

const documentsOf = (database: Database) => new Documents<PackedProgress[]>(tableOf(database, "jobs"));
const partitionOf = (host: string) => `packed/${host}`;
const pathOf = ({ file }: PackedProgress) => file.record.path;

/** The path up to the last digit of its last long number: `job.12` for `job.123.0.log`. Part of the stored format. */
function groupOf(path: string): string {
  return /^.*\d(?=\d)/s.exec(path)?.[0] ?? path;
}

function groupKey(host: string, group: string): Key {
  return { pk: partitionOf(host), sk: group };
}

/** By path, with those of the other files in the same items. */
export async function getPacked(database: Database, host: string, paths: readonly string[]) {
  const keys = [...new Set(paths.map(groupOf))].map((group) => groupKey(host, group));
  const found = (await documentsOf(database).getMany(keys)).flatMap((group) => group?.body ?? []);
  return new Map(found.map((each) => [pathOf(each), each]));
}

/** A host's batches of packed files follow each other, so an item whose version has reached `sequence` has this one. */
export async function putPacked(database: Database, host: string, sequence: number, files: readonly PackedProgress[]) {
  const documents = documentsOf(database);
  const groups = groupBy(files, (each) => groupOf(pathOf(each)));
  await inParallel(groups, async (group) => {
    const key = groupKey(host, groupOf(pathOf(group[0])));
    const paths = new Set(group.map(pathOf));
    for (;;) {
      const stored = await documents.get(key);
      if (stored && stored.version >= sequence) return;
      const others = (stored?.body ?? []).filter((each) => !paths.has(pathOf(each)));
      if (await documents.write(key, stored, [...others, ...group], {}, sequence)) return;
    }
  });
}

/** The first `limit` records of a range, in its order. */
export async function packedRecords(
  database: Database,
  host: string,
  { prefix = "", after, descending, limit }: Omit<RowRange, "state">,
): Promise<FileRecord[]> {
  const documents = documentsOf(database);
  const order = (a: string, b: string) => (descending ? compareText(b, a) : compareText(a, b));
  const groups = new Map<string, PackedProgress[]>();
  // A path begins with the name of its group, so a group that sorts before `bound` reaches past it only if it is a start of it.
  const addGroupsReaching = async (bound: string) => {
    const starts = [...bound.matchAll(/\d/g)].map(({ index }) => bound.slice(0, index + 1));
    const keys = starts.filter((group) => !groups.has(group)).map((group) => groupKey(host, group));
    for (const group of await documents.getMany(keys)) if (group) groups.set(group.key.sk, group.body);
  };
  const records = () =>
    [...groups.values()]
      .flatMap((group) => group.map(({ file }) => file.record))
      .filter(({ path }) => path.startsWith(prefix) && (!after || order(path, after) > 0))
      .sort((a, b) => order(a.path, b.path));

  await addGroupsReaching((!descending && after) || prefix);
  const range = { partition: partitionOf(host), prefix, descending, limit: Math.ceil(limit / 8) + 1 };
  for (let from = after ? groupKey(host, after) : undefined; ; ) {
    const { items, last } = await documents.table.query({ ...range, after: from });
    for (const group of await documents.openAll(items)) if (group) groups.set(group.key.sk, group.body);
    if (!last) return records().slice(0, limit);
    if (descending) await addGroupsReaching(last.sk);
    const sure = records().filter(({ path }) => order(path, last.sk) <= 0);
    if (sure.length >= limit) return sure.slice(0, limit);
    from = last;
  }
}
