import { compareText, type Source } from "../../../core/entity.ts";
import {
  type FailedQueryFact,
  isBrokenOff,
  type JobsFact,
  type ReportFact,
  type SightingFact,
  type TaskFact,
} from "./facts.ts";

export interface Placed<Fact extends TaskFact = TaskFact> {
  fact: Fact;
  path: string;
  /** Sorts as text in the order of time. Nothing but the fact and its source decides it, so it can be remembered. */
  position: string;
  /** No later report follows it in its version of its file. */
  lastInFile: boolean;
}

/** The facts of one task that matter. */
export interface Timeline {
  /** Thinned, oldest first. */
  sightings: Placed<SightingFact>[];
  newest: Placed<ReportFact> | undefined;
  /** The newest that did not break off. */
  lastGood: Placed<ReportFact> | undefined;
  /** Failed reports that ended a file, thinned alike. */
  lastWords: Placed<SightingFact>[];
  jobs: Placed<JobsFact> | undefined;
  failedQuery: Placed<FailedQueryFact> | undefined;
}

const padded = (value: number, digits: number) => String(Math.max(0, Math.round(value))).padStart(digits, "0");

function place({ path, version, facts }: Source<TaskFact>): Placed[] {
  const last = facts.findLast((fact) => fact.type === "sighting");
  return facts.map((fact) => ({
    fact,
    path,
    // A log's copies share positions. Snapshots of one second go by path, then in the order they were read.
    position: `${padded(fact.at * 1000, 15)} ${fact.snapshot ? `s${path}\n${padded(version, 9)}` : ""} ${padded(fact.rank, 12)}`,
    lastInFile: fact === last,
  }));
}

function likeness({ span, sighting, revival }: SightingFact): string {
  const { status, verdict, server, gap, failed } = sighting;
  return [span, status, verdict, gap, verdict === "failed" ? [server, failed, revival] : ""].join(" ");
}

/**
 * Keeps each log's changes of status, and the first and last of each set of like reports. Thinning some reports and
 * adding more gives the same as thinning them all at once, so the service, which thins as it goes, agrees with the
 * offline command in any order of arrival.
 */
function thin(reports: readonly Placed<SightingFact>[]): Placed<SightingFact>[] {
  const ends = new Map<string, [Placed, Placed]>();
  for (const placed of reports) {
    const key = likeness(placed.fact);
    ends.set(key, [ends.get(key)?.[0] ?? placed, placed]);
  }
  const kept = new Set([...ends.values()].flat());
  return reports.filter((placed) => kept.has(placed) || placed.fact.turn);
}

/** Of a report's copies, one that marks a turn comes first, and stands for them all. */
function compareCopies(a: Placed<SightingFact>, b: Placed<SightingFact>): number {
  return Number(b.fact.turn ?? false) - Number(a.fact.turn ?? false);
}

function distinct<Fact extends TaskFact>(sorted: readonly Placed<Fact>[]): Placed<Fact>[] {
  return sorted.filter((placed, index) => placed.position !== sorted[index - 1]?.position);
}

export function timelineOf(sources: readonly Source<TaskFact>[]): Timeline {
  const all = sources.flatMap(place).sort((a, b) => compareText(a.position, b.position));
  const ofType = <Fact extends TaskFact>(type: Fact["type"]) =>
    all.filter((placed): placed is Placed<Fact> => placed.fact.type === type);
  const copies = ofType<SightingFact>("sighting").sort(
    (a, b) => compareText(a.position, b.position) || compareCopies(a, b),
  );
  const sightings = thin(distinct(copies));
  const good = new Set(sightings.filter(({ fact }) => !isBrokenOff(fact.sighting)).map(({ position }) => position));
  const reports = distinct(ofType<ReportFact>("report"));
  return {
    sightings,
    newest: reports.at(-1),
    lastGood: reports.findLast(({ position }) => good.has(position)),
    lastWords: thin(
      distinct(copies.filter(({ fact, lastInFile }) => lastInFile && fact.sighting.verdict === "failed")),
    ),
    jobs: ofType<JobsFact>("jobs").at(-1),
    failedQuery: ofType<FailedQueryFact>("failed-query").at(-1),
  };
}

/** Drops what `timelineOf` leaves out. */
export function compactTask(sources: readonly Source<TaskFact>[]): Source<TaskFact>[] {
  const kept = new Set(
    Object.values(timelineOf(sources))
      .flat()
      .map((placed?: Placed) => placed?.fact),
  );
  return sources.flatMap((source) => {
    if (!source.facts.some((fact) => kept.has(fact))) return [];
    // Without its last sighting, an earlier one would seem to end the file.
    const last = source.facts.findLast((fact) => fact.type === "sighting");
    return { ...source, facts: source.facts.filter((fact) => kept.has(fact) || fact === last) };
  });
}
