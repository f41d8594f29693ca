import { compareText } from "../../core/entity.ts";
import { listHostSettings } from "../store/host-settings.ts";
import { lastUploads } from "../store/hosts.ts";
import type { Database } from "../store/table.ts";

export interface KnownHost {
  host: string;
  timezone: string | null;
  site: string | null;
  lastUpload: number | null;
}

/** Those that were added, and those that only uploaded. */
export async function knownHosts(database: Database): Promise<KnownHost[]> {
  const [added, uploads] = await Promise.all([listHostSettings(database), lastUploads(database)]);
  return [...new Set([...added.keys(), ...uploads.keys()])].sort(compareText).map((host) => ({
    host,
    timezone: added.get(host)?.timezone ?? null,
    site: added.get(host)?.site ?? null,
    lastUpload: uploads.get(host) ?? null,
  }));
}
