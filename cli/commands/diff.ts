import type { Command } from "commander";
import { JOB_STATES } from "../../lib/core/job.ts";
import { diffJobs, everyJob, type JobDiff } from "../../lib/questions/diff.ts";
import { JOB_SYSTEMS } from "../../lib/systems/index.ts";
import { csvText } from "../../lib/util/csv.ts";
import { printable } from "../../lib/util/printable.ts";
import { CommandError } from "../errors.ts";
import { type QueryOptions, withExamples, withFormat, withLogOptions } from "../options.ts";
import { withStrict } from "../output/caveats.ts";
import { tableText } from "../output/table.ts";
import { printAnswer, type View } from "../output/views.ts";
import { caveatsIn, readLogs } from "../read.ts";

const CHANGES = ["entered", "exited"] as const;

function changesOf({ states }: JobDiff) {
  return JOB_STATES.flatMap((state) => CHANGES.map((change) => ({ state, change, ids: states[state][change] })));
}

const VIEW: View<JobDiff> = {
  *table(diff) {
    yield* tableText(
      [
        { title: "STATE", cell: (state) => state },
        { title: "ENTERED", cell: (state) => diff.states[state].entered.length },
        { title: "EXITED", cell: (state) => diff.states[state].exited.length },
      ],
      JOB_STATES,
    );
    const moved = changesOf(diff).filter(({ ids }) => ids.length > 0);
    if (moved.length > 0) yield "\n";
    for (const { state, change, ids } of moved) {
      yield `${change === "entered" ? "Entered" : "Exited"} ${state}: ${printable(ids.join(" "))}\n`;
    }
  },
  csv: (diff) =>
    csvText(
      ["state", "change", "id"],
      changesOf(diff).flatMap(({ state, change, ids }) => ids.map((id) => ({ state, change, id }))),
    ),
};

export function define(command: Command): void {
  withStrict(withLogOptions(withFormat(command)))
    .description("Show which jobs entered and exited each state between two copies of a log, or of a folder of logs.")
    .argument("<old>", "a file, a folder, or - for standard input")
    .argument("<new>", "the same, later")
    .action(async (oldPath: string, newPath: string, options: QueryOptions) => {
      if (oldPath === "-" && newPath === "-") throw new CommandError("standard input can be only one of the two");
      const before = await readLogs([oldPath], options);
      const after = await readLogs([newPath], options);
      const caveats = await Promise.all([before, after].map((reading) => caveatsIn(reading, { systems: JOB_SYSTEMS })));
      const answer = { ...diffJobs(everyJob(before), everyJob(after)), caveats: caveats.flat() };
      printAnswer(options.format, answer, VIEW);
    });
  withExamples(command, [["diff yesterday/job.log job.log", "what happened since a copy was taken"]]);
}
