import type { HostStatus } from "../../core/activity.ts";
import { compareText } from "../../core/entity.ts";
import { unfinishedFiles } from "../store/cursors.ts";
import { listHostSettings } from "../store/host-settings.ts";
import { lastUploads } from "../store/hosts.ts";
import { refillingHosts } from "../store/refills.ts";
import { untakenRollups } from "../store/rollups.ts";
import type { Database } from "../store/table.ts";

export interface WaitingUploads {
  count: number;
  lastUpload: number;
}

/** Every host that has uploaded or has been added, in name order. */
export async function hostStatuses(
  database: Database,
  waiting: ReadonlyMap<string, WaitingUploads> = new Map(),
): Promise<HostStatus[]> {
  // Counted in the order in which work flows, so that work which moves on meanwhile is seen twice and not missed.
  const pending = new Map([...waiting].map(([host, { count }]) => [host, count]));
  const count = (work: readonly { host: string }[]) => {
    for (const { host } of work) pending.set(host, (pending.get(host) ?? 0) + 1);
  };
  for await (const files of unfinishedFiles(database)) count(files);
  count((await refillingHosts(database)).map((host) => ({ host })));
  for await (const rollups of untakenRollups(database)) count(rollups);

  const [uploads, settings] = await Promise.all([lastUploads(database), listHostSettings(database)]);
  return [...new Set([...pending.keys(), ...uploads.keys(), ...settings.keys()])].sort(compareText).map((host) => ({
    host,
    lastUpload: Math.floor(Math.max(uploads.get(host) ?? 0, waiting.get(host)?.lastUpload ?? 0)) || null,
    pending: pending.get(host) ?? 0,
    timezone: settings.get(host)?.timezone ?? null,
    site: settings.get(host)?.site ?? null,
  }));
}
