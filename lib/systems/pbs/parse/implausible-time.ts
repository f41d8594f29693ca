import { DAY } from "../../../util/time.ts";
import { type JobRecord, stampEpoch } from "../model/facts.ts";

/** 1990, before there was PBS. */
const EARLIEST = 631_152_000;
const YEAR_SECONDS = 366 * DAY;
/** No job waits or runs for longer. */
const MAX_AGE_SECONDS = 5 * YEAR_SECONDS;

function isPossible(time: number | undefined, latest: number): time is number {
  return time !== undefined && time >= EARLIEST && time <= latest;
}

function fits(time: number | undefined, at: number, latest: number): boolean {
  return !time || (time <= latest && time <= at + YEAR_SECONDS && time >= at - MAX_AGE_SECONDS);
}

function wallFits({ wall = 0, start }: JobRecord, latest: number): boolean {
  return wall <= MAX_AGE_SECONDS && (start ?? 0) + wall <= latest;
}

/** Whether a record's stamp and its epoch attributes can all be true. */
export function isPlausible(at: number, record: JobRecord | null, latest: number): boolean {
  if (!isPossible(at, latest)) return false;
  if (!record) return true;
  const { ctime, qtime, start, end } = record;
  const timesFit =
    fits(ctime, at, latest) && fits(qtime, at, latest) && fits(start, at, latest) && fits(end, at, latest);
  return timesFit && wallFits(record, latest) && (!end || at - end <= YEAR_SECONDS);
}

/**
 * The time to give a record that is not plausible: its stamp or its own epoch time, whichever is possible and nearer
 * to the record before it, else that record's. Attributes that do not fit that time are dropped.
 */
export function mendTimes(
  at: number,
  record: JobRecord | null,
  previous: number | undefined,
  latest: number,
): number | undefined {
  const near = previous ?? record?.ctime ?? at;
  const possible = [at, record ? stampEpoch(record) : undefined].filter((time) => isPossible(time, latest));
  const time = possible.sort((a, b) => Math.abs(a - near) - Math.abs(b - near))[0] ?? previous;
  if (!record || time === undefined) return time;
  for (const key of ["ctime", "qtime", "start", "end"] as const)
    if (!fits(record[key], time, latest)) record[key] = undefined;
  if (record.end && time - record.end > YEAR_SECONDS) record.end = undefined;
  if (!wallFits(record, latest)) [record.wall, record.cpu] = [0, undefined];
  return time;
}
