import { DAY, HOUR } from "./time.ts";
/** `18,309`, whatever the locale. */
export function figure(amount: number | string): string {
  return String(amount).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

export function count(amount: number, noun: string): string {
  return `${figure(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Never rounds to 0% or 100% what is not. */
export function percent(share: number): string {
  const whole = Math.round(share * 100);
  return whole === 0 && share > 0 ? "<1%" : whole === 100 && share < 1 ? ">99%" : `${whole}%`;
}

export function duration(seconds: number): string {
  if (seconds < 120) return count(Math.round(seconds), "second");
  if (seconds < 7200) return count(Math.round(seconds / 60), "minute");
  return seconds < 72 * 3600 ? count(Math.round(seconds / 3600), "hour") : count(Math.round(seconds / 86_400), "day");
}

/** `2025-03-03 09:53 UTC` */
export function utcTime(time: number): string {
  const date = new Date(time * 1000);
  return Number.isNaN(date.getTime()) ? String(time) : `${date.toISOString().slice(0, -8).replace("T", " ")} UTC`;
}

/** Rounded down, so that it never overstates the time that is left or has passed. */
export function wholeDuration(seconds: number): string {
  const [unit, size] = seconds >= 2 * DAY ? ["day", DAY] : seconds >= 2 * HOUR ? ["hour", HOUR] : ["minute", 60];
  return count(Math.floor(seconds / size), unit);
}
