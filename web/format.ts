import { percent as percentText } from "../lib/util/wording.ts";
import { zone } from "./data/zone.ts";

export const NONE = "–";

export function figure(value: number | null): string {
  return value === null ? NONE : value.toLocaleString("en-US", { maximumFractionDigits: 0 });
}

export function decimal(value: number | null): string {
  return value === null ? NONE : value.toLocaleString("en-US", { minimumFractionDigits: 1, maximumFractionDigits: 1 });
}

export function percent(share: number | null): string {
  return share === null ? NONE : percentText(share);
}

export function duration(seconds: number | null): string {
  if (seconds === null) return NONE;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${decimal(seconds / 3600)} h` : `${decimal(seconds / 86_400)} days`;
}

export function ago(time: number, now: number): string {
  return now - time < 5 ? "just now" : `${duration(now - time).replace(/\.\d/, "")} ago`;
}

/** In the page's zone, year first. */
export function dateTime(time: number | null): string {
  if (time === null) return NONE;
  return new Date((time + zone.offsetAt(time)) * 1000).toISOString().slice(0, 19).replace("T", " ");
}

export function utcDate(time: number): string {
  return new Date(time * 1000).toISOString().slice(0, 10);
}

export function bytes(size: number): string {
  return size < 1e4 ? `${figure(size)} B` : size < 1e7 ? `${figure(size / 1e3)} kB` : `${figure(size / 1e6)} MB`;
}

/** `black-hole` and `failedRuns` become "black hole" and "failed runs". */
export function words(name: string): string {
  return name
    .replace(/(?<=[a-z])[A-Z]/g, " $&")
    .replaceAll("-", " ")
    .toLowerCase();
}

export function contains(text: string, part = ""): boolean {
  return text.toLowerCase().includes(part.toLowerCase());
}
