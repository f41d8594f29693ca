import { decodeText } from "../../parse/text.ts";

/** The most that is kept of an attempt's stdout, and of its stderr. */
export const CAPTURED_BYTES = 65_535;

/** How much of the end of a text is shown beside a failure. */
export const TAIL_BYTES = 2048;

export interface CapturedText {
  text: string;
  /** Some was left out: the end of stdout, or the start of stderr. */
  truncated: boolean;
}

const continuesCharacter = (byte: number | undefined): boolean => ((byte ?? 0) & 0xc0) === 0x80;

export function startOf(text: string, maxBytes: number): CapturedText {
  const bytes = Buffer.from(text.slice(0, maxBytes + 1));
  let end = Math.min(bytes.length, maxBytes);
  while (continuesCharacter(bytes[end])) end--;
  return { text: bytes.toString("utf8", 0, end), truncated: end < bytes.length };
}

export function endOf(text: string, maxBytes: number): CapturedText {
  const bytes = Buffer.from(text.slice(-maxBytes - 1));
  let start = Math.max(0, bytes.length - maxBytes);
  while (continuesCharacter(bytes[start])) start++;
  return { text: bytes.toString("utf8", start), truncated: start > 0 };
}

export function printedText(bytes: Buffer): string {
  return decodeText(bytes).replaceAll("\r\n", "\n");
}

/** Names and paths are cut here, so that one absurd value cannot swell every list that shows it. */
export const NAME_BYTES = 1024;
export const ARGUMENTS_BYTES = 16_384;

/** Null for a missing or empty value. It is a copy, so it does not hold on to the text that it was cut from. */
export function field(value: string | null | undefined, maxBytes = NAME_BYTES): string | null {
  return value ? startOf(value, maxBytes).text : null;
}

export function unquote(value: string): string {
  return value.length >= 2 && /^["']/.test(value) && value.at(-1) === value[0] ? value.slice(1, -1) : value;
}

export function integer(value: string | null | undefined): number | null {
  return value && /^-?\d{1,15}$/.test(value) ? Number(value) + 0 : null;
}

export function decimal(value: string | null | undefined): number | null {
  return value && /^-?\d{1,15}(?:\.\d{1,20})?$/.test(value) ? Number(value) + 0 : null;
}

/** Epoch seconds of `2023-03-05T09:10:32.117-08:00` or `20230305T091006-0800`. Null if it has no UTC offset. */
export function isoTime(value: string | null | undefined): number | null {
  const match = /^(\d{4})-?(\d\d)-?(\d\d)T(\d\d):?(\d\d):?(\d\d)(?:\.\d+)?(?:Z|([+-]\d\d):?(\d\d))$/.exec(value ?? "");
  if (!match) return null;
  const [, year, month, day, hour, minute, second, zoneHour = "+00", zoneMinute = "00"] = match;
  const milliseconds = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}${zoneHour}:${zoneMinute}`);
  return Number.isNaN(milliseconds) ? null : milliseconds / 1000;
}
