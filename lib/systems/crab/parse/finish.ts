import { isBeingResubmitted, isKilled, type Report, type TaskStatus, type WarningCategory } from "../model/report.ts";
import type { Draft, JobBlock } from "./draft.ts";
import { failureCategory, warningCategory } from "./messages.ts";
import { addCount } from "./sections.ts";

const SERVER_FAILURES = ["SUBMITFAILED", "SUBMITREFUSED", "RESUBMITFAILED", "KILLFAILED", "FAILED"];
const SERVER_WAITS = ["WAITING", "NEW", "HOLDING", "QUEUED", "UPLOADED"];

/** The order matters: the old FAILED stays on show during a resubmission, and a killed task shows FAILED too. */
function overall(draft: Draft, server: string, warnings: readonly WarningCategory[]): [TaskStatus, failed: boolean] {
  const scheduler = draft.statusOnScheduler;
  if (isBeingResubmitted(draft)) return ["Submitted", false];
  if (SERVER_FAILURES.includes(server)) return ["WaitingForRecovery", true];
  if (scheduler === "COMPLETED") return ["CrabFinished", false];
  if (isKilled(draft)) return ["WaitingForRecovery", warnings.includes("KilledByCrab")];
  if (scheduler === "FAILED" || scheduler === "ERROR") return ["WaitingForRecovery", true];
  if (scheduler === null && draft.noData !== null) return ["Unknown", false];
  if (scheduler === "WAITING_FOR_BOOTSTRAP") return ["Submitted", false];
  if (draft.bootstrapped) return ["Bootstrapped", false];
  if (server === "TAPERECALL") return ["TapeRecall", false];
  if (SERVER_WAITS.includes(server)) return ["Submitted", false];
  return [server === "SUBMITTED" ? "InProgress" : "Unknown", false];
}

function jobTotals(allBlocks: readonly JobBlock[]): Pick<Report, "jobCounts" | "jobsTotal"> {
  const blocks = allBlocks.filter((block) => block.total !== null);
  const redone = blocks.some((block) => block.tail);
  const counts: [string, number][] = [];
  let total = 0;
  for (const block of blocks) {
    total += block.total ?? 0;
    for (const [state, count] of block.counts) {
      // Tail jobs stand in for the main jobs that they redo.
      if (redone && state === "rescheduled") total -= count;
      else addCount(counts, state, count);
    }
  }
  return { jobsTotal: blocks.length > 0 ? total : null, jobCounts: Object.fromEntries(counts) };
}

function lacksJobRows({ statusOnScheduler, bootstrapFailed, jobBlocks }: Draft): boolean {
  if (statusOnScheduler === null || statusOnScheduler === "WAITING_FOR_BOOTSTRAP" || bootstrapFailed) return false;
  const last = jobBlocks.at(-1);
  return !last || last.total === null || last.counts.reduce((sum, [, count]) => sum + count, 0) < last.total;
}

/** How the text of a report came to an end. */
export type Ending = "closed" | "end-of-file" | "mid-line";

/** Null without a server status: `crab submit` names the task too. */
export function finishReport(draft: Draft, ending: Ending): Report | null {
  const { statusOnServer, warnings } = draft;
  if (statusOnServer === null) return null;
  const warningCategories = warnings.map(warningCategory);
  const [status, failed] = overall(draft, statusOnServer, warningCategories);
  const reason = draft.failure ?? (statusOnServer === "SUBMITREFUSED" ? warnings.at(-1) : null);
  return {
    status,
    failed,
    statusOnServer,
    pendingCommand: draft.pendingCommand,
    statusOnScheduler: draft.statusOnScheduler,
    ...jobTotals(draft.jobBlocks),
    errorCounts: Object.fromEntries(draft.errorCounts),
    errorMessages: draft.errorMessages,
    warnings: warnings.map((warning) => warning.text),
    warningCategories,
    failureReason: reason?.text ?? null,
    failureCategory: reason ? failureCategory(reason) : null,
    bootstrapSeconds: draft.bootstrapSeconds,
    bootstrapFailed: draft.bootstrapFailed,
    holdReason: draft.holdReason,
    resubmitSent: draft.resubmitSent,
    runSummary: draft.runSummary,
    publication: draft.publication,
    account: draft.account,
    projectDirectory: draft.projectDirectory,
    scheduler: draft.scheduler,
    taskWorker: draft.taskWorker,
    helpUrl: draft.helpUrl,
    dashboardUrl: draft.dashboardUrl,
    cutOff: ending !== "closed" && (lacksJobRows(draft) || (ending === "mid-line" && draft.inErrors)),
  };
}
