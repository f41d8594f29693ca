import { Documents } from "./documents.ts";
import { type Database, tableOf } from "./table.ts";

/** Notes that `host` has a log whose first bytes have this hash, and returns the hosts that had one before it. */
export async function noteLogStart(database: Database, hash: string, host: string): Promise<string[]> {
  const documents = new Documents<string[]>(tableOf(database, "jobs"));
  const key = { pk: `log-start/${hash}`, sk: "hosts" };
  for (;;) {
    const stored = await documents.get(key);
    const hosts = stored?.body ?? [];
    if (hosts.includes(host)) return hosts.slice(0, hosts.indexOf(host));
    if (await documents.write(key, stored, [...hosts, host])) return hosts;
  }
}
