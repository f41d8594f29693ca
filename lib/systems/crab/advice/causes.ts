import { groupBy, sumOf } from "../../../core/rows.ts";
import { jobsIn } from "../model/facts.ts";
import type { TaskRow } from "../model/task.ts";
import { type BadSite, badSitesInTask, siteEvidence } from "./bad-sites.ts";
import { aboutCode, type CodeCause, type ExitCodeCount, rankExitCodes } from "./exit-codes.ts";
import { moreMemory, moreRuntime } from "./limits.ts";

type FailureCause = Exclude<CodeCause, "crash">;

/** Why the jobs with some exit codes failed in this task. */
export interface Explanation {
  cause: FailureCause;
  codes: ExitCodeCount[];
  jobs: number;
  /** A resubmission, with `option` and without `sites`, can be expected to mend them. */
  curable: boolean;
  option: string | null;
  sites: string[];
  evidence: string[];
}

const QUOTA = /quota (?:is |has been )?(?:exceeded|full|reached)|(?:exceeded|over|out of) (?:\w+ ){0,2}quota/i;

function causeOfCode(task: TaskRow, code: string): CodeCause {
  const isStageOut = code === "90000" || /^60\d{3}$/.test(code);
  const namesQuota = task.errorMessages.some((entry) => entry.code === code && QUOTA.test(entry.message));
  return isStageOut && namesQuota ? "storage" : aboutCode(code).cause;
}

function explain(task: TaskRow, usual: CodeCause, codes: ExitCodeCount[], known: readonly BadSite[]): Explanation {
  const jobs = sumOf(codes, (entry) => entry.jobs);
  const ended = Math.max(jobs, jobsIn(task, "failed")) + jobsIn(task, "finished");
  const counted = `${jobs} of the ${ended} jobs that have ended failed with exit code ${codes.map(({ code }) => code).join(" or ")}`;
  const base = { codes, jobs, option: null, sites: [] };
  if (usual === "storage") return { ...base, cause: usual, curable: false, evidence: [`${counted}.`] };
  if (usual === "memory" || usual === "runtime") {
    const { option, evidence } = (usual === "memory" ? moreMemory : moreRuntime)(task);
    return { ...base, cause: usual, curable: option !== null, option, evidence: [`${counted}.`, evidence] };
  }
  const failedAt = task.sites.filter(({ errorCounts }) => codes.some(({ code }) => errorCounts[code]));
  const hasFailedAt = ({ site }: BadSite) => failedAt.some((counts) => counts.site === site);
  const bad = [...badSitesInTask(task.sites, usual), ...(usual === "site" ? known.filter(hasFailedAt) : [])];
  if (bad.length > 0) {
    const sites = [...new Set(bad.map(({ site }) => site))];
    return { ...base, cause: "site", curable: true, sites, evidence: [`${counted}.`, ...bad.map(siteEvidence)] };
  }
  const [only, ...others] = task.sites;
  const spread = !only
    ? "The report does not say where they ran."
    : others.length === 0
      ? `Every job ran at ${only.site}, so blacklisting it would leave no site that has run the task.`
      : `They ran at ${failedAt.length} of its ${task.sites.length} sites, and no site stands out.`;
  const isCode = usual === "code" || (usual === "crash" && jobs * 2 > ended);
  return { ...base, cause: isCode ? "code" : "transient", curable: !isCode, evidence: [`${counted}.`, spread] };
}

/** The commonest first. `known` are the sites that stand out across tasks. */
export function explainFailures(task: TaskRow, known: readonly BadSite[]): Explanation[] {
  return groupBy(rankExitCodes(Object.entries(task.errorCounts)), ({ code }) => causeOfCode(task, code))
    .map((codes) => explain(task, causeOfCode(task, codes[0].code), codes, known))
    .sort((a, b) => b.jobs - a.jobs);
}
