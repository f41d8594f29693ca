import { wallTime, type Zone } from "../../../util/zone.ts";

export const STAMP = String.raw`\d\d?/\d\d?/(?:\d{4}|\d\d) \d\d:\d\d:\d\d`;

/** The instant of `MM/DD/YY HH:MM:SS`. In the hour that occurs twice, it is the one nearer to `near`. */
export function stampTime(stamp: string, zone: Zone, near: number | null): number | null {
  const [month = 0, day = 0, year = 0, hour = 0, minute = 0, second = 0] = stamp.split(/[/ :]/).map(Number);
  const wall = wallTime(year < 100 ? 2000 + year : year, month, day, hour, minute, second);
  if (wall === null) return null;
  const [earlier, later] = [zone.earlierInstant(wall), zone.laterInstant(wall)];
  return near !== null && Math.abs(later - near) < Math.abs(earlier - near) ? later : earlier;
}
