import { type Command, Option } from "commander";
import type { FileRecord } from "../../lib/core/file-record.ts";
import { PERIOD_SECONDS } from "../../lib/core/totals.ts";
import { checkWindow } from "../../lib/core/window.ts";
import { DEFAULT_MACHINES, MAX_MACHINES, siteReport, siteSeries } from "../../lib/questions/report.ts";
import { JOB_SYSTEMS } from "../../lib/systems/index.ts";
import { ask, warnOfBacklog } from "../ask.ts";
import { CommandError } from "../errors.ts";
import {
  choiceOption,
  parseCount,
  parseName,
  type QueryOptions,
  withExamples,
  withQueryOptions,
  zoneOf,
} from "../options.ts";
import { warn } from "../output/messages.ts";
import { printAnswer } from "../output/views.ts";
import { parseWindow, TIME_HELP, type WindowOptions } from "../time.ts";
import { MACHINES_IN_TABLE, reportView, seriesView } from "../views/report.ts";

interface Options extends QueryOptions, WindowOptions {
  system?: string;
  site?: string;
  machines?: number;
  step?: "hour" | "day";
  html?: string;
  watch?: boolean;
}

async function series(paths: string[], options: Options, step: "hour" | "day", begin: () => void): Promise<void> {
  const { system, site } = options;
  const parameters = { system, site, step, ...checkWindow(parseWindow(options, PERIOD_SECONDS[step]), step) };
  const answer = await ask(paths, options, {
    route: "/v1/report/series",
    parameters,
    offline: ({ dataset, host }) => siteSeries(dataset, [host], parameters),
  });
  begin();
  printAnswer(options.format, answer, seriesView(zoneOf(options)));
}

function warnOfNoJobLogs(files: readonly FileRecord[]): void {
  const systems = new Set(files.map(({ system }) => system));
  if (JOB_SYSTEMS.some((system) => systems.has(system))) return;
  if (systems.has("crab")) warn("CRAB tasks are not in this report: see `jobtrail tasks`");
  if (systems.has("pegasus")) warn("workflow nodes are not in this report: see `jobtrail workflows`");
}

/** `begin` is called between reading and printing. */
async function report(paths: string[], options: Options, begin = () => {}): Promise<void> {
  const { system, site, machines, format, step } = options;
  if (step) return series(paths, options, step, begin);
  if (machines && machines > MAX_MACHINES) throw new CommandError(`--machines can be at most ${MAX_MACHINES}`);
  const parameters = { system, site, machines, ...checkWindow(parseWindow(options, PERIOD_SECONDS.hour)) };
  const answer = await ask(paths, options, {
    route: "/v1/report",
    parameters,
    offline({ dataset, host, files }) {
      warnOfNoJobLogs(files);
      return siteReport(dataset, [host], parameters);
    },
  });
  begin();
  printAnswer(format, answer, reportView(machines));
  if (paths.length === 0 && Object.values(answer.counts).every((count) => count === 0))
    await warnOfBacklog(options.host);
  if (format === "csv" && machines === undefined && answer.machineCount > answer.machines.length) {
    warn(`listed ${answer.machines.length} of ${answer.machineCount} machines; --machines asks for more`);
  }
}

async function run(paths: string[], options: Options): Promise<void> {
  if (options.html) return (await import("../report-file.ts")).writeReportFile(options.html, paths, options);
  if (!options.watch) return report(paths, options);
  return (await import("../watch.ts")).watch(paths, options, (begin) => report(paths, options, begin));
}

export function define(command: Command): void {
  const machineDefaults = `${MACHINES_IN_TABLE} in a table, else ${DEFAULT_MACHINES}`;
  withQueryOptions(command)
    .description(
      "Show good, failed and preempted work by site, and the machines with the most failed runs. " +
        `A run counts in the hour that it ended, so a window starts and ends on a whole hour.\n\n${TIME_HELP}`,
    )
    .option("--from <time>", "only runs that ended at or after this time")
    .option("--to <time>", "only runs that ended before this time")
    .option("--site <name>", "only this site; `other` stands for runs that name none", parseName)
    .addOption(choiceOption("--system <system>", "only this batch system", JOB_SYSTEMS))
    .option("--machines <count>", `how many machines to list (default: ${machineDefaults})`, parseCount)
    .addOption(
      choiceOption("--step <step>", "the sites for each UTC hour or day", ["hour", "day"]).conflicts("machines"),
    )
    .addOption(
      new Option("--html <file>", "write the dashboard of these logs as one file, with all its views")
        .argParser(parseName)
        .conflicts(["from", "to", "site", "system", "machines", "step", "format", "watch"]),
    )
    .option("--watch", "show the report again whenever the logs change")
    .action(run);
  withExamples(command, [
    ["report job.log", "one log"],
    ["report runs/ --include '*.log' --format csv", "the logs in a folder, for a spreadsheet"],
    ["report runs/ --html report.html", "a page to send to a colleague"],
    ["report job.log --watch", "follow a log as it grows"],
    ["report --from 7d --site T2_US_MIT", "the last week at one site, from the service"],
  ]);
}
