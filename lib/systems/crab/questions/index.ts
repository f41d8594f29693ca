import * as p from "../../../core/params.ts";
import { found, question, withCaveats } from "../../../core/question.ts";
import { TASK_STATES } from "../model/headline.ts";
import { TASK_STATUSES } from "../model/report.ts";
import { TASK_DETAIL, TASK_JOB_PAGE, TASK_LIST } from "./answers.ts";
import { GROUPINGS } from "./summary.ts";
import { findTask, listTaskJobs, taskBasis } from "./task.ts";
import { listTasks } from "./tasks.ts";

const name = p.text("the task's name, or its request name or task id if only one task has it");
const unknown = (name: string) => `No file holds a report of the task ${name}`;

export const tasksQuestion = withCaveats(
  question({
    path: "/v1/tasks",
    summary: "CRAB tasks, those that need attention first. The sums cover every page",
    params: {
      status: p.choice(TASK_STATUSES, "only tasks with this status"),
      owner: p.text("only this user's tasks", "user"),
      attention: p.flag("only tasks that need attention"),
      state: p.choice(TASK_STATES, "only tasks in this state, as the list words it"),
      name: p.text("only tasks whose name or request name matches", "glob", 300),
      by: p.choice(GROUPINGS, "sum the jobs for each of these"),
      since: p.time("also count the jobs that have finished since then"),
      commands: p.flag("give a shell script of what to run next"),
    },
    answer: TASK_LIST,
    list: "tasks",
    run: ({ dataset, hosts, now }, params) => listTasks(dataset, hosts, now, params),
  }),
  () => ({ systems: ["crab"] }),
);

export const taskQuestion = withCaveats(
  question({
    path: "/v1/tasks/{name}",
    summary: "One task with its progress over time, and advice for each exit code",
    params: { name },
    answer: TASK_DETAIL,
    run: async ({ dataset, hosts, now }, { name }) => found(await findTask(dataset, hosts, now, name), unknown(name)),
  }),
  taskBasis,
);

export const taskJobsQuestion = withCaveats(
  question({
    path: "/v1/tasks/{name}/jobs",
    summary: "A task's jobs, from its newest report made with --json",
    params: {
      name,
      state: p.text("list only jobs in this state, such as failed or running", "state"),
      exitCode: p.text("list only jobs that failed with this exit code", "code"),
      site: p.text("list only jobs that last ran at this site"),
    },
    answer: TASK_JOB_PAGE,
    list: "jobs",
    run: async ({ dataset, hosts, now }, { name, ...params }) =>
      found(await listTaskJobs(dataset, hosts, now, name, params), unknown(name)),
  }),
  taskBasis,
);
