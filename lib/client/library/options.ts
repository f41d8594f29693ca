import { QueryError } from "../../core/dataset.ts";
import type { NamePatterns } from "../../offline/inputs.ts";
import { type OfflineReading, readPaths } from "../../offline/read.ts";
import { findZone, machineZone, type Zone } from "../../util/zone.ts";

/** Files, folders, glob patterns, or `-` for standard input. */
export type Paths = string | readonly string[];

export interface LogOptions extends NamePatterns {
  /** The zone that the logs were written in, such as `Europe/Zurich` or `-05:00`. By default this machine's. */
  timezone?: string;
}

export function zoneOf({ timezone }: LogOptions): Zone {
  const zone = timezone === undefined ? machineZone() : findZone(timezone);
  if (!zone) throw new QueryError(`"${timezone}" is not a time zone, such as Europe/Zurich or -05:00`);
  return zone;
}

/** @internal */
export async function readLogs(paths: Paths, options: LogOptions & { host?: string }): Promise<OfflineReading> {
  const { include, exclude, host } = options;
  const given = [paths].flat();
  const reading = await readPaths(given, { include, exclude, host, zone: zoneOf(options) });
  // An empty file has no system, yet it is a log.
  if (reading.files.some(({ system, status }) => system !== null || status === "read")) return reading;
  throw new QueryError(`Found no log in ${given.join(", ")}`);
}
