import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { Command } from "commander";
import type { TaskJob } from "../../lib/systems/crab/parse/job-details.ts";
import { findTask, listTaskJobs, type TaskJobList } from "../../lib/systems/crab/questions/task.ts";
import { ask, askList } from "../ask.ts";
import { CommandError } from "../errors.ts";
import { choiceOption, parseName, type QueryOptions, withExamples, withQueryOptions, zoneOf } from "../options.ts";
import { warn } from "../output/messages.ts";
import { printAnswer, printList } from "../output/views.ts";
import { route } from "../service.ts";
import { TASK_JOB_FIELDS, taskJobsView, taskView } from "../views/task.ts";
import { withoutClutter } from "./tasks.ts";

interface Options extends QueryOptions {
  jobs?: boolean;
  state?: string;
  field?: keyof TaskJob;
}

function known<Answer>(name: string, answer: Answer | null): Answer {
  if (answer === null) throw new CommandError(`there is no task ${name}; \`jobtrail tasks\` lists the names`);
  return answer;
}

async function taskJobs(name: string, paths: string[], options: Options): Promise<void> {
  const { state, field } = options;
  const pages = await askList<"jobs", TaskJobList["jobs"][number]>(paths, options, {
    name: "jobs",
    route: route`/v1/tasks/${name}/jobs`,
    parameters: { state },
    offline: async ({ dataset, host }, paging) =>
      known(name, await listTaskJobs(dataset, [host], Date.now() / 1000, name, { state, ...paging })),
  });
  const jobs: Partial<TaskJob>[] = [];
  for await (const page of pages) jobs.push(...page.map((job) => (field ? { id: job.id, [field]: job[field] } : job)));
  if (jobs.length === 0) warn("no jobs match; single jobs are known only from `crab status --json`");
  await printList(options.format, [jobs], taskJobsView(zoneOf(options), field));
}

async function task(name: string, paths: string[], given: Options): Promise<void> {
  if (paths.length === 0 && name.includes("/") && existsSync(name)) {
    throw new CommandError(`give the task's name before the path, as in: jobtrail task ${basename(name)} ${name}`);
  }
  const options = withoutClutter(paths, given);
  if (options.jobs || options.state || options.field) return taskJobs(name, paths, options);
  const detail = await ask(paths, options, {
    route: route`/v1/tasks/${name}`,
    offline: async ({ dataset, host }) => known(name, await findTask(dataset, [host], Date.now() / 1000, name)),
  });
  printAnswer(options.format, detail, taskView(zoneOf(options)));
}

export function define(command: Command): void {
  withQueryOptions(command.argument("<name>", "the task's name, request name or task id", parseName))
    .description("Show one CRAB task: its progress, advice for each exit code, and the command to run next.")
    .option("--jobs", "list its jobs, from the last crab status --json")
    .option("--state <state>", "list only jobs in this state, such as failed or running", parseName)
    .addOption(choiceOption("--field <field>", "list only this field of each job", TASK_JOB_FIELDS))
    .action(task);
  withExamples(command, [
    ["task crab_ttbar crab_projects/crab_ttbar", "what went wrong, and what to do"],
    ["task crab_ttbar --state failed --field error", "the errors of its failed jobs, from the service"],
  ]);
}
