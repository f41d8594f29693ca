import { isFinal } from "../../../core/job.ts";
import { asZoneOffset, type JobRecord, type LiveState, type QstatJob, stampEpoch } from "./facts.ts";
import { endRun, finalOutcome, newRun, type PbsRun } from "./runs.ts";
import { type Summary, takeLatest } from "./summary.ts";

/** How far stamps are ahead of the true time, as they are when the zone is wrong. */
function zoneError(records: readonly JobRecord[]): number {
  for (const record of records.toReversed()) {
    const anchor = stampEpoch(record);
    const lead = anchor ? asZoneOffset(record.at - anchor) : null;
    if (lead !== null) return lead;
  }
  return 0;
}

function enter(job: Summary, state: LiveState, at: number): void {
  const last = job.changes.at(-1);
  if (last?.state !== state) job.changes.push({ state, at: Math.max(at, last?.at ?? at) });
  job.state = state;
}

/** Whether the listed start is that of a run that accounting has already seen end. */
function isOfEndedRun(seen: QstatJob, runs: readonly PbsRun[], lead: number): boolean {
  const end = runs.at(-1)?.end ?? null;
  // In a wrong zone, times that qstat prints as text are ahead as the stamps are.
  return end !== null && seen.start !== undefined && seen.start - Math.max(0, lead) <= end;
}

/** A text snapshot is dated by its file, which can be much younger than what it says. */
function isOutdated(seen: QstatJob, job: Summary, lastChange: number, ranBefore: boolean): boolean {
  if (seen.at < lastChange) return true;
  if (seen.state === "Running" ? ranBefore : seen.moved === "out" && job.state === "Running") return true;
  if (isFinal(job.state)) return !(seen.state === "Running" && (seen.start ?? 0) > (job.ended ?? lastChange));
  const isWaiting = seen.state === "Idle" || seen.state === "Held";
  return job.state === "Running" && isWaiting && seen.mtime !== undefined && seen.mtime < lastChange;
}

function applyListing(job: Summary, runs: PbsRun[], seen: QstatJob, ranBefore: boolean, site: string): void {
  const hasRun = seen.state === "Running" || (isFinal(seen.state) && seen.start !== undefined && !ranBefore);
  const queued = seen.ctime ?? seen.qtime;
  if (job.changes.length === 0 && queued !== undefined) enter(job, "Idle", Math.min(queued, seen.start ?? queued));
  if (hasRun && runs.at(-1)?.end !== null) {
    const run = newRun(site, seen.start ?? null, seen);
    if (runs.length === 0 && seen.start && queued) run.waitedSeconds = Math.max(0, seen.start - queued);
    runs.push(run);
    job.started = seen.start ?? job.started;
    enter(job, "Running", seen.start ?? seen.mtime ?? seen.at);
  }
  job.ended = isFinal(seen.state) ? (seen.end ?? seen.mtime) : undefined;
  job.closing = isFinal(seen.state) || seen.state === "Running" ? seen : undefined;
  enter(job, seen.state, job.ended ?? seen.mtime ?? seen.at);
  const run = runs.at(-1);
  if (run?.end === null && hasRun && job.ended !== undefined) {
    endRun(run, job.ended, finalOutcome(seen.state, seen.exit), seen);
  }
}

/**
 * Brings a job that accounting may know up to its latest listing, and then to the time when it was no longer
 * listed. Returns whether that absence is all that shows it to be over.
 */
export function applyLiveView(
  job: Summary,
  runs: PbsRun[],
  records: readonly JobRecord[],
  seen: QstatJob,
  unlistedAt: number | undefined,
  site: string,
): boolean {
  const lead = zoneError(records);
  const lastChange = (job.changes.at(-1)?.at ?? Number.NEGATIVE_INFINITY) - lead;
  const ranBefore = isOfEndedRun(seen, runs, lead);
  job.submitted = records.some((record) => record.ctime) ? job.submitted : (seen.ctime ?? job.submitted ?? seen.qtime);
  const followsMove = seen.moved === "in" && records.at(-1)?.type === "M";
  const outdated = !followsMove && isOutdated(seen, job, lastChange, ranBefore);
  const olderFirst = outdated || seen.abridged ? [seen, job.latest] : [job.latest, seen];
  job.latest = {};
  for (const values of olderFirst) takeLatest(job.latest, values);
  if (!outdated) applyListing(job, runs, seen, ranBefore, site);

  if (unlistedAt === undefined || isFinal(job.state)) return false;
  // Torque's Q record has no epoch time, so in a wrong zone it can seem to be later than any snapshot.
  if (unlistedAt < lastChange && records.some(stampEpoch)) return false;
  enter(job, job.state === "Running" ? "Completed" : "Removed", unlistedAt);
  job.closing = undefined;
  return true;
}
