import { type Command, InvalidArgumentError, Option } from "commander";
import { findZone, machineZone, type Zone } from "../lib/util/zone.ts";
import { OUTPUT_FORMATS, type OutputFormat } from "./output/views.ts";

const MAX_SECONDS = 86_400;

export interface PatternOptions {
  include?: string[];
  exclude?: string[];
}

export interface LogOptions extends PatternOptions {
  timezone?: Zone;
  host?: string;
}

export interface FormatOptions {
  format: OutputFormat;
}

export type QueryOptions = LogOptions & FormatOptions;

export function parseZone(name: string): Zone {
  const zone = findZone(name);
  if (!zone) throw new InvalidArgumentError("Give a zone such as Europe/Zurich, UTC or -05:00.");
  return zone;
}

export function parseCount(text: string): number {
  if (!/^\d{1,15}$/.test(text) || Number(text) === 0) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

export function parseSeconds(text: string): number {
  const seconds = Number(text);
  if (seconds > 0 && seconds <= MAX_SECONDS) return seconds;
  throw new InvalidArgumentError(`Give a number of seconds above 0, up to ${MAX_SECONDS}.`);
}

export function parseName(text: string): string {
  if (text === "") throw new InvalidArgumentError("It cannot be empty.");
  return text;
}

/** For an option that may be given more than once. */
function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, parseName(text)];
}

/** An option that takes one of `choices`, in any case. */
export function choiceOption(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser((text) => {
    const choice = choices.find((choice) => choice.toLowerCase() === text.toLowerCase());
    if (choice === undefined) throw new InvalidArgumentError(`Choose from ${choices.join(", ")}.`);
    return choice;
  });
}

/** The zone that logs are read in, that tables show, and that times on the command line are in. */
export function zoneOf(options: Pick<LogOptions, "timezone">): Zone {
  return options.timezone ?? machineZone();
}

export function formatOption(): Option {
  return choiceOption("--format <format>", "how to print the answer", OUTPUT_FORMATS).default("table");
}

export function withFormat(command: Command): Command {
  return command.addOption(formatOption());
}

export function withPatterns(command: Command): Command {
  return command
    .option("--include <pattern>", "in folders, only files that match, such as '*.log' (repeatable)", collect)
    .option("--exclude <pattern>", "in folders, no files or folders that match (repeatable)", collect);
}

export function withLogOptions(command: Command): Command {
  return withPatterns(
    command
      .option("--timezone <zone>", "the zone that the logs were written in (default: this machine's)", parseZone)
      .option("--host <name>", "with paths, the name of their host (default: local); else only this host", parseName),
  );
}

/** For a query that only the service can answer. */
export function withServiceOptions(command: Command): Command {
  return command
    .option("--host <name>", "only this host", parseName)
    .option("--timezone <zone>", "the zone to show times in (default: this machine's)", parseZone);
}

/** Each example is a command line, less the word `jobtrail`, and what it does. */
export function withExamples(command: Command, examples: readonly [line: string, meaning: string][]): Command {
  const lines = examples.map(([line, meaning]) => `  # ${meaning}\n  jobtrail ${line}`);
  return command.addHelpText("after", `\nExamples:\n${lines.join("\n")}`);
}

export function withLimit(command: Command, what: string): Command {
  return command.option("--limit <count>", `at most this many ${what} (default: all)`, parseCount);
}
