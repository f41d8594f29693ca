import { compareText } from "../../core/entity.ts";
import type { Reading, System } from "../../core/system.ts";
import { FAILED_QUERIES, TASKS } from "./entities.ts";
import { examineTasks } from "./findings.ts";
import { tasksAsWork } from "./finish.ts";
import { nameParts } from "./model/task-name.ts";
import { logFormat, statusFormat } from "./parse/formats.ts";
import { taskCounts } from "./questions/catalogue.ts";
import { crabStatus } from "./status-command.ts";

/** Each task's last report just as it reads, in the order that the tasks first appear. */
async function describe(reading: Reading) {
  const tasks = [...reading.items(TASKS)].sort(
    (a, b) => compareText(a.firstSeen.path, b.firstSeen.path) || a.firstSeen.offset - b.firstSeen.offset,
  );
  return {
    tasks: tasks.flatMap(({ row: { taskName }, lastReport, jobDetails }) =>
      lastReport === null
        ? []
        : {
            taskName,
            ...nameParts(taskName),
            ...lastReport.report,
            reportedAt: lastReport.at,
            path: lastReport.path,
            jobDetails,
          },
    ),
  };
}

export const crab: System = {
  name: "crab",
  formats: [logFormat, statusFormat],
  entities: [TASKS, FAILED_QUERIES],
  statusCommands: [crabStatus],
  work: { noun: "task", list: tasksAsWork },
  digest: async (scope) => (await import("./digest.ts")).digestOfTasks(scope),
  examine: examineTasks,
  mergedCounts: taskCounts,
  describe,
};
