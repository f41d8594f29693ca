import { DAY, HOUR } from "../../../util/time.ts";
import type { StaleCause } from "../parse/failed-query.ts";
import type { TaskJob } from "../parse/job-details.ts";
import type { Request } from "../parse/request.ts";
import { isBeingResubmitted, isKilled, type Report, type TaskStatus } from "./report.ts";

/**
 * What a report proves. `alive` needs positive evidence that jobs run or will run again, so that a report which is
 * cut short, or has no job data, can never pass for a recovery.
 */
type Health = "failed" | "alive" | null;

/** What is kept of a report once a newer one has come. */
export type Summary = {
  status: TaskStatus;
  verdict: Health;
  server: string;
  total: number | null;
  finished: number;
  failed: number;
  running: number;
  /** Set if the report lacks the state of the jobs. */
  gap?: StaleCause;
};

type Timed = {
  /** The log record's stamp, else the file's modified time. */
  at: number;
  /** Orders facts with one time: a log's copies agree on it, and a report's whole text outranks a part of it. */
  rank: number;
  /** From saved output, where all reports share the file's modified time. */
  snapshot?: true;
};

export type SummaryFact = Timed & {
  type: "sighting";
  sighting: Summary;
  /** The interval of the task's life that it is sampled in; see `spanOf`. */
  span: string;
  /** Where the task is first named in the file. */
  offset: number;
  /** The status or the number of finished jobs changed with this report, so downsampling keeps it. */
  turn?: true;
  /** Identifies the last `alive` report above it in saved output, where reports have no times of their own. */
  revival?: string;
};

/** Has the time and rank of its summary. It is a fact of its own so that it can be dropped while the summary stays. */
export type ReportFact = Timed & { type: "report"; report: Report };
export type JobsFact = Timed & { type: "jobs"; jobs: TaskJob[] };
export type FailedQueryFact = Timed & { type: "failed-query"; cause: StaleCause };
export type SubmissionFact = Timed & { type: "submission"; request: Request; projectDirectory: string | null };
export type DismissalFact = Timed & { type: "dismissal"; dismissed: boolean };
export type TaskFact = SummaryFact | ReportFact | JobsFact | FailedQueryFact | SubmissionFact | DismissalFact;

/** Hours for a task's first two days, quarter days until its scheduler drops it, then spans that double. */
export function spanOf(at: number, submitted: number | null): string {
  if (submitted === null || at < submitted - DAY) return `day${Math.floor(at / DAY)}`;
  const age = at - submitted;
  if (age < 2 * DAY) return `h${Math.floor(age / HOUR)}`;
  if (age < 32 * DAY) return `q${Math.floor(age / (6 * HOUR))}`;
  return `x${Math.floor(Math.log2(age / DAY))}`;
}

const LIVE_SCHEDULER = ["SUBMITTED", "RUNNING"];

function verdict(report: Report): Health {
  if (report.failed) return "failed";
  if (isBeingResubmitted(report) || report.status === "CrabFinished") return "alive";
  return !isKilled(report) && LIVE_SCHEDULER.includes(report.statusOnScheduler ?? "") ? "alive" : null;
}

export function jobsIn(report: Pick<Report, "jobCounts">, state: "finished" | "failed" | "running"): number {
  return report.jobCounts[state] ?? 0;
}

export function summaryOf(report: Report, gap: StaleCause | null): Summary {
  return {
    status: report.status,
    verdict: verdict(report),
    server: report.statusOnServer,
    total: report.jobsTotal,
    finished: jobsIn(report, "finished"),
    failed: jobsIn(report, "failed"),
    running: jobsIn(report, "running"),
    ...(gap && { gap }),
  };
}

/** A report that broke off is a failed query. One that says there is no job data is CRAB's answer, and stands. */
export function isBrokenOff({ gap }: Summary): boolean {
  return gap !== undefined && gap !== "purged" && gap !== "unreadable";
}
