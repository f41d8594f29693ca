import { type ExitCodeCount, rankExitCodes } from "../../lib/systems/crab/advice/exit-codes.ts";
import { jobsIn } from "../../lib/systems/crab/model/facts.ts";
import { stateWords } from "../../lib/systems/crab/model/headline.ts";
import type { ListedTask, TaskList } from "../../lib/systems/crab/questions/tasks.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { timeCell } from "../output/cells.ts";
import { csvText } from "../output/csv.ts";
import { type Column, tableText } from "../output/table.ts";
import { plural } from "../output/text.ts";
import type { View } from "../output/views.ts";

const FIELDS = [
  "host",
  "taskName",
  "owner",
  "status",
  "failed",
  "attention",
  "statusOnServer",
  "statusOnScheduler",
  "jobsTotal",
  "jobsFinished",
  "jobsFailed",
  "progress",
  "errorCounts",
  "submitted",
  "reportedAt",
  "ageDays",
  "daysLeftToResubmit",
  "failureCategory",
  "failureReason",
  "staleCause",
  "projectDirectory",
  "command",
] as const;

export function tasksCsv(tasks: readonly ListedTask[]): Iterable<string> {
  const rows = tasks.map((task) => ({
    ...task,
    jobsFinished: task.jobsTotal === null ? null : jobsIn(task, "finished"),
    jobsFailed: task.jobsTotal === null ? null : jobsIn(task, "failed"),
    staleCause: task.stale?.cause,
    command: task.nextStep?.command,
  }));
  return csvText(FIELDS, rows);
}

/** Rounded down, so that 100% means every job. */
function progressCell(task: ListedTask): string | null {
  const { finished, jobsTotal } = task.lastKnown ?? { finished: jobsIn(task, "finished"), jobsTotal: task.jobsTotal };
  return jobsTotal ? `${finished}/${jobsTotal} ${String(Math.floor((100 * finished) / jobsTotal)).padStart(3)}%` : null;
}

function noteCell(task: ListedTask): string | null {
  const [commonest] = rankExitCodes(Object.entries(task.errorCounts));
  const notes = [
    ...task.attention.filter((reason) => reason !== "failed" && reason !== "stale"),
    task.failureCategory === "Unknown" ? null : task.failureCategory,
    commonest && task.attention.length > 0 ? `exit ${commonest.code}` : null,
    task.stale && `stale: ${task.stale.message}`,
  ];
  return notes.filter(Boolean).join(", ") || null;
}

const EXIT_CODE_COLUMNS: Column<ExitCodeCount & { tasks?: number }>[] = [
  { title: "EXIT CODE", cell: (entry) => entry.code },
  { title: "JOBS", cell: (entry) => entry.jobs },
  { title: "TASKS", cell: (entry) => entry.tasks, optional: true },
  { title: "MEANING", cell: (entry) => entry.meaning },
];

export function tasksView(zone: Zone, isFiltered = false): View<Omit<TaskList, "next">> {
  return {
    *table({ tasks, total, needAttention, exitCodes }) {
      if (total === 0) return yield isFiltered ? "No CRAB task matches.\n" : "No CRAB tasks.\n";
      const manyHosts = tasks.some((task) => task.host !== tasks[0]?.host);
      const columns: Column<ListedTask>[] = [
        { title: "", cell: (task) => (task.attention.length > 0 ? "!" : "") },
        { title: "HOST", cell: (task) => (manyHosts ? task.host : null), optional: true },
        { title: "TASK", cell: (task) => task.taskName },
        { title: "STATE", cell: stateWords },
        { title: "FINISHED", cell: progressCell, right: true },
        { title: "FAILED", cell: (task) => task.lastKnown?.failed || jobsIn(task, "failed") || null },
        { title: "AGE", cell: (task) => (task.ageDays === null ? null : `${task.ageDays}d`), right: true },
        { title: "DAYS LEFT", cell: (task) => (task.status === "CrabFinished" ? null : task.daysLeftToResubmit) },
        { title: "REPORTED", cell: (task) => timeCell(task.reportedAt, zone)?.slice(0, -3) },
        { title: "NOTE", cell: noteCell, optional: true },
      ];
      yield* tableText(columns, tasks);
      if (exitCodes.length > 0) yield* ["\n", ...tableText(EXIT_CODE_COLUMNS, exitCodes)];
      const hint = needAttention > 0 ? " `jobtrail task NAME` says what to do." : "";
      yield `\n${plural(total, "task")}, ${needAttention} in need of attention.${hint}\n`;
    },
    csv: ({ tasks }) => tasksCsv(tasks),
  };
}
