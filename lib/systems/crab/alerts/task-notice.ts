import type { Notice } from "../../../core/alert.ts";
import type { Dataset } from "../../../core/dataset.ts";
import { utcTime } from "../../../util/wording.ts";
import { type ExitCodeCount, rankExitCodes } from "../advice/exit-codes.ts";
import { advise } from "../advice/next-step.ts";
import { resubmitBy } from "../model/condition.ts";
import { failedJobsText, failureText, stateWords } from "../model/headline.ts";
import type { TaskRow } from "../model/task.ts";
import { badSitesFor } from "../questions/catalogue.ts";

const EXIT_CODES_SHOWN = 3;
/** How long the rest of a report is waited for: an upload can catch `crab status` while it prints. */
export const CUT_OFF_SECONDS = 600;

function codeLines(ranked: readonly ExitCodeCount[]): string[] {
  const others = ranked.slice(EXIT_CODES_SHOWN).map(({ code }) => code);
  return [
    ...ranked
      .slice(0, EXIT_CODES_SHOWN)
      .map(({ code, jobs, meaning, advice }) => `Exit code ${code}, ${jobs} of them: ${meaning}. ${advice}`),
    ...(others.length > 0 ? [`Other exit codes: ${others.slice(0, 10).join(", ")}.`] : []),
  ];
}

function causeOf(task: TaskRow): string {
  const [commonest] = rankExitCodes(Object.entries(task.errorCounts));
  if (commonest) return `mostly exit code ${commonest.code} (${commonest.meaning})`;
  const category = task.failureCategory ?? "Unknown";
  return category === "Unknown" ? stateWords(task) : `${stateWords(task)} (${category})`;
}

/** The parts that every notice of a task has. */
export function aboutTask(task: TaskRow): Pick<Notice, "subject" | "owner" | "links"> {
  const links = Object.entries({ "Task page": task.helpUrl, Dashboard: task.dashboardUrl });
  return {
    subject: task.taskName,
    owner: task.owner ?? task.account,
    links: links.flatMap(([label, url]) => (url === null ? [] : { label, url })),
  };
}

/** What is wrong with a task, and what to do about it. */
export async function problemNotice(
  task: TaskRow,
  { dataset, host, now }: { dataset: Dataset; host: string; now: number },
  title: string,
): Promise<Notice> {
  const { nextStep: step, exitCodes } = advise(task, now, await badSitesFor(task, dataset, [host], now));
  const deadline = resubmitBy(task);
  const inTime = deadline !== null && step?.action === "resubmit";
  const [commonest] = exitCodes;
  const example = task.errorMessages.find(({ code }) => code === commonest?.code);
  const words = stateWords(task);
  const jobs = failedJobsText(task);
  return {
    ...aboutTask(task),
    title,
    cause: causeOf(task),
    summary: jobs === null ? words : words === "failed" || words === "running" ? jobs : `${words}, ${jobs}`,
    quotes: [failureText(task), example?.message].flatMap((text) => text || []),
    details: [
      ...codeLines(exitCodes),
      ...(step?.cause === "site" ? step.evidence : []),
      ...(inTime ? [`CRAB takes resubmissions until ${utcTime(deadline)}.`] : []),
      ...(step ? [step.advice] : []),
    ],
    command: step?.command ?? null,
  };
}
