import { compareText, type Source, versionKey } from "../../../core/entity.ts";
import {
  type DismissalFact,
  type FailedQueryFact,
  isBrokenOff,
  type JobsFact,
  type ReportFact,
  type SubmissionFact,
  type SummaryFact,
  type TaskFact,
} from "./facts.ts";

export interface Ordered<Fact extends TaskFact = TaskFact> {
  fact: Fact;
  path: string;
  /** Sorts as text in the order of time. Nothing but the fact and its source decides it, so it can be remembered. */
  position: string;
  /** No later report follows it in its version of its file. */
  lastInFile: boolean;
}

/** The facts of one task that matter. */
export interface Timeline {
  /** Downsampled, oldest first. */
  summaries: Ordered<SummaryFact>[];
  newest: Ordered<ReportFact> | undefined;
  /** The newest that did not break off. */
  lastGood: Ordered<ReportFact> | undefined;
  /** Failed reports that ended a file, downsampled alike. */
  failedAtFileEnd: Ordered<SummaryFact>[];
  jobs: Ordered<JobsFact> | undefined;
  failedQuery: Ordered<FailedQueryFact> | undefined;
  submission: Ordered<SubmissionFact> | undefined;
  dismissal: Ordered<DismissalFact> | undefined;
}

const padded = (value: number, digits: number) => String(Math.max(0, Math.round(value))).padStart(digits, "0");

function ordered({ path, version, facts }: Source<TaskFact>): Ordered[] {
  const last = facts.findLast((fact) => fact.type === "sighting");
  return facts.map((fact) => ({
    fact,
    path,
    // A log's copies share positions. Snapshots of one second go by path, then in the order they were read.
    position: `${padded(fact.at * 1000, 15)} ${fact.snapshot ? `s${path}\n${versionKey(version)}` : ""} ${padded(fact.rank, 12)}`,
    lastInFile: fact === last,
  }));
}

function sampleKey({ span, sighting, revival }: SummaryFact): string {
  const { status, verdict, server, gap, failed } = sighting;
  return `${span} ${status} ${verdict} ${gap} ${verdict === "failed" ? `${server} ${failed} ${revival}` : ""}`;
}

/**
 * Keeps each log's changes, and the first and last report for each sample key. Doing so in steps gives the
 * same as doing it at once, so the service, which compacts after each upload, agrees with the offline command.
 */
function downsample(reports: readonly Ordered<SummaryFact>[]): Ordered<SummaryFact>[] {
  const ends = new Map<string, [Ordered, Ordered]>();
  for (const entry of reports) {
    const key = sampleKey(entry.fact);
    ends.set(key, [ends.get(key)?.[0] ?? entry, entry]);
  }
  const kept = new Set([...ends.values()].flat());
  return reports.filter((entry) => kept.has(entry) || entry.fact.turn);
}

function distinct<Fact extends TaskFact>(sorted: readonly Ordered<Fact>[]): Ordered<Fact>[] {
  return sorted.filter((entry, index) => entry.position !== sorted[index - 1]?.position);
}

export function timelineOf(sources: readonly Source<TaskFact>[]): Timeline {
  const all = sources.flatMap(ordered).sort((a, b) => compareText(a.position, b.position));
  const ofType = <Fact extends TaskFact>(type: Fact["type"]) =>
    all.filter((entry): entry is Ordered<Fact> => entry.fact.type === type);
  // Only the first of a report's copies is kept, so one that marks a change of status goes first.
  const copies = ofType<SummaryFact>("sighting").sort(
    (a, b) => compareText(a.position, b.position) || Number(!a.fact.turn) - Number(!b.fact.turn),
  );
  const summaries = downsample(distinct(copies));
  const good = new Set(summaries.filter(({ fact }) => !isBrokenOff(fact.sighting)).map(({ position }) => position));
  const reports = distinct(ofType<ReportFact>("report"));
  return {
    summaries,
    newest: reports.at(-1),
    lastGood: reports.findLast(({ position }) => good.has(position)),
    failedAtFileEnd: downsample(
      distinct(copies.filter(({ fact, lastInFile }) => lastInFile && fact.sighting.verdict === "failed")),
    ),
    jobs: ofType<JobsFact>("jobs").at(-1),
    failedQuery: ofType<FailedQueryFact>("failed-query").at(-1),
    submission: ofType<SubmissionFact>("submission").at(-1),
    dismissal: ofType<DismissalFact>("dismissal").at(-1),
  };
}

/** Drops what `timelineOf` leaves out. */
export function compactTask(sources: readonly Source<TaskFact>[]): Source<TaskFact>[] {
  const kept = new Set(
    Object.values(timelineOf(sources))
      .flat()
      .map((entry?: Ordered) => entry?.fact),
  );
  return sources.flatMap((source) => {
    if (!source.facts.some((fact) => kept.has(fact))) return [];
    // Without its last summary, an earlier one would seem to end the file.
    const last = source.facts.findLast((fact) => fact.type === "sighting");
    return { ...source, facts: source.facts.filter((fact) => kept.has(fact) || fact === last) };
  });
}
