import type { Command } from "commander";
import { JOB_STATES } from "../../lib/core/job.ts";
import type { JobFilters } from "../../lib/core/job-filter.ts";
import { listJobs } from "../../lib/questions/jobs.ts";
import { JOB_SYSTEMS } from "../../lib/systems/index.ts";
import { askList } from "../ask.ts";
import {
  choiceOption,
  parseName,
  type QueryOptions,
  withExamples,
  withLimit,
  withQueryOptions,
  zoneOf,
} from "../options.ts";
import { printList } from "../output/views.ts";
import { parseWindow, TIME_HELP, type WindowOptions } from "../time.ts";
import { jobsView } from "../views/jobs.ts";

type Options = QueryOptions & WindowOptions & Omit<JobFilters, "from" | "to">;

async function jobs(paths: string[], options: Options): Promise<void> {
  const { system, state, site, machine, user, path, order } = options;
  const parameters = { system, state, site, machine, user, path, order, ...parseWindow(options) };
  const pages = await askList(paths, options, {
    name: "jobs",
    route: "/v1/jobs",
    parameters,
    offline: ({ dataset, host }, paging) => listJobs(dataset, [host], { ...parameters, ...paging }),
  });
  await printList(options.format, pages, jobsView(zoneOf(options), paths.length === 0 && !options.host));
}

export function define(command: Command): void {
  withQueryOptions(command)
    .description(`List jobs by host, system and id. JSON and CSV have more fields than the table.\n\n${TIME_HELP}`)
    .addOption(choiceOption("--state <state>", "only jobs in this state", JOB_STATES))
    .addOption(choiceOption("--system <system>", "only this batch system", JOB_SYSTEMS))
    .option("--site <name>", "only jobs whose latest run was at this site", parseName)
    .option("--machine <name>", "only jobs whose latest run was on this machine", parseName)
    .option("--user <name>", "only this user's jobs", parseName)
    .option("--path <prefix>", "only jobs in a file whose path starts so", parseName)
    .option("--from <time>", "only jobs submitted at or after this time")
    .option("--to <time>", "only jobs submitted before this time")
    .addOption(choiceOption("--order <order>", "by rising or falling id", ["asc", "desc"]))
    .action(jobs);
  withExamples(withLimit(command, "jobs"), [
    ["jobs job.log --state Held", "what is held, and why"],
    ["jobs --host submit1 --order desc --limit 20", "a host's newest jobs, from the service"],
    ["jobs accounting/ --user ann --from 2025-03-01 --format csv", "one user's jobs since a date"],
  ]);
}
