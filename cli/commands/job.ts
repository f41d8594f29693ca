import type { Command } from "commander";
import { findJob, type JobDetail } from "../../lib/questions/jobs.ts";
import { JOB_SYSTEMS, JOB_TYPES } from "../../lib/systems/index.ts";
import { checkServiceQuery, servicePages } from "../ask.ts";
import { CommandError } from "../errors.ts";
import { choiceOption, parseName, type QueryOptions, withExamples, withQueryOptions, zoneOf } from "../options.ts";
import { printAnswer } from "../output/views.ts";
import { readLogs } from "../read.ts";
import { getFromService, NotFound, route } from "../service.ts";
import { jobView } from "../views/jobs.ts";

interface Options extends QueryOptions {
  system?: string;
}

interface Finder {
  hosts: string[];
  find(host: string, system: string, id: string): Promise<JobDetail | null>;
}

async function offlineFinder(paths: string[], options: Options): Promise<Finder> {
  const reading = await readLogs(paths, options);
  return { hosts: [reading.host], find: (host, system, id) => findJob(reading.dataset, host, system, id) };
}

async function serviceFinder(options: Options): Promise<Finder> {
  checkServiceQuery(options);
  const hosts: string[] = [];
  for await (const page of servicePages<{ host: string }>("hosts", "/v1/hosts", { host: options.host })) {
    hosts.push(...page.map(({ host }) => host));
  }
  const find: Finder["find"] = (host, system, id) =>
    getFromService<JobDetail>(route`/v1/jobs/${host}/${system}/${id}`).catch((error: unknown) => {
      if (error instanceof NotFound) return null;
      throw error;
    });
  return { hosts, find };
}

async function job(id: string, paths: string[], options: Options): Promise<void> {
  const { hosts, find } = await (paths.length > 0 ? offlineFinder(paths, options) : serviceFinder(options));
  const found: JobDetail[] = [];
  for (const host of hosts) {
    for (const { system, rules } of JOB_TYPES.filter(({ system }) => system === (options.system ?? system))) {
      found.push(...[(await find(host, system, rules.normalizeId(id))) ?? []].flat());
    }
  }
  const [only, another] = found;
  if (!only) throw new CommandError(`there is no job ${id}; \`jobtrail jobs\` lists the ids`);
  if (another) {
    const choices = found.map(({ host, system }) => `--host ${host} --system ${system}`);
    throw new CommandError(`${found.length} jobs have the id ${id}. Add one of: ${choices.join("; ")}`);
  }
  printAnswer(options.format, only, jobView(zoneOf(options)));
}

export function define(command: Command): void {
  withQueryOptions(command.argument("<id>", "such as 1234.0 or 4215033.server", parseName))
    .description("Show one job with each of its runs and state changes. CSV has one row for each run.")
    .addOption(choiceOption("--system <system>", "the job's batch system", JOB_SYSTEMS))
    .action(job);
  withExamples(command, [
    ["job 1234.7 job.log", "where a job ran, and how each run ended"],
    ["job 4215033.server --host pbs1", "the same from the service"],
  ]);
}
