import type { Command } from "commander";
import { MOST_PER_REDRIVE, redrive } from "../../lib/service/admin/redrive.ts";
import { plural, printable } from "../../lib/util/printable.ts";
import { onService, openTarget, type TargetOptions, withTarget } from "../admin/target.ts";
import { EXIT } from "../errors.ts";
import { withExamples } from "../options.ts";
import { note, warn } from "../output/messages.ts";
import { printAll } from "../output/stdout.ts";

function run(options: TargetOptions & { dryRun?: true; discardForeign?: true }): Promise<void> {
  return onService(openTarget(options), async (service) => {
    const { messages, keys, foreign } = await redrive(service, options);
    if (messages === 0) return note("There are no dead letters.");
    printAll(keys.map((key) => `${printable(key)}\n`));
    const letters = plural(messages - foreign.length, "dead letter");
    note(`${options.dryRun ? "Would queue" : "Queued"} ${plural(keys.length, "file")} from ${letters}.`);
    if (foreign.length > 0) {
      const discarded = options.discardForeign && !options.dryRun;
      const what = `${plural(foreign.length, "message")} that named no upload, such as: ${foreign[0]?.slice(0, 200)}`;
      warn(discarded ? `deleted ${what}` : `kept ${what} (--discard-foreign deletes them)`);
      if (!discarded) process.exitCode = EXIT.no;
    }
    if (messages >= MOST_PER_REDRIVE) warn(`one run takes ${MOST_PER_REDRIVE} dead letters, and there may be more`);
  });
}

export function define(command: Command): void {
  withTarget(command)
    .description(
      "Queue the uploads that ingest gave up on, and print their keys. Reading a file twice changes no count.",
    )
    .option("--dry-run", "only print the keys")
    .option("--discard-foreign", "delete messages that are not S3 events")
    .action(run);
  withExamples(command, [["redrive --stack Jobtrail --dry-run", "which uploads failed"]]);
}
