import { appendFileSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Option } from "commander";
import { causeOf } from "../../lib/offline/inputs.ts";
import { dismissalRecord, OWN_LOG, REQUEST_CACHE } from "../../lib/systems/crab/project-directory.ts";
import { taskQuestion } from "../../lib/systems/crab/questions/index.ts";
import { csvText } from "../../lib/util/csv.ts";
import { printable } from "../../lib/util/printable.ts";
import { CommandError } from "../errors.ts";
import { printAnswer } from "../output/views.ts";
import { queryCommand } from "../query.ts";
import { readProjects } from "../views/tasks.ts";

function projectHere(directory: string | null): string {
  if (directory !== null && existsSync(join(directory, REQUEST_CACHE))) return directory;
  throw new CommandError("the task's project directory is not on this machine: give --in a folder that its host syncs");
}

export const define = queryCommand<{ undo?: boolean; in?: string }>({
  description: `Set aside a CRAB task that was replaced: it is no longer polled, alerted on or summed. This adds a line to ${OWN_LOG} beside the task's log, which reaches the service with the next sync.`,
  asks: [],
  argument: ["<name>", "the task's name, request name or task id"],
  options: [
    new Option("--undo", "restore a dismissed task"),
    new Option("--in <folder>", `write ${OWN_LOG} in this folder`),
  ],
  examples: [
    ["dismiss crab_ttbar crab_projects", "find the task in these logs"],
    ["dismiss crab_ttbar", "ask the service where its project directory is"],
  ],
  read: readProjects,
  async run(query, name) {
    const task = await query.whole(taskQuestion, { name });
    const { taskName } = task;
    const dismissed = !query.options.undo;
    if (!dismissed && !task.dismissed) throw new CommandError(`${taskName} is not dismissed`);
    const folder = query.options.in ?? (query.asksService ? projectHere(task.projectDirectory) : dirname(task.path));
    const path = join(folder, OWN_LOG);
    try {
      appendFileSync(path, dismissalRecord(taskName, dismissed, Date.now() / 1000));
    } catch (error) {
      throw new CommandError(`cannot write ${path}: ${causeOf(error)}. Choose another folder with --in`);
    }
    printAnswer(
      query.options.format,
      { taskName, dismissed, path },
      {
        table: () => [`${printable(`${dismissed ? "Dismissed" : "Restored"} ${taskName} in ${path}`)}\n`],
        csv: (answer) => csvText(["taskName", "dismissed", "path"], [answer]),
      },
    );
  },
});
