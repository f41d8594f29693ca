import type { Host, Source } from "../../../core/entity.ts";
import { isFinal, type Job } from "../../../core/job.ts";
import { addAdRuns } from "./ad-runs.ts";
import { isEnd, SUBMIT } from "./codes.ts";
import { compact } from "./compact.ts";
import type { CondorEvent } from "./events.ts";
import { enterState, finishJob, newJob, noteHold } from "./job.ts";
import { type CondorFact, compactAds, groupAds, isJobAd, type JobAd, type JobAds, scheddOf } from "./job-ad.ts";
import { jobOf } from "./job-builder.ts";
import { type JobEvents, mergeSources } from "./merge.ts";

/** How far a log's time for a step may be from an ad's. */
const SLACK_SECONDS = 60;
/** A cluster may make a job long after the only times that a listing without `ServerTime` gives for it. */
const UNDATED_LISTING_SECONDS = 7 * 86_400;
const ZONE_STEP_SECONDS = 900;
const MAX_ZONE_ERROR_SECONDS = 26 * 3600;

const holdsAds = (source: Source<CondorFact>): source is Source<JobAd> => isJobAd(source.facts[0]);
const holdsEvents = (source: Source<CondorFact>): source is Source<CondorEvent> => !holdsAds(source);

export function compactFacts(sources: readonly Source<CondorFact>[]): Source<CondorFact>[] {
  const [events, ads] = [compact(sources.filter(holdsEvents)), compactAds(sources.filter(holdsAds))];
  return sources.map((source) => (holdsAds(source) ? ads.shift() : events.shift()) ?? source);
}

function namesOtherSchedd(submit: CondorEvent | undefined, ad: JobAd): boolean {
  const [logged, named] = [submit?.schedd?.split("/")[1], scheddOf(ad)?.split("@").at(-1)];
  return Boolean(logged && named && logged.split(".")[0] !== named.split(".")[0]);
}

/** Null if they are not of one job. `shift` corrects a log that was read in the wrong zone. */
function compare({ events }: JobEvents, ad: JobAd): { distance: number; shift: number } | null {
  const submit = events.find(({ code }) => code === SUBMIT);
  const first = (submit ?? events[0])?.at ?? 0;
  const lag = first - (ad.submitted ?? first);
  const end = events.find(({ code }) => isEnd(code))?.at;
  const endLag = end !== undefined && ad.ended !== undefined && !ad.isEpoch ? end - ad.ended : undefined;
  const isNear = (seconds: number | undefined, to: number) => Math.abs((seconds ?? to) - to) <= SLACK_SECONDS;
  const zoneError = Math.round((endLag ?? 0) / ZONE_STEP_SECONDS) * ZONE_STEP_SECONDS;
  const agrees = isNear(lag, zoneError) && isNear(endLag, zoneError) && Math.abs(zoneError) <= MAX_ZONE_ERROR_SECONDS;
  // A schedd can be given any name, so another name alone does not prove another job.
  if (namesOtherSchedd(submit, ad)) return agrees && zoneError === 0 ? { distance: Infinity, shift: 0 } : null;
  if (agrees) return { distance: Math.abs(lag), shift: -zoneError };
  const isOpen = ad.isEpoch || !isFinal(ad.state);
  const latest = ad.listedAt ?? ad.since + (isOpen && !ad.isEpoch ? UNDATED_LISTING_SECONDS : 0);
  const isInTime = first <= Math.max(latest, ad.since) + SLACK_SECONDS || (isOpen && !submit);
  return lag >= -SLACK_SECONDS && isInTime ? { distance: Math.abs(lag), shift: 0 } : null;
}

function decidesState(ad: JobAd, logged: Job | null): boolean {
  if (!logged || isFinal(logged.state)) return !logged;
  return ad.isEpoch ? ad.since > logged.since + SLACK_SECONDS : isFinal(ad.state) || ad.since > logged.since;
}

/** Brings the job to the ad's state, by way of the runs that its log does not have. */
function takeState(job: Job, ad: JobAd): void {
  const loggedUntil = job.changes.at(-1)?.at ?? -Infinity;
  if (job.changes.length === 0 && ad.submitted !== undefined) enterState(job, "Wait", ad.submitted);
  for (const run of job.runs) {
    if (run.start !== null && run.start > loggedUntil) {
      const isFirst = run === job.runs[0] && job.changes.length === 1;
      if (isFirst) run.waitedSeconds = Math.max(0, run.start - job.since);
      enterState(job, "Running", Math.max(run.start, job.since));
    }
    // The ad's state begins as the last run ends, unless the job waited or was held in between.
    const isFollowed = run !== job.runs.at(-1) || (run.end ?? Infinity) < ad.since - SLACK_SECONDS;
    if (run.end !== null && run.end > loggedUntil && isFollowed) {
      enterState(job, run.outcome === "held" ? "Held" : "Wait", Math.max(run.end, job.since));
    }
  }
  enterState(job, ad.state, Math.max(ad.ended ?? ad.since, job.since));
  job.since = ad.since;
  job.ended = ad.ended ?? null;
  job.exitCode = ad.exitCode ?? null;
  job.exitSignal = ad.exitSignal ?? null;
  job.starts = ad.starts ?? job.starts;
  if (ad.state !== "Held") return;
  [job.holdReason, job.holdCode, job.holdSubcode] = [
    ad.holdReason ?? null,
    ad.holdCode ?? null,
    ad.holdSubcode ?? null,
  ];
  noteHold(job);
}

/** The ad names the job, and fills in what its log does not have. A loop over the names would be far slower. */
function takeDetails(job: Job, ad: JobAd): void {
  job.user = ad.user ?? job.user;
  job.group = ad.group ?? job.group;
  job.account = ad.account ?? job.account;
  job.name = ad.name ?? job.name;
  job.submitted ??= ad.submitted ?? null;
  job.started ??= ad.started ?? null;
  job.dagNode ??= ad.dagNode ?? null;
  job.holdReason ??= ad.holdReason ?? null;
  job.holdCode ??= ad.holdCode ?? null;
  job.holdSubcode ??= ad.holdSubcode ?? null;
  job.imageSizeKb ??= ad.imageSizeKb ?? null;
  job.memoryUsedMb ??= ad.memoryUsedMb ?? null;
  job.memoryRequestedMb ??= ad.memoryRequestedMb ?? null;
  job.cpusUsed ??= ad.cpusUsed ?? null;
  job.cpusRequested ??= ad.cpusRequested ?? null;
  job.gpusRequested ??= ad.gpusRequested ?? null;
  job.cpuSeconds ??= ad.cpuSeconds ?? null;
}

function withAds(id: string, host: Host, logged: Job | null, ads: JobAds): Job {
  const job = logged ?? newJob(id, host.name, []);
  const ad = ads.newest;
  const decides = decidesState(ad, logged);
  // A log that begins in mid-life has missed some starts.
  if (job.submitted === null) job.starts = Math.max(job.starts, ad.starts ?? 0);
  addAdRuns(job.runs, ads, !decides);
  if (decides) takeState(job, ad);
  takeDetails(job, ad);
  if (job.state === "Wait" || job.state === "Idle") job.waitReason = ad.waitReason ?? null;
  job.files = logged || ads.files.length > 1 ? [...new Set([...job.files, ...ads.files])].sort() : ads.files;
  return job;
}

/** Gives each job's ads to the logged job that fits them best. */
function joined(id: string, host: Host, sources: Source<CondorEvent>[], allAds: JobAds[]): (Job | null)[] {
  if (sources.length === 0 && allAds.length === 1) return allAds.map((ads) => withAds(id, host, null, ads));
  const logs = mergeSources(sources);
  const candidates = allAds.flatMap((ads) =>
    logs.flatMap((log) => {
      const match = compare(log, ads.newest);
      return match ? [{ ads, log, ...match }] : [];
    }),
  );
  const [logsLeft, adsLeft] = [new Set(logs), new Set(allAds)];
  const jobs: (Job | null)[] = [];
  for (const { ads, log, shift } of candidates.sort((a, b) => a.distance - b.distance || 0)) {
    if (!logsLeft.has(log) || !adsLeft.delete(ads)) continue;
    logsLeft.delete(log);
    const events = shift === 0 ? log.events : log.events.map((event) => ({ ...event, at: event.at + shift }));
    jobs.push(withAds(id, host, jobOf(id, { ...log, events }, host), ads));
  }
  for (const log of logsLeft) jobs.push(jobOf(id, log, host));
  for (const ads of adsLeft) jobs.push(withAds(id, host, null, ads));
  const beginOf = (job: Job | null) => job?.submitted ?? job?.changes[0]?.at ?? 0;
  return jobs.sort((a, b) => beginOf(a) - beginOf(b));
}

/** The jobs that have had one id, oldest first. Each counts once, in however many logs and ads it appears. */
export function resolveJobs(id: string, sources: readonly Source<CondorFact>[], host: Host): Job[] {
  const found = sources.every(holdsEvents)
    ? mergeSources(sources).map((log) => jobOf(id, log, host))
    : joined(id, host, sources.filter(holdsEvents), groupAds(sources.filter(holdsAds)));
  const jobs: Job[] = [];
  for (const job of found) if (job) jobs.push(finishJob(job, host));
  return jobs;
}
