import type { Services } from "../services.ts";
import { METRICS } from "../settings.ts";
import { type ListedObject, listObjects } from "../store/bucket.ts";
import { objectStamp, stampsOf, unfinishedFiles } from "../store/cursors.ts";
import { Documents } from "../store/documents.ts";
import { type HostSettings, listHostSettings } from "../store/host-settings.ts";
import { logKey, parseLogKey } from "../store/log-key.ts";
import { enqueueKeys } from "../store/queue.ts";
import { type Database, tableOf } from "../store/table.ts";

interface SweepState {
  started: number;
  /** The last key compared; null between sweeps. */
  after: string | null;
}

const KEY = { pk: "sweep", sk: "state" };
/** Leaves most of each minute to ticks when the bucket is large. */
const PAGES_PER_CALL = 20;

/** Null until the report function has run. */
export async function sweepState(database: Database): Promise<SweepState | null> {
  return (await new Documents<SweepState>(tableOf(database, "reports")).get(KEY))?.body ?? null;
}

export async function unreadKeys(
  database: Database,
  objects: readonly ListedObject[],
  hosts: Map<string, HostSettings>,
) {
  const logs = objects.flatMap((object) => {
    const file = parseLogKey(object.key);
    return file ? { object, file } : [];
  });
  const stamps = await stampsOf(
    database,
    logs.map(({ file }) => file),
  );
  return logs
    .filter(({ object, file }, at) => {
      return stamps[at] !== objectStamp(object.etag, object.uploaded, hosts.get(file.host)?.rereads ?? 0);
    })
    .map(({ object }) => object.key);
}

/**
 * Compares the bucket with the cursors and queues what differs, which mends lost events and serves stores that send
 * none. A sweep begins every `sweepSeconds` and may take several calls.
 */
export async function sweep(services: Services, hasTime: () => boolean): Promise<void> {
  const documents = new Documents<SweepState>(tableOf(services, "reports"));
  const stored = await documents.get(KEY);
  let { started, after } = stored?.body ?? { started: null, after: null };
  if (after === null) {
    if (started !== null && Math.abs(services.now() - started) < services.settings.sweepSeconds) return;
    started = services.now();
    // These are in no listing if their object has been deleted since.
    for await (const files of unfinishedFiles(services)) await enqueueKeys(services, files.map(logKey));
  }
  const hosts = await listHostSettings(services);
  let pages = 0;
  do {
    const { objects, next }: Awaited<ReturnType<typeof listObjects>> = await listObjects(services, after);
    const keys = await unreadKeys(services, objects, hosts);
    await enqueueKeys(services, keys);
    services.count(METRICS.sweptUploads, keys.length);
    after = next;
  } while (after !== null && ++pages < PAGES_PER_CALL && hasTime());
  await documents.write(KEY, stored, { started: started ?? services.now(), after });
}
