import { compareSources, type OnHost, type Source } from "../../../core/entity.ts";
import { newDraft } from "../parse/draft.ts";
import { STALE_CAUSES, type StaleCause } from "../parse/failed-query.ts";
import { finishReport } from "../parse/finish.ts";
import type { TaskJob } from "../parse/job-details.ts";
import type { Request } from "../parse/request.ts";
import { isBrokenOff, type ReportFact, type Summary, type SummaryFact, type TaskFact } from "./facts.ts";
import { type Failure, failuresOf } from "./failures.ts";
import { countedJobs, errorMessages, type SiteCounts, siteCounts } from "./job-failures.ts";
import type { Report, TaskStatus } from "./report.ts";
import { type NameParts, nameParts } from "./task-name.ts";
import { type Ordered, type Timeline, timelineOf } from "./timeline.ts";

export interface Progress {
  at: number;
  status: TaskStatus;
  jobsTotal: number | null;
  finished: number;
  failed: number;
  running: number;
}

/** The newest query gave no state of the jobs. */
export interface Stale {
  at: number;
  cause: StaleCause;
  message: string;
}

/** What lists show of a task: its newest good report, and what the reports before it add. */
export interface TaskRow extends NameParts, Report {
  taskName: string;
  reportedAt: number;
  /** The file that the report is from. */
  path: string;
  statusSince: number;
  /** Since when the status and the numbers of finished and failed jobs have been what they are. */
  unchangedSince: number;
  stale: Stale | null;
  /** Set while CRAB has no job data: the last report that had some. */
  lastKnown: Progress | null;
  /** False while only `crab submit` has named it. */
  queried: boolean;
  dismissed: boolean;
  request: Request | null;
  /** The input dataset, else the primary name of the output. */
  dataset: string | null;
  /** Where its jobs ended, while some have failed and a report with `--json` shows them. */
  sites: SiteCounts[];
}

interface JobDetails {
  at: number;
  jobs: TaskJob[];
}

export interface Task {
  row: TaskRow;
  /** The newest report, even if it broke off. */
  lastReport: { at: number; path: string; report: Report } | null;
  firstSeen: { path: string; offset: number };
  /** The newest report that proves anything shows jobs that run, will run again or have all finished. */
  alive: boolean;
  history: Progress[];
  failures: Failure[];
  /** From the newest report that had them, which may be older than the one shown. */
  jobDetails: JobDetails | null;
  /** What it was resolved from, for merging with other hosts' reports of the task. */
  sources(): readonly Source<TaskFact>[];
}

export function staleBy(cause: StaleCause, at: number): Stale {
  return { at: Math.floor(at), cause, message: STALE_CAUSES[cause] };
}

function progressOf({ at, sighting }: SummaryFact): Progress {
  const { status, total, finished, failed, running } = sighting;
  return { at: Math.floor(at), status, jobsTotal: total, finished, failed, running };
}

/** A run of equal figures is drawn by its two ends. */
function historyOf(facts: readonly SummaryFact[]): Progress[] {
  const isAlike = (a: Progress, b: Progress | undefined) =>
    a.finished === b?.finished &&
    a.failed === b.failed &&
    a.running === b.running &&
    a.status === b.status &&
    a.jobsTotal === b.jobsTotal;
  const points = facts
    .map(progressOf)
    .filter((point, index, all) => point.at !== all[index - 1]?.at || !isAlike(point, all[index - 1]));
  return points.filter((point, index) => !isAlike(point, points[index - 1]) || !isAlike(point, points[index + 1]));
}

function isWhole({ sighting }: SummaryFact): boolean {
  return sighting.gap === undefined;
}

/** The time of the first in the last run of facts that are alike. */
function startOfRun(facts: readonly SummaryFact[], key: (sighting: Summary) => string): number | undefined {
  const last = facts.at(-1);
  const lastKey = last && key(last.sighting);
  return facts[facts.findLastIndex(({ sighting }) => key(sighting) !== lastKey) + 1]?.at;
}

function staleness({ summaries, failedQuery }: Timeline): Stale | null {
  const newest = summaries.at(-1);
  if (failedQuery && failedQuery.position > (newest?.position ?? "")) {
    return staleBy(failedQuery.fact.cause, failedQuery.fact.at);
  }
  return newest?.fact.sighting.gap ? staleBy(newest.fact.sighting.gap, newest.fact.at) : null;
}

/** The jobs of the newest `--json` report, unless its failed jobs have been resubmitted since. */
function currentJobs({ jobs, summaries }: Timeline, report: Report): TaskJob[] {
  if (!jobs || !report.jobCounts.failed) return [];
  const counted = countedJobs(jobs.fact.jobs);
  const later = summaries.filter(({ position, fact }) => position > jobs.position && isWhole(fact));
  const failed = later.map(({ fact }) => fact.sighting.failed);
  const hasDropped = failed.some((count, index) => count < (failed[index - 1] ?? 0));
  return hasDropped || !counted.some(({ state }) => state === "failed") ? [] : counted;
}

/** Stands in for a report until the task is first queried. */
function firstReport({ submission }: Timeline): Ordered<ReportFact> | undefined {
  if (!submission) return undefined;
  const { at, rank, projectDirectory } = submission.fact;
  const report = finishReport({ ...newDraft({ account: null, projectDirectory }), statusOnServer: "NEW" }, "closed");
  return report ? { ...submission, fact: { type: "report", at, rank, report } } : undefined;
}

function rowOf(taskName: string, timeline: Timeline, shown: Ordered<ReportFact>): TaskRow {
  const facts = timeline.summaries.filter(({ position }) => position <= shown.position).map(({ fact }) => fact);
  const hasJobData = facts.at(-1)?.sighting.gap === undefined;
  const comparable = hasJobData ? facts.filter(isWhole) : facts.filter(({ sighting }) => !isBrokenOff(sighting));
  const since = (key: (sighting: Summary) => string) => Math.floor(startOfRun(comparable, key) ?? shown.fact.at);
  const lastKnown = hasJobData ? undefined : facts.findLast(isWhole);
  const { report } = shown.fact;
  const { request = null, projectDirectory = null } = timeline.submission?.fact ?? {};
  const jobs = currentJobs(timeline, report);
  return {
    taskName,
    ...nameParts(taskName),
    ...report,
    projectDirectory: report.projectDirectory ?? projectDirectory,
    errorMessages: report.errorMessages.length > 0 ? report.errorMessages : errorMessages(jobs),
    reportedAt: Math.floor(shown.fact.at),
    path: shown.path,
    statusSince: since(({ status }) => status),
    unchangedSince: since(({ status, finished, failed }) => `${status} ${finished} ${failed}`),
    stale: staleness(timeline),
    lastKnown: lastKnown ? progressOf(lastKnown) : null,
    queried: timeline.newest !== undefined,
    dismissed: timeline.dismissal?.fact.dismissed ?? false,
    request,
    dataset: request?.inputDataset ?? (report.publication?.datasets[0]?.name.split("/")[1] || null),
    sites: siteCounts(jobs),
  };
}

/** None until there is a submission or a report. */
export function resolveTask(taskName: string, sources: readonly Source<TaskFact>[]): Task[] {
  const timeline = timelineOf(sources);
  const { newest, lastGood, jobs } = timeline;
  const shown = lastGood ?? newest ?? firstReport(timeline);
  if (!shown) return [];
  const [firstSeen = { path: shown.path, offset: 0 }] = sources.flatMap(({ path, facts }) => {
    const first = facts.find((fact) => fact.type === "sighting");
    return first ? { path, offset: first.offset } : [];
  });
  return [
    {
      row: rowOf(taskName, timeline, shown),
      lastReport: newest ? { at: Math.floor(newest.fact.at), path: newest.path, report: newest.fact.report } : null,
      firstSeen,
      alive: timeline.summaries.findLast(({ fact }) => fact.sighting.verdict)?.fact.sighting.verdict === "alive",
      history: historyOf(timeline.summaries.map(({ fact }) => fact).filter(isWhole)),
      failures: failuresOf(timeline),
      jobDetails: jobs ? { at: Math.floor(jobs.fact.at), jobs: jobs.fact.jobs } : null,
      sources: () => sources,
    },
  ];
}

/** One task from what several hosts hold of it, under the host that has its newest report. */
export function mergeTasks(copies: readonly OnHost<Task>[]): OnHost<Task> | undefined {
  const [first, ...others] = copies;
  if (!first || others.length === 0) return first;
  const [item] = resolveTask(
    first.item.row.taskName,
    copies.flatMap(({ item }) => item.sources()).sort(compareSources),
  );
  const isShown = ({ item: { row } }: OnHost<Task>) =>
    row.reportedAt === item?.row.reportedAt && row.path === item.row.path && row.queried === item.row.queried;
  return item && { host: (copies.find(isShown) ?? first).host, item };
}
