import type { SightingFact } from "./facts.ts";
import type { Placed, Timeline } from "./timeline.ts";

/** Enough to recognise a failure by one of its reports, after more have arrived before and after it. */
export type FailedReport = { position: string; path: string; revival: string | null };

/** One spell of being failed: all the failed reports between two signs of life. */
export interface Failure {
  /** It holds the positions from this one up to the next failure's. */
  from: string;
  newest: FailedReport;
  since: number;
  failedJobs: number;
  jobsTotal: number | null;
  /** Some file ended on it, so it was once the latest news, and not just an older report further up. */
  endedAFile: boolean;
  /** No sign of life has followed. */
  open: boolean;
}

/** A resubmission may never be seen alive: the server turned it down, or one upload of a snapshot skipped over it. */
function followsResubmission({ fact, path }: Placed<SightingFact>, spell: readonly Placed<SightingFact>[]): boolean {
  const turnedDown = (other: SightingFact) => other.sighting.server === "RESUBMITFAILED";
  if (turnedDown(fact) && !spell.some((earlier) => turnedDown(earlier.fact))) return true;
  const sameFile = spell.findLast((earlier) => earlier.path === path);
  return fact.revival !== undefined && sameFile !== undefined && sameFile.fact.revival !== fact.revival;
}

/** Oldest first. */
export function failuresOf({ sightings, lastWords }: Timeline): Failure[] {
  const failures: Failure[] = [];
  let spell: Placed<SightingFact>[] = [];
  let lastAlive = "";
  for (const placed of sightings) {
    const { position, path, fact } = placed;
    if (fact.sighting.verdict === null) continue;
    const current = failures.at(-1);
    const ends = fact.sighting.verdict === "alive" || followsResubmission(placed, spell);
    if (ends && current) current.open = false;
    if (fact.sighting.verdict === "alive") {
      [lastAlive, spell] = [position, []];
      continue;
    }
    const newest = { position, path, revival: fact.revival ?? null };
    const latest = { newest, failedJobs: fact.sighting.failed, jobsTotal: fact.sighting.total };
    if (current?.open) Object.assign(current, latest);
    else {
      const from = spell.length > 0 ? position : lastAlive;
      failures.push({ ...latest, from, since: Math.floor(fact.at), endedAFile: false, open: true });
      spell = [];
    }
    spell.push(placed);
  }
  for (const { position } of lastWords) {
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
