import { decodeText } from "../../../parse/text.ts";
import { wallTime, type Zone } from "../../../util/zone.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with ESC
const COLOUR = /\u001b\[[\d;]*m/g;
const RECORD_START =
  /^(DEBUG|INFO|WARNING|ERROR|CRITICAL) (\d{4})-(\d\d)-(\d\d) (\d\d):(\d\d):(\d\d)(?:[.,](\d{1,6}))?( UTC)?:\s*/;

/** Long enough to hold a record's prefix. */
export const PREFIX_BYTES = 48;

export function cleanLine(bytes: Buffer): string {
  const text = decodeText(bytes);
  return (text.includes("\u001b") ? text.replace(COLOUR, "") : text).trimEnd();
}

/** The first line of a record of `crab.log`. */
export interface RecordStart {
  debug: boolean;
  text: string;
  /** Null for a date that does not exist. */
  time(zone: Zone): number | null;
}

export function recordStart(line: string): RecordStart | null {
  const match = RECORD_START.exec(line);
  if (!match) return null;
  const part = (index: number) => Number(match[index]);
  return {
    debug: match[1] === "DEBUG",
    text: line.slice(match[0].length),
    time(zone) {
      const wall = wallTime(part(2), part(3), part(4), part(5), part(6), part(7));
      if (wall === null) return null;
      return (match[9] ? wall : zone.earlierInstant(wall)) + Number(`0.${match[8] ?? 0}`);
    },
  };
}

/** What follows the label, or null if the line does not start with it. */
export function after(line: string, label: string): string | null {
  return line.startsWith(label) ? line.slice(label.length).trim() : null;
}

export function isIndentedOrEmpty(line: string): boolean {
  return line === "" || /^\s/.test(line);
}
