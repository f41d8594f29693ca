import type { Scope } from "../../core/dataset.ts";
import type { Examined } from "../../core/finding.ts";
import { type EvidenceValue, type Finding, type FindingKind, finding } from "../../core/finding.ts";
import { SAMPLES_KEPT } from "../../core/totals.ts";
import { spanOf } from "../../core/window.ts";
import { inParallel } from "../../util/concurrency.ts";
import { count, duration } from "../../util/wording.ts";
import { advise } from "./advice/next-step.ts";
import { jobsIn } from "./model/facts.ts";
import type { TaskRow } from "./model/task.ts";
import { catalogueOf } from "./questions/catalogue.ts";

/** CRAB lets a task be resubmitted for about this long, so an older report is history. */
const TASK_DAYS = 30;
const LEAST_WASTE = { percent: 20, seconds: 3600 };
const LOW_CPU_PERCENT = 50;

type Advice = ReturnType<typeof advise>;

interface TaskFinding {
  kind: FindingKind;
  secondsLost: number;
  summary: string;
  evidence: Record<string, EvidenceValue>;
  advice: string;
}

const finishedJobs = (task: TaskRow) => jobsIn(task, "finished");
const finishedSeconds = (task: TaskRow) => finishedJobs(task) * (task.runSummary?.runtimeSeconds?.ave ?? 0);

/** The request that a warning quotes, in MB or in minutes. */
function quotedRequest({ warnings }: TaskRow, unit: "MB" | "min"): number | null {
  const figure = new RegExp(`requested value \\((\\d{1,6}) ${unit}`).exec(warnings.join("\n"))?.[1];
  return figure === undefined ? null : Number(figure);
}

/** CRAB's waste is the time of failed attempts, whether or not their jobs went on to succeed. */
function failures(task: TaskRow, { nextStep, exitCodes: codes }: Advice): TaskFinding | null {
  const wasteSeconds = task.runSummary?.wasteSeconds ?? null;
  const wastePercent = task.runSummary?.wastePercent ?? null;
  const waste = wasteSeconds ? ` Failed attempts took ${duration(wasteSeconds)}.` : "";
  const [top] = codes;
  if (top) {
    const failedJobs = Math.max(task.jobCounts.failed ?? 0, top.jobs);
    return {
      kind: "task-failures",
      secondsLost: wasteSeconds ?? 0,
      summary: `${count(failedJobs, "job")} failed, ${top.jobs} with exit code ${top.code} (${top.meaning}).${waste}`,
      evidence: {
        jobs: task.jobsTotal,
        failedJobs,
        exitCode: top.code,
        exitCodes: codes.map(({ code }) => code),
        wastePercent,
        command: nextStep?.command ?? null,
      },
      advice: top.advice,
    };
  }
  if ((wasteSeconds ?? 0) < LEAST_WASTE.seconds || (wastePercent ?? 0) < LEAST_WASTE.percent) return null;
  return {
    kind: "task-waste",
    secondsLost: wasteSeconds ?? 0,
    summary: `No job has failed for good, but retries wasted ${wastePercent}% of the task's time.${waste}`,
    evidence: { jobs: task.jobsTotal, wastePercent },
    advice: "See with crab status --long which jobs were retried and where, and blacklist a site that stands out.",
  };
}

function spareMemory(task: TaskRow): TaskFinding | null {
  const [requestedMb, peakUsedMb] = [quotedRequest(task, "MB"), task.runSummary?.memoryMb?.max];
  if (!task.warningCategories.includes("LowMemoryUse") || !requestedMb || !peakUsedMb) return null;
  const suggestedMb = Math.ceil((peakUsedMb * 1.2) / 100) * 100;
  if (suggestedMb >= requestedMb) return null;
  return {
    kind: "memory-over-request",
    secondsLost: finishedSeconds(task) * (1 - suggestedMb / requestedMb),
    summary: `The task asked for ${requestedMb} MB, and its largest job used ${peakUsedMb} MB.`,
    evidence: { jobs: finishedJobs(task), requestedMb, peakUsedMb, suggestedMb },
    advice: `In the next such task set JobType.maxMemoryMB = ${suggestedMb}, so that its jobs fit more slots.`,
  };
}

function spareTime(task: TaskRow): TaskFinding | null {
  const [minutes, longestSeconds] = [quotedRequest(task, "min"), task.runSummary?.runtimeSeconds?.max];
  if (!task.warningCategories.includes("ShortRuntime") || !minutes || !longestSeconds) return null;
  const suggested = Math.ceil((longestSeconds * 1.5) / 3600) * 60;
  if (suggested >= minutes) return null;
  return {
    kind: "walltime-over-request",
    secondsLost: 0,
    summary: `The task asked for ${duration(minutes * 60)}, and its longest job ran for ${duration(longestSeconds)}.`,
    evidence: {
      jobs: finishedJobs(task),
      requestedSeconds: minutes * 60,
      longestSeconds,
      suggestedSeconds: suggested * 60,
    },
    advice: `In the next such task set JobType.maxJobRuntimeMin = ${suggested}, so that its jobs fit more slots.`,
  };
}

function idleCpus(task: TaskRow): TaskFinding | null {
  const busyPercent = task.runSummary?.cpuPercent?.ave ?? null;
  if (busyPercent === null || busyPercent >= LOW_CPU_PERCENT || finishedJobs(task) === 0) return null;
  return {
    kind: "low-cpu-efficiency",
    secondsLost: finishedSeconds(task) * (1 - busyPercent / 100),
    summary: `The task's jobs kept their cores busy ${busyPercent}% of the time.`,
    evidence: { jobs: finishedJobs(task), efficiency: busyPercent / 100 },
    advice: "The jobs mostly wait. Run them where their input is, give each more work, or lower JobType.numCores.",
  };
}

function findingsOf(host: string, task: TaskRow, advice: Advice): Finding[] {
  const examples = [...new Set(task.errorMessages.map(({ exampleJob }) => exampleJob))].slice(0, SAMPLES_KEPT);
  return [failures(task, advice), spareMemory(task), spareTime(task), idleCpus(task)].flatMap((verdict) => {
    if (!verdict) return [];
    return finding({
      ...verdict,
      subject: task.taskName,
      host,
      system: "crab",
      identity: [host, task.taskName],
      evidence: { task: task.taskName, ...verdict.evidence },
      sampleJobs: verdict.kind === "task-failures" ? examples : [],
    });
  });
}

/** The findings in the newest report of each CRAB task. */
export async function examineTasks(scope: Scope): Promise<Examined | null> {
  const { dataset, hosts, now } = scope;
  const { entries, badSites, load } = await catalogueOf(dataset, hosts, now);
  const tasks = entries.filter(({ state }) => state !== "dismissed");
  const span = spanOf(
    scope,
    tasks.map(({ reportedAt }) => reportedAt),
    now,
    TASK_DAYS,
  );
  if (!span) return null;
  const recent = tasks.filter(({ reportedAt }) => reportedAt >= span.from && reportedAt < span.to);
  const findings = await inParallel(recent, async (entry) => {
    const found = await load(entry);
    return found ? findingsOf(found.host, found.item.row, advise(found.item.row, now, badSites)) : [];
  });
  return { system: "crab", ...span, findings: findings.flat() };
}
