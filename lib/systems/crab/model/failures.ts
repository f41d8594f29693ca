import type { SummaryFact } from "./facts.ts";
import type { Ordered, Timeline } from "./timeline.ts";

/** Enough to recognise a failure by one of its reports, after more have arrived before and after it. */
export type FailedReport = { position: string; path: string; revival: string | null };

/** One period of being failed: all the failed reports between two `alive` ones. */
export interface Failure {
  /** It covers the positions from this one up to the next failure's. */
  from: string;
  newest: FailedReport;
  since: number;
  failedJobs: number;
  jobsTotal: number | null;
  /** It was the last report of some file, and so was once the task's current state. */
  endedAFile: boolean;
  /** No `alive` report has followed. */
  open: boolean;
}

/** A resubmission may never be seen alive: the server turned it down, or one upload of a snapshot skipped over it. */
function followsResubmission(
  { fact, path }: Ordered<SummaryFact>,
  failedRun: readonly Ordered<SummaryFact>[],
): boolean {
  const turnedDown = (other: SummaryFact) => other.sighting.server === "RESUBMITFAILED";
  if (turnedDown(fact) && !failedRun.some((earlier) => turnedDown(earlier.fact))) return true;
  const sameFile = failedRun.findLast((earlier) => earlier.path === path);
  return fact.revival !== undefined && sameFile !== undefined && sameFile.fact.revival !== fact.revival;
}

/** Oldest first. */
export function failuresOf({ summaries, failedAtFileEnd }: Timeline): Failure[] {
  const failures: Failure[] = [];
  let failedRun: Ordered<SummaryFact>[] = [];
  let lastAlive = "";
  for (const entry of summaries) {
    const { position, path, fact } = entry;
    if (fact.sighting.verdict === null) continue;
    const current = failures.at(-1);
    const ends = fact.sighting.verdict === "alive" || followsResubmission(entry, failedRun);
    if (ends && current) current.open = false;
    if (fact.sighting.verdict === "alive") {
      [lastAlive, failedRun] = [position, []];
      continue;
    }
    const newest = { position, path, revival: fact.revival ?? null };
    const latest = { newest, failedJobs: fact.sighting.failed, jobsTotal: fact.sighting.total };
    if (current?.open) Object.assign(current, latest);
    else {
      const from = failedRun.length > 0 ? position : lastAlive;
      failures.push({ ...latest, from, since: Math.floor(fact.at), endedAFile: false, open: true });
      failedRun = [];
    }
    failedRun.push(entry);
  }
  for (const { position } of failedAtFileEnd) {
    const failure = failureAt(failures, position);
    if (failure) failure.endedAFile = true;
  }
  return failures;
}

function failureAt(failures: readonly Failure[], position: string): Failure | undefined {
  return failures.findLast((failure) => failure.from <= position);
}

/** The failure that a report belongs to. None if it was in saved output that has since grown past a resubmission. */
export function failureOf(failures: readonly Failure[], report: FailedReport): Failure | undefined {
  const failure = failureAt(failures, report.position);
  const { path, revival = null } = failure?.newest ?? {};
  return path === report.path && revival !== null && revival !== report.revival ? undefined : failure;
}
