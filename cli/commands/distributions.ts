import type { Command } from "commander";
import { PERIOD_SECONDS } from "../../lib/core/totals.ts";
import { checkWindow } from "../../lib/core/window.ts";
import { type DistributionQuery, distributions, GROUPINGS } from "../../lib/questions/distributions.ts";
import { JOB_SYSTEMS } from "../../lib/systems/index.ts";
import { UTC } from "../../lib/util/zone.ts";
import { ask } from "../ask.ts";
import { choiceOption, parseName, type QueryOptions, withExamples, withQueryOptions, zoneOf } from "../options.ts";
import { printAnswer } from "../output/views.ts";
import { parseWindow, TIME_HELP, type WindowOptions } from "../time.ts";
import { distributionsView } from "../views/distributions.ts";

type Options = QueryOptions & WindowOptions & Omit<DistributionQuery, "from" | "to">;

async function show(paths: string[], options: Options): Promise<void> {
  const { system, site, queue, by, step } = options;
  const period = step ?? "hour";
  const timezone = step === "day" ? UTC : zoneOf(options);
  const window = checkWindow(parseWindow({ ...options, timezone }, PERIOD_SECONDS[period]), period);
  const parameters = { system, site, queue, by, step, ...window };
  const answer = await ask(paths, options, {
    route: "/v1/distributions",
    parameters,
    offline: ({ dataset, host }) => distributions(dataset, [host], parameters),
  });
  printAnswer(options.format, answer, distributionsView(timezone));
}

export function define(command: Command): void {
  withQueryOptions(command)
    .description(
      "Show queue wait and run time at the 50th, 90th and 99th percentile. A wait counts in the hour that its run " +
        `started, and a run in the hour that it ended. With --step day, days and dates are in UTC.\n\n${TIME_HELP}`,
    )
    .addOption(choiceOption("--by <group>", "what to group by (default: site)", GROUPINGS))
    .addOption(choiceOption("--step <step>", "also show each hour or day", ["hour", "day"]))
    .option("--from <time>", "only from this whole hour on")
    .option("--to <time>", "only before this whole hour")
    .option("--site <name>", "only this site; `other` stands for runs that name none", parseName)
    .option("--queue <name>", "only this PBS queue", parseName)
    .addOption(choiceOption("--system <system>", "only this batch system", JOB_SYSTEMS))
    .action(show);
  withExamples(command, [
    ["distributions job.log", "by site"],
    ["distributions accounting/ --by queue --step day", "by PBS queue, day by day"],
  ]);
}
