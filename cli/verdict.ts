import type { Command } from "commander";
import type { Reading } from "../lib/core/system.ts";
import { JOB_SYSTEMS } from "../lib/systems/index.ts";
import { CommandError, EXIT } from "./errors.ts";
import { type LogOptions, withLogOptions } from "./options.ts";
import { reportCaveats, withStrict } from "./output/caveats.ts";
import { caveatsIn, readLogs } from "./read.ts";

/** A command that prints only its caveats, and answers by its exit code: 0 if `holds`, else 1. */
export function defineVerdict(command: Command, holds: (reading: Reading) => boolean): Command {
  return withStrict(withLogOptions(command))
    .argument("<logs...>", "logs of jobs: files, folders, or - for standard input")
    .action(async (paths: string[], options: LogOptions) => {
      const reading = await readLogs(paths, options);
      // A script acts on the answer, so none is given where it would rest on jobs that were not seen.
      const candidates = reading.files.filter(
        ({ system, status }) => (system === null || JOB_SYSTEMS.includes(system)) && status !== "unknown",
      );
      const refused = candidates.find(({ status }) => status === "refused");
      if (refused) throw new CommandError(`cannot tell, as ${refused.path} could not be read to its end`);
      if (candidates.length === 0) {
        throw new CommandError(`${command.name()} reads logs of jobs, and none is among the paths`);
      }
      reportCaveats({ caveats: await caveatsIn(reading, { systems: JOB_SYSTEMS }) }, "table");
      process.exitCode = holds(reading) ? EXIT.ok : EXIT.no;
    });
}
