import type { Command } from "commander";
import { SYSTEMS } from "../../lib/systems/index.ts";
import { choiceOption, type LogOptions, withExamples, withLogOptions } from "../options.ts";
import { jsonText } from "../output/json.ts";
import { printAll } from "../output/stdout.ts";
import { readFiles } from "../read.ts";

export function define(command: Command): void {
  withLogOptions(command)
    .description("Print all that was read from some files, as JSON: {condor, pbs, pegasus, crab, problems}.")
    .argument("<paths...>", "files, folders, or - for standard input")
    .addOption(choiceOption("--format <format>", "it is always JSON", ["json"]).hideHelp())
    .action(async (paths: string[], options: LogOptions) => {
      const reading = await readFiles(paths, options);
      const answer: Record<string, unknown> = {};
      for (const system of SYSTEMS) answer[system.name] = (await system.describe(reading)) ?? null;
      answer.problems = reading.files.flatMap(({ path, problems }) => problems.map((one) => ({ path, ...one })));
      printAll(jsonText(answer));
    });
  withExamples(command, [
    ["parse job.log", "one HTCondor log"],
    ["parse --timezone America/Chicago accounting/", "a folder copied from a server in another zone"],
  ]);
}
