import type { Command } from "commander";
import type { Paging } from "../../lib/core/paging.ts";
import { isReservedStatus, TASK_STATUSES } from "../../lib/systems/crab/model/report.ts";
import { type ListedTask, listTasks, type TaskList, type TaskQuery } from "../../lib/systems/crab/questions/tasks.ts";
import { allPages, checkServiceQuery, warnOfUnknownHost } from "../ask.ts";
import {
  choiceOption,
  parseName,
  type QueryOptions,
  withExamples,
  withLimit,
  withQueryOptions,
  zoneOf,
} from "../options.ts";
import { warn } from "../output/messages.ts";
import { printAnswer } from "../output/views.ts";
import { readLogs } from "../read.ts";
import { getFromService } from "../service.ts";
import { tasksView } from "../views/tasks.ts";

type Options = QueryOptions & Pick<TaskQuery, "status" | "owner" | "attention" | "limit">;

type Answer = Omit<TaskList, "next">;

/** What a project folder holds besides its log: configuration dumps and sandboxes, which take long to rule out. */
const PROJECT_CLUTTER = [".requestcache", "*.py", "*.pkl", "*.tgz", "*.root"];

export function withoutClutter<Options extends QueryOptions>(paths: string[], options: Options): Options {
  return paths.length === 0 || options.include
    ? options
    : { ...options, exclude: [...(options.exclude ?? []), ...PROJECT_CLUTTER] };
}

async function answerOf(paths: string[], options: Options, query: TaskQuery): Promise<Answer> {
  const reading = paths.length > 0 ? await readLogs(paths, withoutClutter(paths, options)) : null;
  if (!reading) checkServiceQuery(options);
  if (!reading) await warnOfUnknownHost(options.host);
  let first: TaskList | undefined;
  const pageAt = async (paging: Paging) => {
    const page = reading
      ? await listTasks(reading.dataset, [reading.host], Date.now() / 1000, { ...query, ...paging })
      : await getFromService<TaskList>("/v1/tasks", { host: options.host, ...query, ...paging });
    first ??= page;
    return page;
  };
  const tasks: ListedTask[] = [];
  for await (const page of allPages<"tasks", ListedTask>("tasks", pageAt, options.limit)) tasks.push(...page);
  const { next: _next, ...answer } = first as TaskList;
  return { ...answer, tasks };
}

async function tasks(paths: string[], options: Options): Promise<void> {
  const filters = { status: options.status, owner: options.owner, attention: options.attention };
  const answer = await answerOf(paths, options, filters);
  // The table's words "failed" and "finished" are also the names of two statuses that match nothing.
  if (options.status && isReservedStatus(options.status)) {
    warn(
      `no report gives the status ${options.status}: failed tasks are WaitingForRecovery, and finished ones CrabFinished`,
    );
  }
  const isFiltered = Object.values(filters).some((filter) => filter !== undefined);
  printAnswer(options.format, answer, tasksView(zoneOf(options), isFiltered));
}

export function define(command: Command): void {
  withQueryOptions(command)
    .description("List CRAB tasks, those that need attention first, and sum their exit codes.")
    .addOption(choiceOption("--status <status>", "only tasks with this status", TASK_STATUSES))
    .option("--owner <user>", "only this user's tasks", parseName)
    .option("--attention", "only tasks that need attention")
    .action(tasks);
  withExamples(withLimit(command, "tasks"), [
    ["tasks crab_projects", "every task, as of its last crab status"],
    ["tasks --owner alice --attention", "what the service knows to need alice"],
  ]);
}
