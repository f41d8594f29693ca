import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { dayOf, pollNote, type Span, spanIn } from "../model/polls.ts";
import { POLL_FOLDER } from "./sacct-call.ts";

const DAILY_FILE = /^sacct-\d{4}-\d\d-\d\d\.txt$/;

const nameOf = (time: number) => `sacct-${dayOf(time)}.txt`;

/** Where each poll in a file ends, in time and in bytes, from the last to the first. */
function* pollEnds(bytes: Buffer): Generator<[time: number, length: number]> {
  for (let at = bytes.lastIndexOf("\nsacct: "); at > 0; at = bytes.lastIndexOf("\nsacct: ", at - 1)) {
    const end = bytes.indexOf("\n", at + 1);
    const span = spanIn(bytes.toString("latin1", at + 1, Math.max(at + 1, end)));
    if (span) yield [span[1], end + 1];
  }
}

/** A poll counts once its last line is written. What a crash or a full disk left after that is taken off the file. */
function wholePolls(path: string): Buffer {
  const bytes = readFileSync(path);
  const [[, length] = [0, 0]] = pollEnds(bytes);
  if (length < bytes.length) truncateSync(path, length);
  return bytes;
}

/** The end of the last whole poll, leaving out any that a clock which has since been set back dated after `now`. */
export function lastPolled(root: string, now: number): number | null {
  const folder = join(root, POLL_FOLDER);
  const names = existsSync(folder)
    ? readdirSync(folder).filter((name) => DAILY_FILE.test(name) && name <= nameOf(now))
    : [];
  for (const name of names.sort().reverse()) {
    for (const [time] of pollEnds(wholePolls(join(folder, name)))) if (time <= now) return time;
  }
  return null;
}

export function appendPoll(root: string, span: Span, tables: string): void {
  mkdirSync(join(root, POLL_FOLDER), { recursive: true });
  const path = join(root, POLL_FOLDER, nameOf(span[1]));
  if (existsSync(path)) wholePolls(path);
  appendFileSync(path, tables + pollNote(span), { mode: 0o600 });
}
