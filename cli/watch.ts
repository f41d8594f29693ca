import { setTimeout as sleep } from "node:timers/promises";
import { QueryError } from "../lib/core/dataset.ts";
import { findInputs } from "../lib/offline/inputs.ts";
import { CommandError } from "./errors.ts";
import type { PatternOptions } from "./options.ts";
import { warn } from "./output/messages.ts";
import { print } from "./output/stdout.ts";

const POLL_MILLISECONDS = 1000;
/** Each pass reads the logs whole, so a large one is read less often: at most a fifth of the time. */
const REST_FACTOR = 4;
const CLEAR_SCREEN = "\u001b[H\u001b[2J";

/** Runs `show` now and whenever the files at `paths` change, until interrupted. It polls, which works on NFS too. */
export async function watch(
  paths: string[],
  patterns: PatternOptions,
  show: (begin: () => void) => Promise<void>,
): Promise<never> {
  if (paths.length === 0 || paths.includes("-")) throw new CommandError("--watch needs the paths of files or folders");
  let shown: string | null = null;
  let reports = 0;
  const begin = () => {
    if (process.stdout.isTTY)
      print(`${CLEAR_SCREEN}Read at ${new Date().toTimeString().slice(0, 8)}. Ctrl-C stops.\n\n`);
    else if (reports++ > 0) print("\n");
  };
  for (;;) {
    const started = performance.now();
    const before: string | null = shown;
    try {
      const inputs = await findInputs(paths, patterns);
      shown = JSON.stringify(inputs.map(({ path, size, modified }) => [path, size, modified]));
      if (shown !== before) await show(begin);
    } catch (error) {
      // A log can be missing for a moment while it rotates.
      if (before === null || !(error instanceof QueryError || error instanceof CommandError)) throw error;
      if (before !== error.message) warn(error.message);
      shown = error.message;
    }
    await sleep(Math.max(POLL_MILLISECONDS, REST_FACTOR * (performance.now() - started)));
  }
}
