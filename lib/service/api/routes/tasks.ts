import * as z from "zod";
import { findTask, listTaskJobs } from "../../../systems/crab/questions/task.ts";
import { listTasks } from "../../../systems/crab/questions/tasks.ts";
import { next, paging, text } from "../parameters.ts";
import { HttpError } from "../problem.ts";
import { route } from "../route.ts";
import { counts, exitCode, progress, status, task, taskJob } from "./task-schemas.ts";

const params = { name: text.describe("The task's name, or its request name or task id if only one task has it") };

function known<Answer>(name: string, answer: Answer | null): Answer {
  if (answer === null) throw new HttpError(404, `No file holds a report of the task ${name}`);
  return answer;
}

export const taskRoutes = [
  route({
    path: "/v1/tasks",
    summary: "CRAB tasks, those that need attention first. The sums cover every page",
    query: {
      status: status.optional(),
      owner: text.optional(),
      attention: z
        .enum(["true", "false"])
        .transform((value) => value === "true")
        .optional()
        .describe("Only tasks that need attention, or only those that do not"),
      ...paging,
    },
    response: z.object({
      tasks: z.array(task),
      total: z.int(),
      needAttention: z.int(),
      counts: z.partialRecord(status, z.int()),
      exitCodes: z.array(exitCode.extend({ tasks: z.int() })),
      next,
    }),
    handle: async ({ dataset, hosts, services, query }) => listTasks(dataset, await hosts(), services.now(), query),
  }),
  route({
    path: "/v1/tasks/{name}",
    summary: "One task with its progress over time, and advice for each exit code",
    params,
    response: task.extend({
      exitCodes: z.array(exitCode),
      history: z.array(progress).describe("Oldest first"),
      jobDetails: z.object({ at: z.int(), counts }).nullable().describe("Of the newest report made with --json"),
    }),
    handle: async ({ dataset, hosts, services, params: { name } }) =>
      known(name, await findTask(dataset, await hosts(), services.now(), name)),
  }),
  route({
    path: "/v1/tasks/{name}/jobs",
    summary: "A task's jobs, from its newest report made with --json",
    params,
    query: { state: text.optional().describe("Such as failed or running"), ...paging },
    response: z.object({ jobs: z.array(taskJob), at: z.int().nullable().describe("The time of that report"), next }),
    handle: async ({ dataset, hosts, query, params: { name } }) =>
      known(name, await listTaskJobs(dataset, await hosts(), name, query)),
  }),
];
