import type { Source } from "../../../core/entity.ts";
import { alignTimes, bestDatedFirst } from "./align-times.ts";
import { isEnd, isSubmit } from "./codes.ts";
import { compact } from "./compact.ts";
import { EventIndex, hasGuessedYear } from "./event-index.ts";
import { type CondorEvent, scheddMachine } from "./events.ts";
import { interleave } from "./interleave.ts";
import { isOneJob, splitByJob } from "./reused-ids.ts";

/** All events of one job or cluster, in order and each once. */
export interface JobEvents {
  events: readonly CondorEvent[];
  /** Sorted. */
  files: string[];
}

/** Some events of one source, which `source` numbers. */
interface Excerpt {
  source: number;
  events: readonly CondorEvent[];
}

/** The excerpts that belong to one job. */
interface Group {
  excerpts: Excerpt[];
  submitted: number;
  schedd: string | undefined;
  /** Orders the jobs of a reused id: by time, but never against the order within a file. */
  rank: number;
  /** Set once a file that holds two submits shows that this group and another are one job. */
  joinedTo?: Group;
}

/** The events above a file's first submit, and the job of that submit. */
interface Orphan extends Excerpt {
  ownJob: Group | undefined;
}

function current(group: Group): Group {
  let joined = group;
  while (joined.joinedTo) joined = joined.joinedTo;
  return joined;
}

class Grouping {
  private readonly groups: Group[] = [];
  private readonly orphans: Orphan[] = [];
  private readonly byEvent: EventIndex<Group>;

  constructor(private readonly sources: readonly Source<CondorEvent>[]) {
    this.byEvent = new EventIndex(sources.some(({ facts }) => hasGuessedYear(facts)));
    for (const [index, { facts }] of bestDatedFirst([...sources.entries()], ([, source]) => source.facts)) {
      this.addSource(index, facts);
    }
    this.placeOrphans();
  }

  /** Oldest first. */
  jobs(): Group[] {
    return this.groups.filter((group) => !group.joinedTo).sort((a, b) => a.rank - b.rank);
  }

  private addSource(source: number, facts: readonly CondorEvent[]): void {
    let rank = Number.NEGATIVE_INFINITY;
    for (const events of splitByJob(facts)) {
      const firstSubmit = events.findIndex((event) => isSubmit(event.code));
      const group =
        firstSubmit === -1 ? undefined : this.addSubmitted({ source, events: events.slice(firstSubmit) }, rank);
      if (firstSubmit !== 0)
        this.orphans.push({ source, events: group ? events.slice(0, firstSubmit) : events, ownJob: group });
      rank = group?.rank ?? rank;
    }
  }

  private addSubmitted(excerpt: Excerpt, lowestRank: number): Group {
    const submits = excerpt.events.filter((event) => isSubmit(event.code));
    const known = submits.flatMap((submit) => this.byEvent.find(submit) ?? []).map(current);
    const [group = this.newGroup(submits[0], lowestRank), ...others] = new Set(known);
    for (const other of others) {
      other.joinedTo = group;
      group.excerpts = group.excerpts.concat(other.excerpts);
    }
    group.excerpts.push(excerpt);
    for (const submit of submits) this.byEvent.add(submit, group);
    return group;
  }

  private newGroup(submit: CondorEvent | undefined, lowestRank: number): Group {
    const submitted = submit?.at ?? 0;
    const group = {
      excerpts: [],
      submitted,
      schedd: scheddMachine(submit?.schedd),
      rank: Math.max(submitted, lowestRank),
    };
    this.groups.push(group);
    return group;
  }

  /** Only a submit names its schedd. Where there are several, a file is taken to be of one whose submit is beside it. */
  private ofLikelySchedd(jobs: Group[], source: number): Group[] {
    if (new Set(jobs.map(({ schedd }) => schedd)).size < 2) return jobs;
    const folderOf = (index: number) => this.sources[index]?.path.replace(/[^/]*$/, "");
    const beside = jobs.filter(({ excerpts }) => excerpts.some((each) => folderOf(each.source) === folderOf(source)));
    return beside.length > 0 ? beside : jobs;
  }

  /** Orphans join the job that has their first event, else the last job submitted before it, else the earliest. */
  private placeOrphans(): void {
    if (this.orphans.length === 0) return;
    if (this.groups.length === 0) this.newGroup(undefined, 0);
    const jobs = this.jobs();
    if (jobs.length > 1) {
      for (const job of jobs) {
        for (const { events } of job.excerpts) for (const event of events) this.byEvent.add(event, job);
      }
    }
    for (const { source, events, ownJob } of this.orphans) {
      const first = events[0] as CondorEvent;
      // They cannot belong to a job that their own file submits later.
      const earlier = this.ofLikelySchedd(ownJob ? jobs.slice(0, jobs.indexOf(current(ownJob)) + 1) : jobs, source);
      const shared = this.byEvent.find(first);
      const sharing = shared && earlier.includes(shared) ? shared : undefined;
      const job = sharing ?? earlier.findLast(({ submitted }) => submitted <= first.at) ?? (earlier[0] as Group);
      const below = job.excerpts.find((excerpt) => excerpt.source === source);
      if (below) below.events = events.concat(below.events);
      else job.excerpts.push({ source, events });
    }
  }
}

/** Of files that start in one second, the one with the submit comes first and one with the job's end comes last. */
function byStart(a: readonly CondorEvent[], b: readonly CondorEvent[]): number {
  const stage = (events: readonly CondorEvent[]) =>
    Number(events.some(({ code }) => isEnd(code))) - 2 * Number(events.some(({ code }) => isSubmit(code)));
  return (a[0]?.at ?? 0) - (b[0]?.at ?? 0) || stage(a) - stage(b);
}

function mergeExcerpts(excerpts: readonly Excerpt[]): readonly CondorEvent[] {
  const files = excerpts.toSorted((a, b) => a.source - b.source).map(({ events }) => events);
  if (files.length === 1) return files[0] ?? [];
  return interleave(alignTimes(files).sort(byStart));
}

/** The jobs, or clusters, that have had one id, oldest first. Each counts once, however many files hold it. */
export function mergeSources(sources: readonly Source<CondorEvent>[]): JobEvents[] {
  const only = sources.length === 1 ? sources[0] : undefined;
  if (only && isOneJob(only.facts)) return [{ events: only.facts, files: [only.path] }];
  return only ? splitByJob(only.facts).map((events) => ({ events, files: [only.path] })) : mergeSeveral(sources);
}

function mergeSeveral(sources: readonly Source<CondorEvent>[]): JobEvents[] {
  return new Grouping(compact(sources)).jobs().flatMap(({ excerpts }) => {
    const files = [...new Set(excerpts.map(({ source }) => sources[source]?.path ?? ""))].sort();
    // A file that lacks a job's end takes the next submit for a repeat. The merged events can tell the jobs apart.
    return splitByJob(mergeExcerpts(excerpts)).map((events) => ({ events, files }));
  });
}
