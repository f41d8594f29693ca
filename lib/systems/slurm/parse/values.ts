import { wallTime, type Zone } from "../../../util/zone.ts";

const STAMP = /^(\d{4})-(\d\d)-(\d\d)[T ](\d\d):(\d\d):(\d\d)$/;
const DURATION = /^(?:(\d{1,5})-)?(?:(\d{1,5}):)?(\d\d?):(\d\d(?:\.\d+)?)$/;
const QUANTITY = /^(\d+(?:\.\d+)?)([KMGTP]?)/;
const UNITS = ["", "K", "M", "G", "T", "P"];
/** Slurm prints its mark for "unset" as a number near 2^32 or 2^64. */
const MAX_COUNT = 2 ** 24;
const MAX_BYTES = 2 ** 56;
export const MAX_SECONDS = 10 * 366 * 86_400;

/** In an hour that occurs twice, the first instant that is not before `notBefore`. Infinite if there is no such date. */
export function instant(text: string | undefined, zone: Zone, notBefore = 0): number | undefined {
  const parts = STAMP.exec(text ?? "")?.slice(1);
  if (!parts) return Number(text) || undefined;
  const wall = wallTime(...(parts.map(Number) as Parameters<typeof wallTime>));
  if (wall === null) return Number.POSITIVE_INFINITY;
  const earlier = zone.earlierInstant(wall);
  return earlier < notBefore ? zone.laterInstant(wall) : earlier;
}

/** Plain seconds, or `[D-][HH:]MM:SS[.fff]`. */
export function duration(text: string | undefined): number | undefined {
  if (!text) return undefined;
  const [, days = 0, hours = 0, minutes = 0, rest = text] = DURATION.exec(text) ?? [];
  const seconds = ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(rest);
  return seconds >= 0 && seconds <= MAX_SECONDS ? seconds : undefined;
}

function quantity(text: string | undefined, bareUnit: string, most: number): number | undefined {
  const match = QUANTITY.exec(text ?? "");
  const value = match ? Number(match[1]) * 1024 ** UNITS.indexOf(match[2] || bareUnit) : most;
  return value < most ? Math.round(value) : undefined;
}

export const count = (text: string | undefined) => quantity(text, "", MAX_COUNT);

export const bytes = (text: string | undefined, bareUnit: "" | "M") => quantity(text, bareUnit, MAX_BYTES);

/** Reads a list such as `cpu=4,gres/gpu:a100=2,gres/gpu=2,mem=16G`. An empty one says nothing, even of GPUs. */
export function resources(text: string | undefined): { cpus?: number; gpus?: number; memory?: string } {
  if (!text) return {};
  let [cpus, gpus, memory]: (string | undefined)[] = [];
  let typedGpus = 0;
  for (const item of text.split(",")) {
    const equals = item.indexOf("=");
    const [name, value] = [item.slice(0, equals), item.slice(equals + 1)];
    if (name === "cpu") cpus = value;
    else if (name === "mem") memory = value;
    else if (name === "gres/gpu") gpus = value;
    else if (name.startsWith("gres/gpu:")) typedGpus += count(value) ?? 0;
  }
  return { cpus: count(cpus), gpus: count(gpus) ?? typedGpus, memory };
}

/** `n[01-03,07],m1` gives `n01`. */
export function firstNode(list: string): string {
  return list.replace(/\[(\d*)[^[\]]*\]/g, "$1").split(",", 1)[0] ?? "";
}
