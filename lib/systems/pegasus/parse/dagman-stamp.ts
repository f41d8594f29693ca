import type { FileContext } from "../../../core/format.ts";
import { wallTime } from "../../../util/zone.ts";

const DATE = String.raw`\d\d?/\d\d?(?:/(?:\d{4}|\d\d))?|\d\d?[-.]\d\d?[-.](?:\d{4}|\d\d)|\d{4}[-/]\d\d[-/]\d\d`;
const CLOCK = String.raw`\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?`;

/** HTCondor's default, the same with no year (before 7.4), year or day first (`DEBUG_TIME_FORMAT`), or `LOGS_USE_TIMESTAMP`. */
export const STAMP = String.raw`(?:(?:${DATE})[ T]${CLOCK}|\(?\d{10}(?:\.\d{1,9})?\)?)`;

const PARTS = /^(\d+)[-/.](\d+)(?:[-/.](\d+))?[ T](\d+):(\d+):(\d+)[.,\d]*(Z|([+-])(\d\d):?(\d\d))?$/;
const WRONG_ZONE_SECONDS = 2 * 86_400;
/** 1997, before there was DAGMan. */
const EARLIEST = 852_076_800;

export const hasNoYear = (stamp: string) => /^\d+\/\d+ /.test(stamp);

const DAY_AND_MONTH = /^(\d\d?)([-/.])(\d\d?)(?=[-/. ])/;

/** The same stamp with its first two numbers exchanged, unless it begins with the year. */
export const swapped = (stamp: string) => stamp.replace(DAY_AND_MONTH, "$3$2$1");

/**
 * Whether a log puts the day first, or undefined if this stamp cannot tell. `before` is that of the line before in the
 * same run, and `own` an event's own, which DAGMan writes month first whatever the format of the line.
 */
export function isDayFirst(stamp: string, before?: string, own?: string): boolean | undefined {
  const [, first, separator, second] = DAY_AND_MONTH.exec(stamp) ?? [];
  const [one, two] = [Number(first), Number(second)];
  if (!separator || two > 12) return false;
  if (one > 12 || separator === ".") return true;
  const shows = (other = "", a: number, b: number) => {
    const [, itsFirst, , itsSecond] = DAY_AND_MONTH.exec(other) ?? [];
    return Number(itsFirst) === a && Number(itsSecond) === b;
  };
  // A DAGMan that runs is never silent for a month.
  return (one !== two && shows(own, two, one)) || shows(before, one - 1, two) || undefined;
}

export const isPossible = (time: number, { latest }: FileContext) => time >= EARLIEST && time <= latest;

/**
 * Null for a date that does not exist. In the hour that occurs twice, or with no year, it is the instant nearest to
 * `near`. Without that, a missing year is the last that the file's modified time allows.
 */
export function stampTime(stamp: string, { zone, modified }: FileContext, near: number | null): number | null {
  const parts = PARTS.exec(stamp);
  if (!parts) return Number.parseInt(stamp.replace("(", ""), 10);
  const [first = 0, second = 0, third = 0, ...clock] = parts.slice(1, 7).map(Number);
  const [month, day, written] = first > 999 ? [second, third, first] : [first, second, third];
  const [offset, sign, hours = 0, minutes = 0] = parts.slice(7);
  const around = new Date((near ?? modified) * 1000).getUTCFullYear();
  const years = hasNoYear(stamp) ? [around + 1, around, around - 1] : [written < 100 ? 2000 + written : written];
  const instants = years.flatMap((year) => {
    const wall = wallTime(year, month, day, ...(clock as [number, number, number]));
    if (wall === null) return [];
    if (!offset) return [zone.earlierInstant(wall), zone.laterInstant(wall)];
    return wall - (sign === "-" ? -60 : 60) * (60 * Number(hours) + Number(minutes));
  });
  if (near !== null) return instants.sort((a, b) => Math.abs(a - near) - Math.abs(b - near))[0] ?? null;
  return instants.find((instant) => years.length === 1 || instant <= modified + WRONG_ZONE_SECONDS) ?? null;
}
