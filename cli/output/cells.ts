import type { Run } from "../../lib/core/job.ts";
import { percent } from "../../lib/util/wording.ts";
import type { Zone } from "../../lib/util/zone.ts";

/** `2025-03-03 09:53:46` in the zone. */
export function timeCell(instant: number | null, zone: Zone): string | null {
  if (instant === null) return null;
  const date = new Date((instant + zone.offsetAt(instant)) * 1000);
  return Number.isNaN(date.getTime()) ? String(instant) : date.toISOString().slice(0, -5).replace("T", " ");
}

export function hoursCell(seconds: number): string {
  return (seconds / 3600).toFixed(2);
}

export function percentCell(share: number | null): string | null {
  return share === null ? null : percent(share);
}

/** `26:03:04`: hours, minutes and seconds. */
export function durationCell(seconds: number | null): string | null {
  if (seconds === null) return null;
  const whole = Math.round(seconds);
  const twoDigits = (count: number) => String(Math.floor(count) % 60).padStart(2, "0");
  return `${Math.floor(whole / 3600)}:${twoDigits(whole / 60)}:${twoDigits(whole)}`;
}

export function exitCell({ exitCode, exitSignal }: Pick<Run, "exitCode" | "exitSignal">): string | null {
  return exitSignal === null ? (exitCode?.toString() ?? null) : `signal ${exitSignal}`;
}
