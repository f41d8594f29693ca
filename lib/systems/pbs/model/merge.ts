import type { JobRecord } from "./facts.ts";

const MAX_MOVE_SECONDS = 60;

function wallOf(record: JobRecord): number {
  return record.at + (record.utcOffset ?? 0);
}

function stampKey(record: JobRecord): string {
  return `${record.type} ${wallOf(record)}`;
}

/** Equal for a record and its copy in another file, but not for a record that one file repeats. */
function identities(records: readonly JobRecord[]): string[] {
  const seen = new Map<string, number>();
  return records.map((record) => {
    const key = `${stampKey(record)} ${record.start} ${record.exit} ${record.queue}`;
    const occurrence = (seen.get(key) ?? 0) + 1;
    seen.set(key, occurrence);
    return `${occurrence} ${key}`;
  });
}

/** Daily files, as nearly always: no stamp of one is in another. */
function areApart(files: readonly JobRecord[][]): boolean {
  let latest = Number.NEGATIVE_INFINITY;
  for (const records of files) {
    const before = latest;
    for (const record of records) {
      if (wallOf(record) <= before) return false;
      latest = Math.max(latest, wallOf(record));
    }
  }
  return true;
}

/** A line without an ending gives way to the same line in a copy that was made later. */
function withoutCutCopies(files: readonly JobRecord[][]): JobRecord[][] {
  return files.map((records) => {
    const last = records.at(-1);
    if (!last?.unended) return records;
    const key = stampKey(last);
    const alike = (file: readonly JobRecord[]) => file.filter((record) => stampKey(record) === key);
    const occurrence = alike(records).length - 1;
    const isFuller = (copy?: JobRecord) => copy && (!copy.unended || valueCount(copy) > valueCount(last));
    return files.some((other) => isFuller(alike(other)[occurrence])) ? records.slice(0, -1) : records;
  });
}

function valueCount(record: JobRecord): number {
  return Object.values(record).filter((value) => value !== undefined).length;
}

function endsInMove(records: readonly JobRecord[]): boolean {
  return records.at(-1)?.type === "M";
}

/** A moved job is in two servers' files of one day. The old server writes M only after the new one has written Q. */
function byArrival(a: readonly JobRecord[], b: readonly JobRecord[]): number {
  const arrival = ([first]: readonly JobRecord[]) => (first?.at ?? 0) - (first?.type === "M" ? MAX_MOVE_SECONDS : 0);
  return arrival(a) - arrival(b) || Number(endsInMove(b)) - Number(endsInMove(a));
}

/** One job's records in read order, from each file's own. `files` is in order of path and version. */
export function mergeRecords(files: readonly JobRecord[][]): JobRecord[] {
  if (files.length <= 1) return files[0] ?? [];
  const ordered = files.toSorted(
    files.some(endsInMove) ? byArrival : (a, b) => (a[0]?.fileStart ?? 0) - (b[0]?.fileStart ?? 0),
  );
  if (areApart(ordered)) return ordered.flat();

  const keyed = withoutCutCopies(ordered).map((records) => ({ records, keys: new Set(identities(records)) }));
  // A filtered copy, such as a month's E records, would put its records ahead of the daily files that it repeats.
  const needed = keyed.filter(({ keys }, index) => {
    const own = [...keys];
    return !keyed.some(
      (other, otherIndex) =>
        (other.keys.size > keys.size || otherIndex > index) && own.every((key) => other.keys.has(key)),
    );
  });
  const merged = new Map<string, JobRecord>();
  for (const { records, keys } of needed) {
    for (const [index, key] of [...keys].entries()) {
      const record = records[index];
      if (record && !merged.has(key)) merged.set(key, record);
    }
  }
  return [...merged.values()];
}
