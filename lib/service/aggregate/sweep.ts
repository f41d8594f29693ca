import { sumOf } from "../../core/rows.ts";
import { DAY } from "../../util/time.ts";
import type { Services } from "../services.ts";
import { METRICS } from "../settings.ts";
import { type ListedObject, listObjects } from "../store/bucket.ts";
import { objectStamp, stampsOf, unfinishedFiles } from "../store/cursors.ts";
import { Documents } from "../store/documents.ts";
import { type HostSettings, listHostSettings } from "../store/host-settings.ts";
import { logKey, parseLogKey } from "../store/log-key.ts";
import { enqueueKeys, hasBacklog } from "../store/queue.ts";
import { type Database, tableOf } from "../store/table.ts";

interface SweepState {
  started: number;
  /** The last key compared; null between sweeps. */
  after: string | null;
  /** Objects uploaded before this are passed over. Format 1 has none of these four. */
  from?: number;
  /** Of the objects compared so far, all that were uploaded before this have been read. */
  readBefore?: number;
  /** When the last sweep of all objects began, and the hosts' count of rebuilds then. */
  fullSweep?: number;
  rereads?: number;
}

const KEY = { pk: "sweep", sk: "state" };
/** Leaves most of each minute to ticks when the bucket is large. */
const PAGES_PER_CALL = 20;
/** S3 dates a multipart upload by its start, so an object may appear that is this old already. */
const UPLOAD_SECONDS = 1800;
const FULL_SWEEP_SECONDS = 30 * DAY;
/** A queue that is never empty must not put a sweep off for ever. */
const MAX_WAIT_SECONDS = DAY;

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

/** The next sweep: of all objects if that is due, or else of those that the last one did not see read. */
function begun(last: SweepState | undefined, now: number, rereads: number): SweepState {
  const { fullSweep = 0, readBefore = 0 } = last ?? {};
  const isFull = Math.abs(now - fullSweep) >= FULL_SWEEP_SECONDS || last?.rereads !== rereads;
  const range = isFull ? { fullSweep: now, from: 0 } : { fullSweep, from: readBefore };
  return { started: now, after: "", rereads, readBefore: now - UPLOAD_SECONDS, ...range };
}

/**
 * Compares the bucket with the cursors and queues what differs, which mends lost events and serves stores that send
 * none. A sweep begins every `sweepSeconds` and may take several calls.
 */
export async function sweep(services: Services, hasTime: () => boolean): Promise<void> {
  const documents = new Documents<SweepState>(tableOf(services, "reports"));
  const stored = await documents.get(KEY);
  const now = services.now();
  const last = stored?.body;
  if (last?.after === null && Math.abs(now - last.started) < services.settings.sweepSeconds) return;
  const hosts = await listHostSettings(services);
  const rereads = sumOf(hosts.values(), (host) => host.rereads);
  const state = last && last.after !== null ? { ...last } : begun(last, now, rereads);
  // What is unread during a backlog is most likely in the queue.
  if (now - state.started < MAX_WAIT_SECONDS && (await hasBacklog(services))) {
    if (state.after !== last?.after) await documents.write(KEY, stored, state);
    return;
  }
  // These are in no listing if their object has been deleted since.
  if (state.after === "")
    for await (const files of unfinishedFiles(services)) await enqueueKeys(services, files.map(logKey));
  let pages = 0;
  do {
    const { objects, next } = await listObjects(services, state.after || null);
    const recent = objects.filter(({ uploaded }) => uploaded >= (state.from ?? 0));
    const keys = new Set(await unreadKeys(services, recent, hosts));
    await enqueueKeys(services, [...keys]);
    services.count(METRICS.sweptUploads, keys.size);
    for (const { key, uploaded } of recent)
      if (keys.has(key)) state.readBefore = Math.min(state.readBefore ?? 0, uploaded);
    state.after = next;
  } while (state.after !== null && ++pages < PAGES_PER_CALL && hasTime());
  await documents.write(KEY, stored, state);
}
