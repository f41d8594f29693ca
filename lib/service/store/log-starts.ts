import { Documents } from "./documents.ts";
import type { LogFile } from "./log-key.ts";
import { type Database, tableOf } from "./table.ts";

/** Notes a log whose first bytes have this hash, and returns as `host/path` those of the hosts that had one before. */
export async function noteLogStart(database: Database, hash: string, { host, path }: LogFile): Promise<string[]> {
  const documents = new Documents<string[]>(tableOf(database, "jobs"));
  const key = { pk: `log-start/${hash}`, sk: "hosts" };
  for (;;) {
    const stored = await documents.get(key);
    const copies = stored?.body ?? [];
    const own = copies.findIndex((copy) => copy.startsWith(`${host}/`));
    if (own !== -1) return copies.slice(0, own);
    if (await documents.write(key, stored, [...copies, `${host}/${path}`])) return copies;
  }
}
