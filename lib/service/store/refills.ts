import { getCursor, type Refill } from "./cursors.ts";
import { FORMAT_VERSION } from "./documents.ts";
import { type UploadingHost, uploadingHosts } from "./hosts.ts";
import { getRollups } from "./rollups.ts";
import type { Database, Key } from "./table.ts";

/** Each stored format has a refill of its own. */
export function refillCursorKey(host: string): Key {
  return { pk: `refill/${host}`, sk: String(FORMAT_VERSION) };
}

/** The hosts that an earlier release has stored entities for. */
export async function outdatedHosts(database: Database): Promise<UploadingHost[]> {
  return (await uploadingHosts(database)).filter(({ format }) => format < FORMAT_VERSION);
}

/** Whether a tick has added the refill's latest batch to the totals. */
export async function isInTotals(database: Database, { rollup }: Refill): Promise<boolean> {
  return rollup === null || (await getRollups(database, [rollup]))[0]?.body === null;
}

/**
 * The hosts whose totals do not hold the whole first pass of their refill yet. A host leaves this list within a tick,
 * so an answer that is cached until the next tick cannot keep its caveat for too long.
 */
export async function refillingHosts(database: Database): Promise<string[]> {
  const hosts: string[] = [];
  for (const { host } of await outdatedHosts(database)) {
    const refill = (await getCursor(database, refillCursorKey(host)))?.body.refill;
    const isDone = refill && (refill.pass > 1 || (refill.next === null && (await isInTotals(database, refill))));
    if (!isDone) hosts.push(host);
  }
  return hosts;
}
