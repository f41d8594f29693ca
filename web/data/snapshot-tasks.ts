import type { Parameters } from "../../lib/client/address.ts";
import { answerKey, type Snapshot } from "../../lib/client/html/snapshot-format.ts";
import { namePattern } from "../../lib/core/name-pattern.ts";
import { scriptOf } from "../../lib/systems/crab/advice/script.ts";
import { outlineOf } from "../../lib/systems/crab/model/outline.ts";
import { exitCodesOf, summaryOf, sumsBy } from "../../lib/systems/crab/questions/summary.ts";
import type { TaskList, TaskQuery } from "../../lib/systems/crab/questions/tasks.ts";

/** Filters and sums a report file's tasks as the service would. */
export async function tasksIn({ answers, at }: Snapshot, parameters: Parameters): Promise<TaskList> {
  const { owner, state, status, name, attention, by, commands } = parameters as TaskQuery;
  const all = answers[answerKey("/v1/tasks")] as TaskList;
  const isNamed = name ? await namePattern(name) : () => true;
  const tasks = all.tasks.filter(
    (task) =>
      task.owner === (owner ?? task.owner) &&
      task.state === (state ?? task.state) &&
      task.status === (status ?? task.status) &&
      (!attention || task.attention.length > 0) &&
      [task.taskName, task.requestName ?? ""].some((each) => isNamed(each)),
  );
  const counted = tasks.filter((task) => task.state !== "dismissed");
  const entries = counted.map((task) => ({ ...task, ...outlineOf(task), hosts: [task.host] }));
  const counts: TaskList["counts"] = {};
  for (const task of tasks) counts[task.status] = (counts[task.status] ?? 0) + 1;
  return {
    ...all,
    tasks,
    counts,
    total: tasks.length,
    needAttention: tasks.filter((task) => task.attention.length > 0).length,
    summary: summaryOf(entries, at),
    groups: by && sumsBy(entries, by, at),
    exitCodes: exitCodesOf(entries),
    badSites: all.badSites.filter(({ site }) =>
      entries.some(({ siteRates }) => siteRates.some((rate) => rate.site === site && rate.failed > 0)),
    ),
    script: commands ? scriptOf(counted) : undefined,
  };
}
