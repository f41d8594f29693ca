import type { Page, RowRange } from "../../core/dataset.ts";
import { compareText } from "../../core/entity.ts";
import type { FileRecord } from "../../core/file-record.ts";
import { filePartition } from "./cursors.ts";
import { unpack } from "./pack.ts";
import { packedRecords } from "./packed-files.ts";
import { type Database, tableOf } from "./table.ts";

/** The files that have objects of their own and those that came in packs, as one list. */
export async function listFileRecords(
  database: Database,
  host: string,
  range: Omit<RowRange, "state">,
): Promise<Page<FileRecord>> {
  const { prefix, after, descending, limit } = range;
  const partition = filePartition(host);
  const from = after ? { pk: partition, sk: after } : undefined;
  const [{ items, last }, packed] = await Promise.all([
    tableOf(database, "jobs").query({ partition, prefix, after: from, descending, limit, attributes: ["listed"] }),
    packedRecords(database, host, range),
  ]);
  const order = (a: string, b: string) => (descending ? compareText(b, a) : compareText(a, b));
  const own = items.map((item) => unpack<FileRecord>(item.listed as Uint8Array));
  const merged = [...new Map([...packed, ...own].map((record) => [record.path, record])).values()]
    .filter(({ path }) => !last || order(path, last.sk) <= 0)
    .sort((a, b) => order(a.path, b.path));
  const entries = packed.length === 0 ? own : merged.slice(0, limit);
  return {
    entries,
    next: entries.length === limit && packed.length > 0 ? (entries.at(-1)?.path ?? null) : (last?.sk ?? null),
  };
}
