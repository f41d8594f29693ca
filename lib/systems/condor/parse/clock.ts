import type { FileContext } from "../../../core/format.ts";
import { wallTime, type Zone } from "../../../util/zone.ts";

const YEAR_GRACE_SECONDS = 48 * 3600;
const REPEATED_HOUR_SLACK_SECONDS = 60;
/** 29 February can be eight years back. */
const YEARS_TRIED = 9;

/** A date and time as a log spells it. */
export interface Stamp {
  /** 0 in the MM/DD spelling. */
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  utc: boolean;
}

/** Dates the events of one file, in file order. Most share their minute with the one before, so that is kept. */
export class Clock {
  /** The zone's offset at the last instant given. */
  utcOffset = 0;

  private readonly latestInstant: number;
  private keptYear = -1;
  private keptMinute = -1;
  private exists = false;
  private earlier = 0;
  private later = 0;
  private earlierOffset = 0;
  private laterOffset = 0;

  constructor(
    private readonly zone: Zone,
    { modified, latest }: Pick<FileContext, "modified" | "latest">,
    /** The instant of the file's last event. */
    public previous: number | null,
  ) {
    this.latestInstant = Math.floor(Math.min(modified + YEAR_GRACE_SECONDS, latest));
  }

  /** Null for a date or time that does not exist. */
  instant(stamp: Stamp): number | null {
    const { year, month, day, hour, minute, second } = stamp;
    if (second > 60) return null;
    // The guessed year can change within a minute, at the second of the latest instant.
    const variant = (stamp.utc ? 2 : 0) + (year === 0 && second > this.latestInstant % 60 ? 1 : 0);
    const key = (((month * 100 + day) * 100 + hour) * 100 + minute) * 4 + variant;
    if (key !== this.keptMinute || year !== this.keptYear) {
      this.keptMinute = key;
      this.keptYear = year;
      this.exists = year === 0 ? this.guessYear(stamp) : this.keep(year, stamp);
    }
    if (!this.exists) return null;
    const isLater = this.previous !== null && this.earlier + second < this.previous - REPEATED_HOUR_SLACK_SECONDS;
    this.utcOffset = isLater ? this.laterOffset : this.earlierOffset;
    this.previous = (isLater ? this.later : this.earlier) + second;
    return this.previous;
  }

  private guessYear(stamp: Stamp): boolean {
    const latestYear = new Date((this.latestInstant + 86_400) * 1000).getUTCFullYear();
    for (let year = latestYear; year >= latestYear - YEARS_TRIED; year--) {
      if (this.keep(year, stamp) && this.earlier + stamp.second <= this.latestInstant) return true;
    }
    return false;
  }

  private keep(year: number, { month, day, hour, minute, utc }: Stamp): boolean {
    const wall = wallTime(year, month, day, hour, minute, 0);
    if (wall === null) return false;
    this.earlier = utc ? wall : this.zone.earlierInstant(wall);
    this.later = utc ? wall : this.zone.laterInstant(wall);
    this.earlierOffset = utc ? this.zone.offsetAt(wall) : wall - this.earlier;
    this.laterOffset = utc ? this.earlierOffset : wall - this.later;
    return true;
  }
}
