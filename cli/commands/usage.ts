import type { Command } from "commander";
import { OWNER_DIMENSIONS } from "../../lib/core/job-aggregates.ts";
import { checkWindow } from "../../lib/core/window.ts";
import { type UsageFilters, usage } from "../../lib/questions/usage/usage.ts";
import { JOB_SYSTEMS } from "../../lib/systems/index.ts";
import { askWhole } from "../ask-whole.ts";
import {
  choiceOption,
  parseCount,
  parseName,
  type QueryOptions,
  withExamples,
  withLimit,
  withQueryOptions,
  zoneOf,
} from "../options.ts";
import { warn } from "../output/messages.ts";
import { printAnswer } from "../output/views.ts";
import { parseWindow, TIME_HELP, type WindowOptions } from "../time.ts";
import { usageView } from "../views/usage.ts";

type Options = QueryOptions & WindowOptions & Omit<UsageFilters, "from" | "to" | "timezone">;

async function show(paths: string[], options: Options): Promise<void> {
  const { by, user, group, account, queue, site, system, month, prorate, capacity, causes } = options;
  const timezone = month || by?.includes("month") ? zoneOf(options).name : undefined;
  const window = checkWindow(parseWindow(options, 3600), "quarter");
  const parameters = { by, user, group, account, queue, site, system, month, timezone, capacity, causes, ...window };
  const answer = await askWhole(paths, options, {
    name: "usage",
    route: "/v1/usage",
    parameters: { ...parameters, prorate: prorate ? "true" : undefined },
    offline: ({ dataset, host }, paging) =>
      usage(dataset, [host], Date.now() / 1000, { ...parameters, prorate, ...paging }),
  });
  printAnswer(options.format, answer, usageView(zoneOf(options)));
  if (options.format !== "json") for (const { message } of answer.caveats) warn(message);
}

export function define(command: Command): void {
  withQueryOptions(command)
    .description(
      "Show jobs, core-hours, GPU-hours, CPU efficiency and lost time. " +
        `A run counts when it ends. A window starts and ends on a quarter of an hour.\n\n${TIME_HELP}`,
    )
    .option("--by <keys>", "one or two of user, group, account, queue, site, system and month (default: user)")
    .addOption(choiceOption("--system <system>", "only this batch system", [...JOB_SYSTEMS, "all"]))
    .option("--month <YYYY-MM>", "only this month, in --timezone")
    .option("--prorate", "charge a run for its hours within the window or month")
    .option("--capacity <cores>", "the cores to measure utilisation against", parseCount)
    .option("--causes <count>", "how many causes of lost time to list (default: 10)", parseCount)
    .option("--from <time>", "only runs that ended at or after this time")
    .option("--to <time>", "only runs that ended before this time")
    .action(show);
  for (const name of [...OWNER_DIMENSIONS, "site"])
    command.option(`--${name} <name>`, `only this ${name}'s jobs`, parseName);
  withExamples(withLimit(command, "rows"), [
    ["usage accounting/ --by account --from 2025-03-01 --to 2025-04-01", "one month by account"],
    ["usage --group physics --from 7d", "a group's users in the last week, from the service"],
  ]);
}
