import { DAY } from "./time.ts";

const DAYS_CACHED = 4096;

/** The offset at a day's start, the offset at its end, and the instant of the change if they differ. */
type DayOffsets = [before: number, after: number, changeAt: number];

/**
 * A time zone. A "wall" time is a local date and time counted as if it were UTC, in seconds.
 * Parsers ask for millions of times, and Intl takes microseconds for each, so offsets are kept by the day.
 */
export class Zone {
  private readonly days = new Map<number, DayOffsets>();

  constructor(
    private readonly lookUpName: () => string,
    private readonly lookUpOffset: (instant: number) => number,
  ) {}

  get name(): string {
    return this.lookUpName();
  }

  /** Seconds east of UTC. */
  offsetAt(instant: number): number {
    const [before, after, changeAt] = this.offsetsOfDay(Math.floor(instant / DAY));
    return instant < changeAt ? before : after;
  }

  /** The earlier instant of an hour that occurs twice. A time in the spring gap takes the offset from before it. */
  earlierInstant(wall: number): number {
    const [first, second] = this.offsetsAround(wall);
    if (first === second || this.offsetAt(wall - first) === first) return wall - first;
    return this.offsetAt(wall - second) === second ? wall - second : wall - first;
  }

  /** Differs from `earlierInstant` only in an hour that occurs twice. */
  laterInstant(wall: number): number {
    const [first, second] = this.offsetsAround(wall);
    return first !== second && this.offsetAt(wall - second) === second ? wall - second : wall - first;
  }

  private offsetsAround(wall: number): [number, number] {
    return [this.offsetAt(wall - DAY), this.offsetAt(wall + DAY)];
  }

  private offsetsOfDay(day: number): DayOffsets {
    const known = this.days.get(day);
    if (known) return known;
    let low = day * DAY;
    let high = low + DAY;
    const before = this.lookUpOffset(low);
    const after = this.lookUpOffset(high);
    while (before !== after && high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (this.lookUpOffset(middle) === before) low = middle;
      else high = middle;
    }
    const offsets: DayOffsets = [before, after, high];
    if (this.days.size >= DAYS_CACHED) this.days.clear();
    this.days.set(day, offsets);
    return offsets;
  }
}

export const UTC = new Zone(
  () => "UTC",
  () => 0,
);

/** Avoids Intl until the name is asked for, as loading it takes longer than reading a small log. */
export function machineZone(): Zone {
  return new Zone(
    () => Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC",
    (instant) => Math.round(0 - new Date(instant * 1000).getTimezoneOffset() * 60),
  );
}

function offsetSeconds(text: string): number | null {
  const match = /([+-])(\d\d):?(\d\d)(?::(\d\d))?$/.exec(text);
  if (!match) return null;
  const seconds = Number(match[2]) * 3600 + Number(match[3]) * 60 + Number(match[4] ?? 0);
  return match[1] === "-" ? 0 - seconds : seconds;
}

function createZone(name: string): Zone | null {
  if (/^[+-](0\d|1[0-4]):?[0-5]\d$/.test(name)) {
    const offset = offsetSeconds(name) ?? 0;
    return new Zone(
      () => name,
      () => offset,
    );
  }
  try {
    const format = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
    return new Zone(
      () => name,
      (instant) => offsetSeconds(format.format(instant * 1000)) ?? 0,
    );
  } catch {
    return null;
  }
}

const zones = new Map<string, Zone>([["UTC", UTC]]);

/** The zone of an IANA name such as `Europe/Zurich`, or of a fixed offset such as `-05:00`; null for anything else. */
export function findZone(name: string): Zone | null {
  const zone = zones.get(name) ?? createZone(name);
  if (zone) zones.set(name, zone);
  return zone;
}

/** Null for a date or time that does not exist. `month` counts from 1, and a leap second is let through. */
export function wallTime(
  year: number,
  month: number,
  day: number,
  hour: number,
  minute: number,
  second: number,
): number | null {
  if (year < 1900 || month < 1 || month > 12 || day < 1 || hour > 23 || minute > 59 || second > 60) return null;
  const midnight = Date.UTC(year, month - 1, day);
  if (!(midnight < Date.UTC(year, month, 1))) return null;
  return midnight / 1000 + hour * 3600 + minute * 60 + second;
}
