import { decodeText } from "../../../parse/text.ts";
import { wallTime, type Zone } from "../../../util/zone.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with ESC
const COLOUR = /\u001b\[[\d;]*m/g;
const RECORD_PREFIX = /^(?:DEBUG|INFO|WARNING|ERROR|CRITICAL) \d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:[.,]\d{1,6})?(?: UTC)?:/;

export function withoutColour(text: string): string {
  return text.includes("\u001b") ? text.replace(COLOUR, "") : text;
}

export function cleanLine(bytes: Buffer): string {
  return withoutColour(decodeText(bytes)).trimEnd();
}

/** The level and stamp with which a line starts a record of `crab.log`; empty if it does not. */
export function recordPrefix(line: string): string {
  return RECORD_PREFIX.exec(line)?.[0] ?? "";
}

/** Null for a date that does not exist. */
export function recordTime(prefix: string, zone: Zone): number | null {
  const at = prefix.indexOf(" ") + 1;
  const part = (from: number, length = 2) => Number(prefix.slice(at + from, at + from + length));
  const wall = wallTime(part(0, 4), part(5), part(8), part(11), part(14), part(17));
  if (wall === null) return null;
  const fraction = Number.parseFloat(`0.${prefix.slice(at + 20)}`);
  return (prefix.endsWith("UTC:") ? wall : zone.earlierInstant(wall)) + fraction;
}

/** What follows the label, or null if the line does not start with it. */
export function after(line: string, label: string): string | null {
  return line.startsWith(label) ? line.slice(label.length).trim() : null;
}

export function isIndentedOrEmpty(line: string): boolean {
  return line === "" || /^\s/.test(line);
}
