import { writeSync } from "node:fs";

const RETRY_MS = 2;

/**
 * Writes all of `text` before it returns, so that memory stays flat behind a slow reader and an exit cuts nothing off.
 * A pipe that another process made non-blocking answers EAGAIN when it is full.
 */
export function writeFully(descriptor: number, text: string | Uint8Array): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}
