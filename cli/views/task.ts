import { existsSync } from "node:fs";
import { basename } from "node:path";
import { Option } from "commander";
import { found, orNull } from "../../lib/core/question.ts";
import { namesOf } from "../../lib/core/schema.ts";
import { failureText } from "../../lib/systems/crab/model/headline.ts";
import type { Publication, RunSummary } from "../../lib/systems/crab/model/report.ts";
import type { Progress } from "../../lib/systems/crab/model/task.ts";
import type { TaskJob } from "../../lib/systems/crab/parse/job-details.ts";
import { TASK_JOB } from "../../lib/systems/crab/questions/answers.ts";
import { taskJobsQuestion, taskQuestion } from "../../lib/systems/crab/questions/index.ts";
import type { TaskDetail } from "../../lib/systems/crab/questions/task.ts";
import { plural, printable } from "../../lib/util/printable.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { CommandError } from "../errors.ts";
import { choiceOption } from "../options.ts";
import { durationCell, timeCell } from "../output/cells.ts";
import { warn } from "../output/messages.ts";
import { type Column, tableText } from "../output/table.ts";
import type { ListView, View } from "../output/views.ts";
import { printAnswer, printList } from "../output/views.ts";
import { queryCommand } from "../query.ts";
import { readProjects, tasksCsv } from "./tasks.ts";

const HISTORY_ROWS = 12;

function countsText(counts: Record<string, number>): string {
  return Object.entries(counts)
    .map(([state, count]) => `${count} ${state}`)
    .join(", ");
}

function publicationText({ state, fileCounts, errors }: Publication): string {
  return [countsText(fileCounts) || state, ...errors.map(({ message }) => message)].join("; ");
}

function usageText({ memoryMb, runtimeSeconds, cpuPercent, wastePercent }: RunSummary): string {
  const parts = [
    memoryMb && `up to ${memoryMb.max} MB`,
    runtimeSeconds && `up to ${durationCell(runtimeSeconds.max)}`,
    cpuPercent && `${cpuPercent.ave}% CPU on average`,
    wastePercent !== null && `${wastePercent}% of the time wasted`,
  ];
  return parts.filter(Boolean).join(", ");
}

function* factsText(task: TaskDetail, zone: Zone): Generator<string> {
  const { stale, lastKnown, daysLeftToResubmit: days } = task;
  const crabStates = `server ${task.statusOnServer}, scheduler ${task.statusOnScheduler ?? "-"}`;
  const deadline = `${timeCell(task.resubmitBy, zone)} (${days ? `${plural(days, "day")} left` : "passed"})`;
  const facts: [string, string | null | false][] = [
    ["Task", task.taskName],
    ["State", `${task.state} since ${timeCell(task.statusSince, zone)} (${task.status}; ${crabStates})`],
    ["Attention", task.attention.join(", ")],
    ["Reason", failureText(task)],
    ["Jobs", task.jobsTotal !== null && `${task.jobsTotal}: ${countsText(task.jobCounts)}`],
    ["Last known", lastKnown && `${lastKnown.status} at ${timeCell(lastKnown.at, zone)}`],
    ["Stale", stale && `at ${timeCell(stale.at, zone)}, ${stale.message}`],
    ["Input", task.request?.inputDataset ?? null],
    ["Submitted", timeCell(task.submitted, zone)],
    ["Resubmit by", days !== null && task.status !== "CrabFinished" && deadline],
    ["Reported", `${timeCell(task.reportedAt, zone)} in ${task.path} on ${task.host}`],
    ["Usage", task.runSummary && usageText(task.runSummary)],
    ["Publication", task.publication && publicationText(task.publication)],
    ...(task.publication?.datasets ?? []).map(({ name }): [string, string] => ["Dataset", name]),
    ...task.warnings.filter((text) => text !== failureText(task)).map((text): [string, string] => ["Warning", text]),
    ["Help page", task.helpUrl],
    ["Dashboard", task.dashboardUrl],
  ];
  for (const [label, value] of facts) if (value) yield `${label.padEnd(13)}${printable(value)}\n`;
}

function historyText(history: readonly Progress[], zone: Zone): Iterable<string> {
  const stride = Math.ceil(history.length / HISTORY_ROWS);
  const shown = history.filter(
    ({ status }, index) => status !== history[index - 1]?.status || (history.length - 1 - index) % stride === 0,
  );
  const columns: Column<Progress>[] = [
    { title: "AT", cell: (point) => timeCell(point.at, zone) },
    { title: "STATUS", cell: (point) => point.status },
    { title: "FINISHED", cell: (point) => point.finished },
    { title: "FAILED", cell: (point) => point.failed },
    { title: "RUNNING", cell: (point) => point.running },
    { title: "JOBS", cell: (point) => point.jobsTotal },
  ];
  return tableText(columns, shown);
}

const SITE_COLUMNS: Column<TaskDetail["sites"][number]>[] = [
  { title: "SITE", cell: ({ site }) => site },
  { title: "FINISHED", cell: ({ finished }) => finished },
  {
    title: "FAILED",
    cell: ({ errorCounts }) =>
      Object.entries(errorCounts)
        .map(([code, jobs]) => `${jobs} with ${code}`)
        .join(", ") || null,
  },
];

function taskView(zone: Zone): View<TaskDetail> {
  return {
    *table(task) {
      yield* factsText(task, zone);
      if (task.history.length > 1) yield* ["\n", ...historyText(task.history, zone)];
      for (const { code, jobs, meaning, advice } of task.exitCodes) {
        yield `\n${printable(`Exit code ${code}, ${plural(jobs, "job")}: ${meaning}`)}\n  ${printable(advice)}\n`;
        for (const { exampleJob, message } of task.errorMessages.filter((entry) => entry.code === code)) {
          yield `  ${printable(`Job ${exampleJob}: ${message}`)}\n`;
        }
      }
      if (task.sites.length > 0) yield* ["\n", ...tableText(SITE_COLUMNS, task.sites)];
      if (!task.nextStep) return;
      const { evidence, advice, command } = task.nextStep;
      const reasons = evidence.filter((text) => text !== failureText(task));
      yield `\n${[...reasons, advice, `  ${command}`].map(printable).join("\n")}\n`;
    },
    csv: (task) => tasksCsv([task]),
  };
}

const TASK_JOB_FIELDS = namesOf(TASK_JOB);

const USUAL_FIELDS = ["id", "state", "site", "retries", "wallSeconds", "memoryKb", "exitCode", "error"] as const;

function jobCell(job: Partial<TaskJob>, field: keyof TaskJob, zone: Zone): string | number | null | undefined {
  if (field === "submitted" || field === "started" || field === "ended") return timeCell(job[field] ?? null, zone);
  return field === "siteHistory" ? job.siteHistory?.join(" ") : job[field];
}

function taskJobsView(zone: Zone, only: keyof TaskJob | undefined): ListView<Partial<TaskJob>> {
  const chosen = only && [...new Set(["id", only] as const)];
  const columns = (chosen ?? USUAL_FIELDS).map((field) => ({
    title: field.replace(/[A-Z]/g, " $&").toUpperCase(),
    cell: (job: Partial<TaskJob>) => jobCell(job, field, zone),
  }));
  return { name: "jobs", columns, fields: chosen ?? TASK_JOB_FIELDS };
}

export const define = queryCommand<{
  jobs?: boolean;
  state?: string;
  exitCode?: string;
  site?: string;
  field?: keyof TaskJob;
}>({
  description: "Show one CRAB task: its progress, advice for each exit code, and the command to run next.",
  asks: [taskQuestion, taskJobsQuestion],
  argument: ["<name>", "the task's name, request name or task id"],
  options: [
    new Option("--jobs", "list its jobs, from the last crab status --json"),
    choiceOption("--field <field>", "list only this field of each job", TASK_JOB_FIELDS),
  ],
  examples: [
    ["task crab_ttbar crab_projects/crab_ttbar", "what went wrong, and what to do"],
    ["task crab_ttbar --state failed --field error", "the errors of its failed jobs, from the service"],
  ],
  read: readProjects,
  async run(query, name) {
    if (query.asksService && name.includes("/") && existsSync(name))
      throw new CommandError(`give the task's name before the path, as in: jobtrail task ${basename(name)} ${name}`);
    const { jobs: listsJobs, state, exitCode, site, field, format } = query.options;
    const unknown = `there is no task ${name}; \`jobtrail tasks\` lists the names`;
    if (!(listsJobs || state || exitCode || site || field))
      return printAnswer(
        format,
        found(await orNull(query.whole(taskQuestion, { name })), unknown),
        taskView(query.zone),
      );
    const { jobs, caveats } = found(await orNull(query.whole(taskJobsQuestion, { name })), unknown);
    if (jobs.length === 0) warn("no jobs match; single jobs are known only from `crab status --json`");
    const rows = jobs.map((job): Partial<TaskJob> => (field ? { id: job.id, [field]: job[field] } : job));
    await printList(format, [rows], taskJobsView(query.zone, field), { caveats });
  },
});
