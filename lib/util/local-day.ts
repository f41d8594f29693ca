import { DAY } from "./time.ts";
import type { Zone } from "./zone.ts";

/** The midnight that begins the zone's day of `time`, or a day that many later. */
export function localDayStart(time: number, zone: Zone, daysLater = 0): number {
  return zone.earlierInstant((Math.floor((time + zone.offsetAt(time)) / DAY) + daysLater) * DAY);
}
