import type { Window } from "../lib/core/dataset.ts";
import { findZone, UTC, wallTime, type Zone } from "../lib/util/zone.ts";
import { CommandError } from "./errors.ts";
import { type LogOptions, zoneOf } from "./options.ts";

const ISO = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
const UNIT_SECONDS: Record<string, number> = { m: 60, h: 3600, d: 86_400, w: 604_800 };

/** The year 9999. Anything later is most likely in milliseconds. */
const LATEST_EPOCH = 253_402_300_799;

export const TIME_HELP =
  "A time is epoch seconds, a date or time such as 2025-03-03 or 2025-03-03T09:00 (in --timezone, unless it ends in Z " +
  "or an offset), or an age such as 90m, 12h or 7d.";

/** Seconds for `90m`, `12h`, `7d` or `2w`; else null. */
export function ageSeconds(text: string): number | null {
  const [, count, unit = ""] = /^(\d{1,6})([mhdw])$/.exec(text) ?? [];
  return count ? Number(count) * (UNIT_SECONDS[unit] ?? 0) : null;
}

function isoInstant(text: string, zone: Zone): number | null {
  const match = ISO.exec(text);
  if (!match) return null;
  const part = (index: number) => Number(match[index] ?? 0);
  const wall = wallTime(part(1), part(2), part(3), part(4), part(5), part(6));
  const offset = match[7]?.toUpperCase();
  const stated = offset === undefined ? zone : offset === "Z" ? UTC : findZone(offset.padEnd(5, "0"));
  return wall === null || !stated ? null : stated.earlierInstant(wall);
}

/** Epoch seconds for the value of a time option. Call it in the action, where the zone is known. */
export function parseTime(flag: string, text: string, zone: Zone): number {
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) <= LATEST_EPOCH) return Math.floor(Number(text));
  const age = ageSeconds(text);
  const instant = age === null ? isoInstant(text, zone) : Math.floor(Date.now() / 1000) - age;
  if (instant === null) throw new CommandError(`${flag} "${text}" is not a time. ${TIME_HELP}`);
  return instant;
}

export interface WindowOptions extends Pick<LogOptions, "timezone"> {
  from?: string;
  to?: string;
}

/** `--from` and `--to` in epoch seconds. An age is rounded down to a multiple of `stepSeconds`. */
export function parseWindow(options: WindowOptions, stepSeconds = 1): Window {
  const [from, to] = (["from", "to"] as const).map((name) => {
    const text = options[name];
    if (text === undefined) return undefined;
    const instant = parseTime(`--${name}`, text, zoneOf(options));
    return ageSeconds(text) === null ? instant : instant - (instant % stepSeconds);
  });
  if (from !== undefined && to !== undefined && from >= to) throw new CommandError("--from must be before --to");
  return { from, to };
}
