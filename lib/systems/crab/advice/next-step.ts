import { sumOf } from "../../../core/rows.ts";
import { shellWord } from "../../../util/shell.ts";
import {
  failedPublications,
  hasJobsToResubmit,
  isMostlyFailing,
  isStale,
  isStalled,
  needsNewTask,
  resubmitBy,
} from "../model/condition.ts";
import { jobsIn } from "../model/facts.ts";
import { failureText } from "../model/headline.ts";
import { type FailureCategory, isKilled } from "../model/report.ts";
import type { TaskRow } from "../model/task.ts";
import type { BadSite } from "./bad-sites.ts";
import { type Explanation, explainFailures } from "./causes.ts";
import { aboutCode, type ExitCodeCount, rankExitCodes } from "./exit-codes.ts";

export const NEXT_ACTIONS = ["resubmit", "new-task", "recovery-task", "kill", "publish", "inspect", "query"] as const;

export const STEP_CAUSES = [
  "site",
  "memory",
  "runtime",
  "transient",
  "code",
  "storage",
  "publication",
  "kill-failed",
  "not-started",
  "too-late",
  "stalled",
  "no-report",
] as const;
export type StepCause = (typeof STEP_CAUSES)[number];

export interface NextStep {
  action: (typeof NEXT_ACTIONS)[number];
  cause: StepCause;
  /** Sentences that say how the cause was told. */
  evidence: string[];
  advice: string;
  /** Quoted for a POSIX shell. */
  command: string;
  /** Running the command is not enough, or should be thought over first. */
  needsPerson: boolean;
}

/** Resubmitting is pointless once this share of the failed jobs would only fail again. */
const INCURABLE_SHARE = 0.9;

const FAILURE_ADVICE: Record<FailureCategory, string> = {
  CannotLocateFile: "The data catalogue may have been down. Check that the dataset is on disk",
  StageoutDenied: "Get write access at the destination, and test it with crab checkwrite",
  TooManyJobs: "Put more work in each job, or split the input between tasks",
  RequestTooLarge: "Request less",
  ProxyProblem: "Renew your credential with crab createmyproxy",
  SchedulerUnreachable: "The fault was the service's. Wait a little",
  TapeRecallTimeout: "The input did not come from tape in time. Check that the dataset is on disk",
  Unknown: "Mend what the reason names",
};

/** A report that was saved without its first line names no directory, but CRAB can make one from the task's name. */
function crab(task: TaskRow, command: string, ...options: string[]): string {
  const directory = task.projectDirectory ?? task.requestName ?? task.taskName;
  const line = ["crab", command, "-d", shellWord(directory), ...options].join(" ");
  return task.projectDirectory === null ? `crab remake --task=${shellWord(task.taskName)}; ${line}` : line;
}

function step(action: NextStep["action"], cause: StepCause, advice: string, command: string): NextStep {
  const needsPerson = !["resubmit", "kill", "publish"].includes(action);
  return { action, cause, evidence: [], advice, command, needsPerson };
}

function resubmission(task: TaskRow, explanations: readonly Explanation[]): NextStep {
  const curable = explanations.filter((entry) => entry.curable);
  const sites = [...new Set(curable.flatMap((entry) => entry.sites))].sort();
  // The option replaces the blacklist that the task was submitted with.
  const blacklist = [...new Set([...(task.request?.siteBlacklist ?? []), ...sites])].join(",");
  const options = [
    ...curable.flatMap(({ option }) => option ?? []).sort(),
    ...(sites.length > 0 ? [shellWord(`--siteblacklist=${blacklist}`)] : []),
  ];
  const leavesNoSite = sites.length > 0 && task.sites.every(({ site }) => sites.includes(site));
  const advice = [
    `Resubmit the failed jobs${sites.length > 0 ? ` away from ${sites.join(" and ")}` : ""}.`,
    leavesNoSite && "Warning: that leaves no site that has run the task. Check first that its data is at another.",
    curable.length < explanations.length &&
      "Expect those with a fault of their own to fail again: they need a new task.",
  ];
  const cause = curable.find((entry) => entry.cause !== "transient")?.cause ?? "transient";
  const command = crab(task, "resubmit", ...options);
  return { ...step("resubmit", cause, advice.filter(Boolean).join(" "), command), needsPerson: leavesNoSite };
}

function afterFailedJobs(task: TaskRow, explanations: readonly Explanation[]): NextStep {
  const showErrors = crab(task, "status", "--verboseErrors");
  if (explanations.some(({ cause }) => cause === "storage")) {
    const site = task.request?.storageSite;
    const advice =
      "Make room or get write access at the destination first: until then every job fails the same way. Then resubmit.";
    return step("inspect", "storage", advice, site ? `crab checkwrite --site=${shellWord(site)}` : showErrors);
  }
  const incurable = explanations.filter((entry) => !entry.curable);
  const jobsOf = (entries: readonly Explanation[]) => sumOf(entries, ({ jobs }) => jobs);
  const share = jobsIn(task, "finished") === 0 ? 0.5 : INCURABLE_SHARE;
  if (incurable[0] && jobsOf(incurable) >= share * jobsOf(explanations)) {
    const kill = isMostlyFailing(task) ? "kill this task, " : "";
    const advice = `These jobs would fail again as they are. Find the fault, ${kill}and put the fix in a new task.`;
    return step("inspect", incurable[0].cause, advice, showErrors);
  }
  const again = resubmission(task, explanations);
  if (again.cause !== "transient" || !isMostlyFailing(task)) return again;
  const advice = "Find the cause before more jobs fail. If it is in the task, kill it and submit a new one.";
  return step("inspect", "transient", advice, showErrors);
}

function newTask(task: TaskRow): NextStep {
  const first = isKilled(task)
    ? "Check the destination site and your quota there"
    : task.bootstrapFailed
      ? "The fault was the scheduler's. Tell CRAB support"
      : FAILURE_ADVICE[task.failureCategory ?? "Unknown"];
  const advice = `${first}, then submit a new task under a new request name. This one cannot be resubmitted.`;
  return { ...step("new-task", "not-started", advice, "crab submit"), evidence: [failureText(task) ?? []].flat() };
}

export function queryAgain(task: TaskRow): NextStep {
  const status = crab(task, "status");
  const query = (advice: string, command: string) => step("query", "no-report", advice, command);
  if (task.stale?.cause === "setup") return query("Run cmsenv before crab, in the polling job too.", status);
  return task.stale?.cause === "proxy"
    ? query("Renew the proxy.", `voms-proxy-init --voms cms --valid 192:00; ${status}`)
    : query(`Ask for the status${task.queried ? " again" : ""}.`, status);
}

function stepFor(task: TaskRow, now: number, explanations: readonly Explanation[]): NextStep | null {
  if (task.dismissed) return null;
  if (needsNewTask(task)) return newTask(task);
  if (task.failed && task.statusOnServer === "KILLFAILED") {
    return step("kill", "kill-failed", "The task was not killed. Try again.", crab(task, "kill"));
  }
  const inTime = now < (resubmitBy(task) ?? Number.POSITIVE_INFINITY);
  if (hasJobsToResubmit(task)) {
    const advice = "CRAB takes no more resubmissions. List the unprocessed input, and submit a recovery task for it.";
    const next = inTime
      ? afterFailedJobs(task, explanations)
      : step("recovery-task", "too-late", advice, crab(task, "report"));
    return { ...next, evidence: explanations.flatMap(({ evidence }) => evidence) };
  }
  if (isStale(task) || !task.queried) return queryAgain(task);
  if (isStalled(task)) {
    const advice = "See where the jobs wait. If none has started, tell CRAB support.";
    return step("inspect", "stalled", advice, crab(task, "status", "--long"));
  }
  if (failedPublications(task) === 0 || !inTime) return null;
  return step("publish", "publication", "Publish the failed files again.", crab(task, "resubmit", "--publication"));
}

/** What to do next, or null, and advice for each exit code that agrees with it. */
export function advise(
  task: TaskRow,
  now: number,
  badSites: readonly BadSite[],
): { nextStep: NextStep | null; exitCodes: ExitCodeCount[] } {
  const explanations = explainFailures(task, badSites);
  const nextStep = stepFor(task, now, explanations);
  const exitCodes = rankExitCodes(Object.entries(task.errorCounts)).map((entry) => {
    const { sites = [], curable } =
      explanations.find(({ codes }) => codes.some(({ code }) => code === entry.code)) ?? {};
    if (sites.length > 0) return { ...entry, advice: `They point to ${sites.join(" and ")}, and not to your code.` };
    return curable && nextStep?.action === "resubmit" ? entry : { ...entry, advice: aboutCode(entry.code).advice };
  });
  return { nextStep, exitCodes };
}
