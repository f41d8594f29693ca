import type { Command } from "commander";
import { checkWindow } from "../../lib/core/window.ts";
import {
  pbsUsage,
  USAGE_DIMENSIONS,
  type Usage,
  type UsageFilters,
  type UsageRow,
} from "../../lib/systems/pbs/questions/usage.ts";
import { askWhole } from "../ask-whole.ts";
import { choiceOption, parseName, type QueryOptions, withExamples, withLimit, withQueryOptions } from "../options.ts";
import { csvText } from "../output/csv.ts";
import { type Column, tableText } from "../output/table.ts";
import { printAnswer, type View } from "../output/views.ts";
import { parseWindow, TIME_HELP, type WindowOptions } from "../time.ts";

type Options = QueryOptions & WindowOptions & Omit<UsageFilters, "from" | "to">;

const COLUMNS: readonly Column<UsageRow>[] = [
  { title: "JOBS", cell: (row) => row.jobs },
  { title: "FAILED", cell: (row) => row.failedJobs },
  { title: "CORE HOURS", cell: (row) => row.coreHours.toFixed(2), right: true },
  { title: "CPU HOURS", cell: (row) => row.cpuHours.toFixed(2), right: true },
  { title: "EFFICIENCY", cell: (row) => percent(row.cpuEfficiency), right: true },
  { title: "RERUNS", cell: (row) => row.reruns },
  { title: "LOST CORE HOURS", cell: (row) => row.lostCoreHours.toFixed(2), right: true },
];

function percent(share: number | null): string | null {
  return share === null ? null : `${Math.round(share * 100)}%`;
}

const VIEW: View<Omit<Usage, "next">> = {
  table: ({ by, total, usage }) =>
    tableText(
      [{ title: by.toUpperCase(), cell: (row) => row.name }, ...COLUMNS],
      [{ name: "TOTAL", ...total }, ...usage],
    ),
  csv: ({ usage }) =>
    csvText(["name", "jobs", "failedJobs", "coreHours", "cpuHours", "cpuEfficiency", "reruns", "lostCoreHours"], usage),
};

async function usage(paths: string[], options: Options): Promise<void> {
  const { by, user, group, account, queue } = options;
  const parameters = { by, user, group, account, queue, ...checkWindow(parseWindow(options, 3600)) };
  const answer = await askWhole(paths, options, {
    name: "usage",
    route: "/v1/usage",
    parameters,
    offline: ({ dataset, host }, paging) => pbsUsage(dataset, [host], { ...parameters, ...paging }),
  });
  printAnswer(options.format, answer, VIEW);
}

export function define(command: Command): void {
  withQueryOptions(command)
    .description(
      "Show PBS jobs, core-hours, CPU efficiency and the time lost to reruns. " +
        `A run counts in the hour that it ended, so a window starts and ends on a whole hour.\n\n${TIME_HELP}`,
    )
    .addOption(choiceOption("--by <what>", "what to sum by (default: user)", USAGE_DIMENSIONS))
    .option("--from <time>", "only runs that ended at or after this time")
    .option("--to <time>", "only runs that ended before this time")
    .action(usage);
  for (const name of USAGE_DIMENSIONS) command.option(`--${name} <name>`, `only this ${name}'s jobs`, parseName);
  withExamples(withLimit(command, "rows"), [
    ["usage accounting/ --by account --from 2025-03-01 --to 2025-04-01", "one month by account"],
    ["usage --group physics --from 7d", "a group's users in the last week, from the service"],
  ]);
}
