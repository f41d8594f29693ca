import { findZone, type Zone } from "../../util/zone.ts";
import type { StoredObject } from "../store/bucket.ts";
import type { HostSettings } from "../store/host-settings.ts";
import type { LogFile } from "../store/log-key.ts";

/** An object as it is now, with all that decides how it is read. */
export interface Upload extends LogFile {
  object: StoredObject;
  settings: HostSettings;
  modified: number;
  modifiedFraction: number;
  timezone: string;
  timezoneAssumed: boolean;
  /** Null if `timezone` names none. */
  zone: Zone | null;
}

/** In milliseconds. rclone writes epoch seconds with a fraction, and reads an ISO time too. */
function modifiedTime(text = ""): number | null {
  const [, seconds, fraction = ""] = /^(\d{1,11})(?:\.(\d+))?$/.exec(text) ?? [];
  const isIso = /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/.test(text);
  const time = isIso ? Date.parse(text) : Number(seconds) * 1000 + Number(fraction.slice(0, 3).padEnd(3, "0"));
  return time >= 1000 ? time : null;
}

export function describeUpload(file: LogFile, object: StoredObject, settings: HostSettings): Upload {
  const named = object.metadata.timezone?.trim() || settings.timezone;
  const time = modifiedTime(object.metadata.mtime) ?? object.uploaded * 1000;
  return {
    ...file,
    object,
    settings,
    modified: Math.floor(time / 1000),
    modifiedFraction: (time % 1000) / 1000,
    timezone: named ?? "UTC",
    timezoneAssumed: named === null,
    zone: findZone(named ?? "UTC"),
  };
}
