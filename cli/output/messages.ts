import { fstatSync } from "node:fs";
import { printable } from "../../lib/util/printable.ts";
import { writeFully } from "./descriptor.ts";

const PROGRESS_DELAY_MS = 500;
const PROGRESS_INTERVAL_MS = 100;
const ERASE_LINE = "\r\u001b[K";

let nextProgressAt = Date.now() + PROGRESS_DELAY_MS;
let progressShown = false;

function writeError(text: string): void {
  try {
    writeFully(2, text);
  } catch {
    // With standard error closed there is nowhere to say so, and the results are still wanted.
  }
}

/** One line on standard error. */
export function note(line: string): void {
  clearProgress();
  writeError(`${printable(line)}\n`);
}

export function warn(message: string): void {
  note(`jobtrail: ${message}`);
}

/** Shows one line that replaces itself, in a terminal only, and only once the work has taken a while. */
export function showProgress(describe: () => string): void {
  const now = Date.now();
  if (now < nextProgressAt) return;
  // Touching `process.stderr` loads all of Node's streams, which a pipe or a file is spared.
  const inTerminal = fstatSync(2).isCharacterDevice() && process.stderr.isTTY && process.env.TERM !== "dumb";
  nextProgressAt = inTerminal ? now + PROGRESS_INTERVAL_MS : Number.POSITIVE_INFINITY;
  if (!inTerminal) return;
  writeError(ERASE_LINE + printable(describe()).slice(0, (process.stderr.columns || 80) - 1));
  progressShown = true;
}

export function clearProgress(): void {
  if (progressShown) writeError(ERASE_LINE);
  progressShown = false;
}
