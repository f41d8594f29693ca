import type { Source } from "../../../core/entity.ts";
import { STALE_CAUSES, type StaleCause } from "../parse/failed-query.ts";
import type { TaskJob } from "../parse/job-details.ts";
import { isBrokenOff, type ReportFact, type Summary, type SummaryFact, type TaskFact } from "./facts.ts";
import { type Failure, failuresOf } from "./failures.ts";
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
}

interface JobDetails {
  at: number;
  jobs: TaskJob[];
}

export interface Task {
  row: TaskRow;
  /** The newest report, even if it broke off. */
  lastReport: { at: number; path: string; report: Report };
  firstSeen: { path: string; offset: number };
  /** The newest report that proves anything shows jobs that run, will run again or have all finished. */
  alive: boolean;
  history: Progress[];
  failures: Failure[];
  /** From the newest report that had them, which may be older than the one shown. */
  jobDetails: JobDetails | null;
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
  const points = [...new Map(facts.map(progressOf).map((point) => [JSON.stringify(point), point])).values()];
  const figures = points.map((point) => JSON.stringify({ ...point, at: 0 }));
  return points.filter((_, index) => figures[index] !== figures[index - 1] || figures[index] !== figures[index + 1]);
}

function isWhole({ sighting }: SummaryFact): boolean {
  return sighting.gap === undefined;
}

/** The time of the first in the last run of facts that are alike. */
function startOfRun(facts: readonly SummaryFact[], key: (sighting: Summary) => string): number | undefined {
  const keys = facts.map(({ sighting }) => key(sighting));
  return facts[keys.findLastIndex((other) => other !== keys.at(-1)) + 1]?.at;
}

function staleness({ summaries, failedQuery }: Timeline): Stale | null {
  const newest = summaries.at(-1);
  if (failedQuery && failedQuery.position > (newest?.position ?? "")) {
    return staleBy(failedQuery.fact.cause, failedQuery.fact.at);
  }
  return newest?.fact.sighting.gap ? staleBy(newest.fact.sighting.gap, newest.fact.at) : null;
}

function rowOf(taskName: string, timeline: Timeline, shown: Ordered<ReportFact>): TaskRow {
  const facts = timeline.summaries.filter(({ position }) => position <= shown.position).map(({ fact }) => fact);
  const hasJobData = facts.at(-1)?.sighting.gap === undefined;
  const comparable = hasJobData ? facts.filter(isWhole) : facts.filter(({ sighting }) => !isBrokenOff(sighting));
  const since = (key: (sighting: Summary) => string) => Math.floor(startOfRun(comparable, key) ?? shown.fact.at);
  const lastKnown = hasJobData ? undefined : facts.findLast(isWhole);
  return {
    taskName,
    ...nameParts(taskName),
    ...shown.fact.report,
    reportedAt: Math.floor(shown.fact.at),
    path: shown.path,
    statusSince: since(({ status }) => status),
    unchangedSince: since(({ status, finished, failed }) => `${status} ${finished} ${failed}`),
    stale: staleness(timeline),
    lastKnown: lastKnown ? progressOf(lastKnown) : null,
  };
}

/** None until there is a report: a submission or a failed query alone makes no task. */
export function resolveTask(taskName: string, sources: readonly Source<TaskFact>[]): Task[] {
  const timeline = timelineOf(sources);
  const { newest, lastGood, jobs } = timeline;
  if (!newest) return [];
  const [firstSeen = { path: newest.path, offset: 0 }] = sources.flatMap(({ path, facts }) => {
    const first = facts.find((fact) => fact.type === "sighting");
    return first ? { path, offset: first.offset } : [];
  });
  return [
    {
      row: rowOf(taskName, timeline, lastGood ?? newest),
      lastReport: { at: Math.floor(newest.fact.at), path: newest.path, report: newest.fact.report },
      firstSeen,
      alive: timeline.summaries.findLast(({ fact }) => fact.sighting.verdict)?.fact.sighting.verdict === "alive",
      history: historyOf(timeline.summaries.map(({ fact }) => fact).filter(isWhole)),
      failures: failuresOf(timeline),
      jobDetails: jobs ? { at: Math.floor(jobs.fact.at), jobs: jobs.fact.jobs } : null,
    },
  ];
}
