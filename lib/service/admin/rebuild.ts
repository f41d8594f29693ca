import { allEntries } from "../../core/dataset.ts";
import { listObjects } from "../store/bucket.ts";
import { listFileRecords } from "../store/file-records.ts";
import { updateHostSettings } from "../store/host-settings.ts";
import { logKey, parseLogKey } from "../store/log-key.ts";
import { getPacked } from "../store/packed-files.ts";
import { enqueueKeys } from "../store/queue.ts";
import type { Deployment } from "./deployment.ts";

export interface RebuildPlan {
  host: string;
  /** The host's objects in the bucket. */
  keys: string[];
  /** The paths of logs that were read and are no longer there. */
  gone: string[];
}

export async function planRebuild(deployment: Deployment, host: string): Promise<RebuildPlan> {
  const keys = new Set<string>();
  const objects = allEntries(async (after) => {
    const { objects, next } = await listObjects(deployment, after, logKey({ host, path: "" }));
    return { entries: objects, next };
  });
  for await (const { key } of objects) if (parseLogKey(key)) keys.add(key);

  const withoutObject: string[] = [];
  for await (const file of allEntries((after) => listFileRecords(deployment, host, { after, limit: 1000 }))) {
    if (file.system !== null && !keys.has(logKey(file))) withoutObject.push(file.path);
  }
  const packed = await getPacked(deployment, host, withoutObject);
  const gone = withoutObject.filter((path) => !keys.has(logKey({ host, path: packed.get(path)?.pack ?? path })));
  return { host, keys: [...keys], gone };
}

/** If this stops halfway, the sweep queues the rest: it sees which files were read before the counter rose. */
export async function startRebuild(deployment: Deployment, { host, keys }: RebuildPlan): Promise<void> {
  await updateHostSettings(deployment, host, (settings) => ({ ...settings, rereads: settings.rereads + 1 }));
  await enqueueKeys(deployment, keys);
}
