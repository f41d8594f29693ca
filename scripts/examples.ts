// The logs in examples/ end on a fixed day. Moved to end yesterday, they tell the same story on any date.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { filesUnder, ROOT } from "./build/paths.ts";

const DAY_SECONDS = 86_400;
const DAY_AFTER_EXAMPLES = Date.UTC(2026, 11, 25) / 1000;

/** Each way in which the examples and their file names write a date, and how to write another so. */
const DATES: [pattern: RegExp, write: (year: string, month: string, day: string) => string][] = [
  [/\b(?<year>20\d\d)-(?<month>\d\d)-(?<day>\d\d)/g, (year, month, day) => `${year}-${month}-${day}`],
  [/^(?<month>\d\d)\/(?<day>\d\d)\/(?<year>20\d\d) /gm, (year, month, day) => `${month}/${day}/${year} `],
  [/^(?<month>\d\d)\/(?<day>\d\d)\/(?<year>\d\d) /gm, (year, month, day) => `${month}/${day}/${year.slice(2)} `],
  [/(?<year>\d\d)(?<month>\d\d)(?<day>\d\d)(?=_\d{6}[:%])/g, (year, month, day) => year.slice(2) + month + day],
  [/(?<=accounting\/)(?<year>20\d\d)(?<month>\d\d)(?<day>\d\d)/g, (year, month, day) => year + month + day],
];
const EPOCH_SECONDS = /\b1[78]\d{8}\b/g;
const CTIME = /\b[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d 20\d\d/g;

function movedBy(days: number, text: string): string {
  const later = (milliseconds: number) => new Date(milliseconds + days * DAY_SECONDS * 1000);
  let moved = text.replace(EPOCH_SECONDS, (seconds) => String(Number(seconds) + days * DAY_SECONDS));
  moved = moved.replace(CTIME, (stamp) => {
    const [weekday = "", day, month, year, time] = later(Date.parse(`${stamp} UTC`))
      .toUTCString()
      .split(/,? /);
    return `${weekday} ${month} ${String(Number(day)).padStart(2)} ${time} ${year}`;
  });
  for (const [pattern, write] of DATES) {
    moved = moved.replace(pattern, (...match) => {
      const { year, month, day } = match.at(-1);
      const date = later(Date.UTC(2000 + (year % 100), month - 1, day)).toISOString();
      return write(date.slice(0, 4), date.slice(5, 7), date.slice(8, 10));
    });
  }
  return moved;
}

/** The days to move the examples by so that they end yesterday, in UTC. */
export function daysToYesterday(now = Date.now() / 1000): number {
  return Math.floor((now - DAY_AFTER_EXAMPLES) / DAY_SECONDS);
}

/** Each file's text by its path within examples/, with every date moved. */
export function movedExamples(days = daysToYesterday()): Record<string, string> {
  return Object.fromEntries(
    Array.from(filesUnder("examples"), (file) => [
      movedBy(days, file.slice("examples/".length)),
      movedBy(days, readFileSync(join(ROOT, file), "utf8")),
    ]),
  );
}
