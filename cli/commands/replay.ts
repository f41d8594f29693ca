import { type Command, InvalidArgumentError, Option } from "commander";
import { REPLAY_DIMENSIONS, Replay, type ReplayDimension } from "../../lib/questions/replay.ts";
import { JOB_SYSTEMS } from "../../lib/systems/index.ts";
import { CommandError } from "../errors.ts";
import { choiceOption, type QueryOptions, withExamples, withFormat, withLogOptions, zoneOf } from "../options.ts";
import { withStrict } from "../output/caveats.ts";
import { timeCell } from "../output/cells.ts";
import { warn } from "../output/messages.ts";
import { printAnswer } from "../output/views.ts";
import { readLogs } from "../read.ts";
import { ageSeconds, parseTime, parseWindow, TIME_HELP, type WindowOptions } from "../time.ts";
import { queueView, seriesView } from "../views/replay.ts";

interface Options extends QueryOptions, WindowOptions {
  at?: string;
  every?: number;
  by?: ReplayDimension;
  jobs?: boolean;
  system?: string;
}

function parseStep(text: string): number {
  const seconds = ageSeconds(text);
  if (!seconds) throw new InvalidArgumentError("Give a step such as 15m, 1h or 1d.");
  return seconds;
}

function warnIfOutside({ start, end }: Replay, at: number, options: Options): void {
  if (start === null || end === null || (at >= start && at <= end)) return;
  const [first, last] = [start, end].map((time) => timeCell(time, zoneOf(options)));
  warn(`the records run from ${first} to ${last}, so the queue at a time outside that is only what they imply`);
}

async function readReplay(paths: string[], options: Options): Promise<Replay> {
  const reading = await readLogs(paths, options);
  const replay = await Replay.of(reading, options.system);
  const hasEmptyLog = reading.files.some(({ system, status }) => system === null && status === "read");
  if (replay.start === null && !hasEmptyLog) {
    throw new CommandError(
      "found no PBS accounting log (the server keeps them in server_priv/accounting), and no other jobs to replay",
    );
  }
  return replay;
}

async function replayAt(paths: string[], time: string, options: Options): Promise<void> {
  const zone = zoneOf(options);
  const at = parseTime("--at", time, zone);
  const replay = await readReplay(paths, options);
  warnIfOutside(replay, at, options);
  const queue = await replay.at(at, options.by ? [options.by] : REPLAY_DIMENSIONS, options.jobs ?? false);
  printAnswer(options.format, queue, queueView(zone));
}

async function replayEvery(paths: string[], step: number, options: Options): Promise<void> {
  const zone = zoneOf(options);
  const window = parseWindow(options);
  const replay = await readReplay(paths, options);
  const answer = await replay.series(step, window, options.by ? [options.by] : [], zone);
  printAnswer(options.format, answer, seriesView(zone, options.by));
}

export function define(command: Command): void {
  withStrict(command);
  withLogOptions(withFormat(command.argument("<paths...>", "logs, folders of them, or -")))
    .description(
      "Rebuild a queue from its logs, at one time or as a series. A job that wrote no record in " +
        `these files cannot be seen, so the counts are lower bounds.\n\n${TIME_HELP}`,
    )
    .addOption(new Option("--at <time>", "the queue at this time").conflicts(["every", "from", "to"]))
    .option("--every <step>", "a series, with a step such as 15m, 1h or 1d", parseStep)
    .option("--from <time>", "the first time of the series (default: the first round time in the logs)")
    .option("--to <time>", "the latest time of the series (default: that of the last record)")
    .addOption(choiceOption("--by <what>", "count by this (default: all three with --at)", REPLAY_DIMENSIONS))
    .addOption(new Option("--jobs", "with --at, list the jobs too").conflicts("every"))
    .addOption(
      choiceOption("--system <system>", "whose jobs (default: PBS alone if it has accounting logs, else all)", [
        ...JOB_SYSTEMS,
        "all",
      ]),
    )
    .action((paths: string[], options: Options) => {
      if (options.at !== undefined) return replayAt(paths, options.at, options);
      if (options.every !== undefined) return replayEvery(paths, options.every, options);
      throw new CommandError("give --at TIME for the queue at one time, or --every STEP for a series");
    });
  withExamples(command, [
    ["replay accounting/ --at 2025-03-03T14:00", "who was running and waiting then"],
    ["replay accounting/ --every 1h --by queue --format csv", "each queue's length by the hour"],
  ]);
}
