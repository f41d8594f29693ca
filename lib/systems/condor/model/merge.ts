import type { Source } from "../../../core/entity.ts";
import { compact } from "./compact.ts";
import { beginsLife, type CondorEvent, endsLife } from "./events.ts";
import { interleave } from "./interleave.ts";
import { isOneLife, splitLives } from "./lives.ts";
import { hasGuessedYear, Moments } from "./moments.ts";
import { alignTimes, byTrust } from "./timeline.ts";

/** All events of one job or cluster, in order and each once. */
export interface Life {
  events: readonly CondorEvent[];
  /** Sorted. */
  files: string[];
}

interface EntityUpdate {
  source: number;
  events: readonly CondorEvent[];
}

/** The pieces of files that speak of one job. */
interface Group {
  pieces: EntityUpdate[];
  submitted: number;
  /** Orders the jobs of a reused id: by time, but never against the order within a file. */
  rank: number;
  /** A file can show that two submits, which other files hold apart, are of one job. */
  joinedTo?: Group;
}

/** The events above a file's first submit, and the job of that submit. */
interface Head extends EntityUpdate {
  ownJob: Group | undefined;
}

function current(group: Group): Group {
  let joined = group;
  while (joined.joinedTo) joined = joined.joinedTo;
  return joined;
}

class Grouping {
  private readonly groups: Group[] = [];
  private readonly heads: Head[] = [];
  private readonly byEvent: Moments<Group>;

  constructor(sources: readonly Source<CondorEvent>[]) {
    this.byEvent = new Moments(sources.some(({ facts }) => hasGuessedYear(facts)));
    for (const [index, { facts }] of byTrust([...sources.entries()], ([, source]) => source.facts)) {
      this.addSource(index, facts);
    }
    this.placeHeads();
  }

  /** Oldest first. */
  jobs(): Group[] {
    return this.groups.filter((group) => !group.joinedTo).sort((a, b) => a.rank - b.rank);
  }

  private addSource(source: number, facts: readonly CondorEvent[]): void {
    let rank = Number.NEGATIVE_INFINITY;
    for (const life of splitLives(facts)) {
      const firstSubmit = life.findIndex((event) => beginsLife(event.code));
      const group = firstSubmit === -1 ? undefined : this.addLife({ source, events: life.slice(firstSubmit) }, rank);
      if (firstSubmit !== 0)
        this.heads.push({ source, events: group ? life.slice(0, firstSubmit) : life, ownJob: group });
      rank = group?.rank ?? rank;
    }
  }

  private addLife(piece: EntityUpdate, lowestRank: number): Group {
    const submits = piece.events.filter((event) => beginsLife(event.code));
    const known = submits.flatMap((submit) => this.byEvent.find(submit) ?? []).map(current);
    const [group = this.newGroup(submits[0]?.at ?? 0, lowestRank), ...others] = new Set(known);
    for (const other of others) {
      other.joinedTo = group;
      group.pieces = group.pieces.concat(other.pieces);
    }
    group.pieces.push(piece);
    for (const submit of submits) this.byEvent.add(submit, group);
    return group;
  }

  private newGroup(submitted: number, lowestRank: number): Group {
    const group = { pieces: [], submitted, rank: Math.max(submitted, lowestRank) };
    this.groups.push(group);
    return group;
  }

  /** A head joins the job it shares an event with, else the latest submit that is not after it, else the earliest. */
  private placeHeads(): void {
    if (this.heads.length === 0) return;
    if (this.groups.length === 0) this.newGroup(0, 0);
    const jobs = this.jobs();
    if (jobs.length > 1) {
      for (const job of jobs) {
        for (const { events } of job.pieces) for (const event of events) this.byEvent.add(event, job);
      }
    }
    for (const { source, events, ownJob } of this.heads) {
      const first = events[0] as CondorEvent;
      // What its own file holds further down, the head cannot be part of.
      const earlier = ownJob ? jobs.slice(0, jobs.indexOf(current(ownJob)) + 1) : jobs;
      const shared = this.byEvent.find(first);
      const sharing = shared && earlier.includes(shared) ? shared : undefined;
      const job = sharing ?? earlier.findLast(({ submitted }) => submitted <= first.at) ?? (earlier[0] as Group);
      const below = job.pieces.find((piece) => piece.source === source);
      if (below) below.events = events.concat(below.events);
      else job.pieces.push({ source, events });
    }
  }
}

/** Of files that start in one second, the one with the submit comes first and one with the job's end comes last. */
function byStart(a: readonly CondorEvent[], b: readonly CondorEvent[]): number {
  const stage = (events: readonly CondorEvent[]) =>
    Number(events.some(({ code }) => endsLife(code))) - 2 * Number(events.some(({ code }) => beginsLife(code)));
  return (a[0]?.at ?? 0) - (b[0]?.at ?? 0) || stage(a) - stage(b);
}

function mergeUpdates(pieces: readonly EntityUpdate[]): readonly CondorEvent[] {
  const files = pieces.toSorted((a, b) => a.source - b.source).map(({ events }) => events);
  if (files.length === 1) return files[0] ?? [];
  return interleave(alignTimes(files).sort(byStart));
}

/** The jobs, or clusters, that have had one id, oldest first. Each counts once, however many files hold it. */
export function mergeSources(sources: readonly Source<CondorEvent>[]): Life[] {
  const only = sources.length === 1 ? sources[0] : undefined;
  if (only && isOneLife(only.facts)) return [{ events: only.facts, files: [only.path] }];
  return only ? splitLives(only.facts).map((events) => ({ events, files: [only.path] })) : mergeSeveral(sources);
}

function mergeSeveral(sources: readonly Source<CondorEvent>[]): Life[] {
  return new Grouping(compact(sources)).jobs().flatMap(({ pieces }) => {
    const files = [...new Set(pieces.map(({ source }) => sources[source]?.path ?? ""))].sort();
    // A file that lacks a job's end takes the next submit for the same job; with all events there, they part again.
    return splitLives(mergeUpdates(pieces)).map((events) => ({ events, files }));
  });
}
