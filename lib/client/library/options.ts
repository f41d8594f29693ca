import { QueryError } from "../../core/dataset.ts";
import type { NamePatterns } from "../../offline/inputs.ts";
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
