import type { Whole } from "../../lib/client/client.ts";
import { finishInWords } from "../../lib/core/finish/outlook.ts";
import { siteEvidence } from "../../lib/systems/crab/advice/bad-sites.ts";
import { type ExitCodeCount, rankExitCodes } from "../../lib/systems/crab/advice/exit-codes.ts";
import { publishedFiles } from "../../lib/systems/crab/model/condition.ts";
import { jobsIn } from "../../lib/systems/crab/model/facts.ts";
import { isReservedStatus } from "../../lib/systems/crab/model/report.ts";
import { tasksQuestion } from "../../lib/systems/crab/questions/index.ts";
import type { ProductionSummary } from "../../lib/systems/crab/questions/summary.ts";
import type { ListedTask, TaskList } from "../../lib/systems/crab/questions/tasks.ts";
import { csvText } from "../../lib/util/csv.ts";
import { plural } from "../../lib/util/printable.ts";
import { figure } from "../../lib/util/wording.ts";
import type { Zone } from "../../lib/util/zone.ts";
import type { LogOptions } from "../options.ts";
import { percentCell, timeCell } from "../output/cells.ts";
import { warn } from "../output/messages.ts";
import { type Column, tableText } from "../output/table.ts";
import type { View } from "../output/views.ts";
import { printAnswer } from "../output/views.ts";
import { type Query, queryCommand } from "../query.ts";
import { readLogs } from "../read.ts";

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
  "state",
  "dataset",
  "cause",
  "filesPublished",
  "filesTotal",
] as const;

export function tasksCsv(tasks: readonly ListedTask[]): Iterable<string> {
  const rows = tasks.map((task) => ({
    ...task,
    jobsFinished: task.jobsTotal === null ? null : jobsIn(task, "finished"),
    jobsFailed: task.jobsTotal === null ? null : jobsIn(task, "failed"),
    staleCause: task.stale?.cause,
    command: task.nextStep?.command,
    cause: task.nextStep?.cause,
    filesPublished: task.publication?.filesTotal ? publishedFiles(task) : null,
    filesTotal: task.publication?.filesTotal,
  }));
  return csvText(FIELDS, rows);
}

/** Rounded down, so that 100% means every job. */
function progressCell(task: ListedTask): string | null {
  const { finished, jobsTotal } = task.lastKnown ?? { finished: jobsIn(task, "finished"), jobsTotal: task.jobsTotal };
  return jobsTotal ? `${finished}/${jobsTotal} ${String(Math.floor((100 * finished) / jobsTotal)).padStart(3)}%` : null;
}

function publicationCell(task: ListedTask): string | null {
  const { filesTotal, state } = task.publication ?? {};
  return filesTotal ? `${publishedFiles(task)}/${filesTotal}` : state === "waiting" ? "not yet" : null;
}

function noteCell(task: ListedTask): string | null {
  const [commonest] = rankExitCodes(Object.entries(task.errorCounts));
  const notes = [
    ...task.attention.filter((reason) => reason !== "failed" && reason !== "stale"),
    task.failureCategory === "Unknown" ? null : task.failureCategory,
    commonest && task.attention.length > 0 ? `exit ${commonest.code}` : null,
    task.nextStep?.cause === "site" ? "a site's fault" : null,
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

function summaryText(summary: ProductionSummary, since: string | null): string {
  const { jobsFinished, jobsTotal, progress, finishedSince, tasksBlocked, tasksWithoutJobs } = summary;
  const parts = [
    progress !== null &&
      `${figure(jobsFinished)} of ${figure(jobsTotal)} jobs finished, ${percentCell(progress)} of the jobs`,
    finishedSince !== undefined && progress !== null && `${figure(finishedSince)} since ${since}`,
    tasksWithoutJobs > 0 && `${plural(tasksWithoutJobs, "task")} with no jobs to count`,
    tasksBlocked > 0 && `${plural(tasksBlocked, "task")} will not finish without you`,
  ].filter(Boolean);
  return parts.length > 0 ? `${parts.join("; ")}.\n\n` : "";
}

const GROUP_COLUMNS: Column<ProductionSummary & { name: string }>[] = [
  { title: "NAME", cell: (group) => group.name },
  { title: "TASKS", cell: (group) => group.tasks },
  { title: "BLOCKED", cell: (group) => group.tasksBlocked },
  { title: "JOBS", cell: (group) => group.jobsTotal },
  { title: "FINISHED", cell: (group) => group.jobsFinished },
  { title: "OF JOBS", cell: (group) => percentCell(group.progress), right: true },
  { title: "SINCE", cell: (group) => group.finishedSince, optional: true },
  { title: "FAILED", cell: (group) => group.jobsFailed },
];

const GROUP_FIELDS = [
  "name",
  "tasks",
  "jobsTotal",
  "jobsFinished",
  "progress",
  "jobsFailed",
  "tasksBlocked",
  "finishedSince",
] as const;

function tasksView(zone: Zone, isFiltered: boolean, since: number): View<Omit<TaskList, "next">> {
  return {
    *table({ summary, groups, tasks, total, needAttention, exitCodes, badSites }) {
      if (total === 0) return yield isFiltered ? "No CRAB task matches.\n" : "No CRAB tasks.\n";
      const manyHosts = tasks.some((task) => task.host !== tasks[0]?.host);
      const columns: Column<ListedTask>[] = [
        { title: "", cell: (task) => (task.attention.length > 0 ? "!" : "") },
        { title: "HOST", cell: (task) => (manyHosts ? task.host : null), optional: true },
        { title: "TASK", cell: (task) => task.taskName },
        { title: "STATE", cell: (task) => task.state },
        { title: "FINISHED", cell: progressCell, right: true },
        { title: "FAILED", cell: (task) => task.lastKnown?.failed || jobsIn(task, "failed") || null },
        { title: "AGE", cell: (task) => (task.ageDays === null ? null : `${task.ageDays}d`), right: true },
        { title: "DAYS LEFT", cell: (task) => (task.status === "CrabFinished" ? null : task.daysLeftToResubmit) },
        { title: "REPORTED", cell: (task) => timeCell(task.reportedAt, zone)?.slice(0, -3) },
        { title: "PUBLISHED", cell: publicationCell, right: true, optional: true },
        {
          title: "TIME LEFT",
          cell: (task) => (task.status === "InProgress" ? finishInWords(task) : null),
          optional: true,
        },
        { title: "NOTE", cell: noteCell, optional: true },
      ];
      yield summaryText(summary, timeCell(since, zone)?.slice(0, -3) ?? null);
      yield* groups ? tableText(GROUP_COLUMNS, groups) : tableText(columns, tasks);
      if (exitCodes.length > 0) yield* ["\n", ...tableText(EXIT_CODE_COLUMNS, exitCodes)];
      if (badSites.length > 0) yield `\n${badSites.map((site) => `${siteEvidence(site)}\n`).join("")}`;
      const hint = needAttention > 0 ? " `--commands` prints what to run, and `jobtrail task NAME` says why." : "";
      yield `\n${plural(total, "task")}, ${needAttention} in need of attention.${hint}\n`;
    },
    csv: ({ groups, tasks }) => (groups ? csvText(GROUP_FIELDS, groups) : tasksCsv(tasks)),
  };
}

/** What a project folder holds besides its log: configuration dumps and sandboxes, which take long to rule out. */
const PROJECT_CLUTTER = [".requestcache", "*.py", "*.pkl", "*.tgz", "*.root"];

export function readProjects(paths: string[], options: LogOptions) {
  const exclude = [...(options.exclude ?? []), ...PROJECT_CLUTTER];
  return readLogs(paths, options.include ? options : { ...options, exclude });
}

/** What finished in the last day is left out where the reports do not go back that far, as nobody asked for it. */
async function withLastDay(query: Query, since: number): Promise<Whole<typeof tasksQuestion>> {
  const answer = await query.whole(tasksQuestion, { since });
  const caveats = answer.caveats.filter(({ kind }) => kind !== "no-earlier-report");
  if (answer.summary.finishedSince && caveats.length === answer.caveats.length) return answer;
  for (const sums of [answer.summary, ...(answer.groups ?? [])]) sums.finishedSince = undefined;
  return { ...answer, caveats };
}

export const define = queryCommand({
  description: "Say how far a CRAB production is, and list its tasks, those that need attention first.",
  asks: [tasksQuestion],
  limit: "tasks",
  examples: [
    ["tasks crab_projects", "every task, as of its last crab status"],
    ["tasks crab_projects --by dataset --since 7d", "how far each dataset is, and what a week has added"],
    ["tasks --owner alice --commands > next.sh", "what alice should run, from the service"],
  ],
  read: readProjects,
  async run(query) {
    const { format } = query.options;
    const { status, state, owner, name, attention, since, commands } = query.params(tasksQuestion);
    // The table's words "failed" and "finished" are also the names of two statuses that match nothing.
    if (status && isReservedStatus(status)) {
      warn(
        `no report gives the status ${status}: failed tasks are WaitingForRecovery, and finished ones CrabFinished. Try --state`,
      );
    }
    if (commands && format !== "json") {
      const script = ({ script = "" }: Pick<TaskList, "script">) => [script];
      return query.print(tasksQuestion, { table: script, csv: script }, { limit: 1 });
    }
    const from = since ?? Math.floor(Date.now() / 1000) - 86_400;
    const view = tasksView(query.zone, Boolean(status ?? state ?? owner ?? name ?? attention), from);
    if (since !== undefined || format !== "table") return query.print(tasksQuestion, view);
    printAnswer(format, await withLastDay(query, from), view);
  },
});
