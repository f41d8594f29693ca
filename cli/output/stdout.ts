import { CommandError } from "../errors.ts";
import { writeFully } from "./descriptor.ts";
import { clearProgress } from "./messages.ts";

const BUFFER_CHARACTERS = 64 * 1024;

/** The reader has gone, as `head` does: the command stops quietly. */
export class OutputClosed extends Error {}

export function print(text: string | Uint8Array): void {
  clearProgress();
  try {
    writeFully(1, text);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "EPIPE" || code === "ECONNRESET") throw new OutputClosed();
    throw new CommandError(`cannot write the output: ${message}`);
  }
}

/** Prints many small pieces in few writes. */
export function printAll(pieces: Iterable<string>): void {
  let buffered = "";
  for (const piece of pieces) {
    buffered += piece;
    if (buffered.length < BUFFER_CHARACTERS) continue;
    print(buffered);
    buffered = "";
  }
  if (buffered) print(buffered);
}
