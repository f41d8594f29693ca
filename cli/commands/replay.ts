import { type Command, InvalidArgumentError, Option } from "commander";
import type { PbsHistory } from "../../lib/systems/pbs/model/history.ts";
import {
  queueAt,
  queueSeries,
  REPLAY_DIMENSIONS,
  type ReplayDimension,
} from "../../lib/systems/pbs/questions/replay.ts";
import { CommandError } from "../errors.ts";
import { choiceOption, type QueryOptions, withExamples, zoneOf } from "../options.ts";
import { timeCell } from "../output/cells.ts";
import { warn } from "../output/messages.ts";
import { printAnswer } from "../output/views.ts";
import { ageSeconds, parseTime, parseWindow, TIME_HELP, type WindowOptions } from "../time.ts";
import { queueView, seriesView } from "../views/replay.ts";
import { readHistory, withAccountingLogs } from "./history-input.ts";

interface Options extends QueryOptions, WindowOptions {
  at?: string;
  every?: number;
  by?: ReplayDimension;
  jobs?: boolean;
}

const DAY_SECONDS = 86_400;

function parseStep(text: string): number {
  const seconds = ageSeconds(text);
  if (!seconds) throw new InvalidArgumentError("Give a step such as 15m, 1h or 1d.");
  return seconds;
}

function warnIfOutside({ start, end }: PbsHistory, at: number, options: Options): void {
  if (start === null || end === null || (at >= start && at <= end)) return;
  const [first, last] = [start, end].map((time) => timeCell(time, zoneOf(options)));
  warn(`the records run from ${first} to ${last}, so the queue at a time outside that is only what they imply`);
}

async function replayAt(paths: string[], time: string, options: Options): Promise<void> {
  const zone = zoneOf(options);
  const at = parseTime("--at", time, zone);
  const history = await readHistory(paths, options, false);
  const replay = history.replay(at);
  const queue = queueAt(replay, at, options.by ? [options.by] : REPLAY_DIMENSIONS);
  warnIfOutside(history, at, options);
  printAnswer(options.format, options.jobs ? { ...queue, jobs: replay.jobs() } : queue, queueView(zone));
}

async function replayEvery(paths: string[], step: number, options: Options): Promise<void> {
  const zone = zoneOf(options);
  const window = parseWindow(options);
  const history = await readHistory(paths, options, false);
  const { start, end } = history;
  // Steps fall on round times of the server's clock.
  const round = Math.min(step, DAY_SECONDS);
  const from =
    window.from ?? (start && Math.ceil((start + zone.offsetAt(start)) / round) * round - zone.offsetAt(start));
  const to = window.to ?? (from && end && Math.max(from, end));
  const series =
    from === null || to === null ? [] : queueSeries(history, { from, to, step }, options.by ? [options.by] : []);
  printAnswer(options.format, { step, series }, seriesView(zone, options.by));
}

export function define(command: Command): void {
  withAccountingLogs(command)
    .description(
      "Rebuild a PBS queue from its accounting logs, at one time or as a series. A job that wrote no record in " +
        `these files cannot be seen, so the counts are lower bounds.\n\n${TIME_HELP}`,
    )
    .addOption(new Option("--at <time>", "the queue at this time").conflicts(["every", "from", "to"]))
    .option("--every <step>", "a series, with a step such as 15m, 1h or 1d", parseStep)
    .option("--from <time>", "the first time of the series (default: the first round time in the logs)")
    .option("--to <time>", "the latest time of the series (default: that of the last record)")
    .addOption(choiceOption("--by <what>", "count by this (default: all three with --at)", REPLAY_DIMENSIONS))
    .addOption(new Option("--jobs", "with --at, list the jobs too").conflicts("every"))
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
