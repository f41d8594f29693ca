import { compareText, type Host, type Source } from "../../../core/entity.ts";
import { isFinal, type Job, type JobState } from "../../../core/job.ts";
import { type Absence, isNewer, type JobFact, type JobRecord, type QstatJob, type SnapshotRef } from "./facts.ts";
import { isArrayParent, isSameDomain } from "./ids.ts";
import { applyLiveView } from "./live.ts";
import { mergeRecords } from "./merge.ts";
import { exitSignalOf, type PbsRun, runsOf } from "./runs.ts";
import { eventTimes, type Summary, summarize } from "./summary.ts";

export interface PbsJob extends Job {
  runs: PbsRun[];
  cores: number | null;
  wallSeconds: number | null;
  requestedWallSeconds: number | null;
  /** The time of the latest `qstat` snapshot that lists the job. */
  lastListed: number | null;
  /** Set while all that shows the job to be over is that the snapshot of this time no longer lists it. */
  unlisted: number | null;
  /** Its Q record named only the queue and no snapshot lists it, so nothing told whose it was until it started. */
  describedAtStart?: true;
  /** Of a live array's parent: the waiting subjobs that its latest listing left out. */
  waitingSubjobs?: number;
}

interface LatestListing extends SnapshotRef {
  listed: QstatJob;
}

/** The facts of one job. Servers that share a short name can each have a job under one entity id. */
interface JobFacts {
  domain: string;
  files: JobRecord[][];
  paths: string[];
  seen: LatestListing | undefined;
}

/** The most servers that are told apart under one entity id. Any more are merged with the last, to bound the search. */
const MAX_SERVERS = 20;

/** The newer listing wins, except that a moved job's old server has nothing more to say of it. */
function supersedes(next: QstatJob, known: QstatJob | undefined): boolean {
  if (next.moved && known?.moved && next.moved !== known.moved) return next.moved === "in";
  return next.at >= (known?.at ?? next.at);
}

export function groupByJob(sources: readonly Source<JobFact>[]): JobFacts[] {
  const jobs: JobFacts[] = [];
  for (const { path, version, facts } of sources) {
    const inThisFile: JobFacts[] = [];
    for (const fact of facts) {
      if (fact.type === "unlisted") continue;
      const domain = ("domain" in fact && fact.domain) || "";
      let job = jobs.find((known) => known.domain === domain || isSameDomain(known.domain, domain));
      if (jobs.length === MAX_SERVERS) job ??= jobs.at(-1);
      if (!job) {
        job = { domain, files: [], paths: [], seen: undefined };
        jobs.push(job);
      }
      if (domain.length > job.domain.length) job.domain = domain;
      if ("fileStart" in fact) {
        if (!inThisFile.includes(job)) {
          inThisFile.push(job);
          job.files.push([]);
          if (job.paths.at(-1) !== path) job.paths.push(path);
        }
        job.files.at(-1)?.push(fact);
      } else if (fact.type === "listed" && supersedes(fact, job.seen?.listed)) {
        job.seen = { at: fact.at, path, version, listed: fact };
      }
    }
  }
  return jobs.sort((a, b) => compareText(a.domain, b.domain));
}

function secondsIn(state: JobState, { changes }: Summary): number {
  let seconds = 0;
  for (let index = 1; index < changes.length; index++) {
    const from = changes[index - 1];
    if (from?.state === state) seconds += (changes[index]?.at ?? from.at) - from.at;
  }
  return seconds;
}

function megabytes(kilobytes: number | undefined): number | null {
  return kilobytes === undefined ? null : Math.round(kilobytes / 1024);
}

function resolveJob(entityId: string, facts: JobFacts, absence: Absence | undefined, host: Host): PbsJob {
  const site = host.site ?? host.name;
  const records = mergeRecords(facts.files);
  const times = eventTimes(records);
  const job = summarize(records, times, isArrayParent(entityId));
  const runs = runsOf(records, times, job, site);
  const { seen, paths } = facts;
  const unlistedAt = seen && absence && isNewer(absence, seen) ? absence.at : undefined;
  const isUnlisted = seen !== undefined && applyLiveView(job, runs, records, seen.listed, unlistedAt, site);
  const { latest, closing, state } = job;
  const exit = isFinal(state) ? closing?.exit : undefined;
  const lastRun = runs.at(-1);
  const isBare = records[0]?.type === "Q" && records[0].user === undefined && records[0].cores === undefined;
  const waiting = !isFinal(state) && state === seen?.listed.state ? seen.listed : undefined;
  const resolved: PbsJob = {
    host: host.name,
    system: "pbs",
    id: entityId + facts.domain,
    state,
    since: job.changes.at(-1)?.at ?? 0,
    exitCode: exit ?? null,
    exitSignal: exitSignalOf(exit),
    submitted: job.submitted ?? null,
    started: job.started ?? null,
    ended: job.ended ?? null,
    starts: runs.filter((run) => run.start !== null).length,
    site: lastRun ? site : null,
    machine: lastRun?.machine ?? null,
    user: latest.user ?? null,
    group: latest.group ?? null,
    account: latest.account ?? null,
    queue: latest.queue ?? null,
    name: latest.name ?? null,
    dagNode: null,
    holdReason: (seen?.listed.state === "Held" && seen.listed.comment) || null,
    holdCode: null,
    holdSubcode: null,
    imageSizeKb: closing?.virtualKb ?? null,
    memoryUsedMb: megabytes(closing?.memoryKb),
    memoryRequestedMb: megabytes(latest.memoryAskedKb),
    cpusUsed: closing?.wall && closing.cpu !== undefined ? Math.round((closing.cpu / closing.wall) * 100) / 100 : null,
    cpusRequested: latest.cores ?? null,
    gpusRequested: latest.gpus ?? null,
    waitReason: waiting?.comment ?? null,
    estimatedStart: waiting?.estimatedStart ?? null,
    cpuSeconds: closing?.cpu ?? null,
    queuedSeconds: secondsIn("Idle", job),
    runningSeconds: secondsIn("Running", job),
    heldSeconds: secondsIn("Held", job),
    runs,
    changes: job.changes,
    files: seen && !paths.includes(seen.path) ? [...paths, seen.path].sort() : paths,
    cores: latest.cores ?? null,
    wallSeconds: closing?.wall ?? null,
    requestedWallSeconds: latest.wallAsked ?? null,
    lastListed: (seen && Math.max(seen.at, absence?.listedAt ?? 0)) || null,
    unlisted: isUnlisted ? (unlistedAt ?? null) : null,
  };
  if (isBare && !seen) resolved.describedAtStart = true;
  if (!isFinal(state) && seen?.listed.waitingSubjobs) resolved.waitingSubjobs = seen.listed.waitingSubjobs;
  return resolved;
}

/** More than one job only where two servers share a short name. */
export function resolveJobs(entityId: string, sources: readonly Source<JobFact>[], host: Host): PbsJob[] {
  let absence: Absence | undefined;
  for (const { facts } of sources) if (facts[0] && "version" in facts[0]) absence = facts[0];
  return groupByJob(sources).map((facts) => resolveJob(entityId, facts, absence, host));
}

/** Keeps the latest listing for each spelling of the id and each side of a move: the others change nothing. */
export function dropOldListings(sources: readonly Source<JobFact>[]): Source<JobFact>[] {
  const latest = new Map<string, QstatJob>();
  const keyOf = ({ domain, moved }: QstatJob) => `${domain} ${moved}`;
  for (const { facts } of sources) {
    for (const fact of facts)
      if ("state" in fact && supersedes(fact, latest.get(keyOf(fact)))) latest.set(keyOf(fact), fact);
  }
  const isKept = (fact: JobFact) => !("state" in fact) || latest.get(keyOf(fact)) === fact;
  return sources.map((source) => ({ ...source, facts: source.facts.filter(isKept) })).filter(({ facts }) => facts[0]);
}
