import type { Host, Source } from "../../../core/entity.ts";
import { isFinal, type Job, type JobState, type StateChange } from "../../../core/job.ts";
import { sumOf } from "../../../core/rows.ts";
import type { Attempt, JobFact } from "./facts.ts";
import { type Merged, mergeAttempts, timeOf } from "./merge.ts";
import { runsOf, type SlurmRun } from "./runs.ts";
import { jobStateOf, outcomeOf } from "./states.ts";

export interface SlurmJob extends Job {
  runs: SlurmRun[];
  requestedWallSeconds: number | null;
}

/** A requeue submits the job again at once. After a longer pause the ids have wrapped, and this is another job. */
const MAX_REQUEUE_SECONDS = 86_400;

function isAnotherJob(previous: Attempt, next: Attempt): boolean {
  if (previous.range !== undefined || next.range !== undefined) return true;
  if (previous.user && next.user && previous.user !== next.user) return true;
  return previous.end !== undefined && timeOf(next) > previous.end + MAX_REQUEUE_SECONDS;
}

/** Slurm keeps no time for a hold or a release, so a job that is held counts as held since it was last queued. */
function changesOf(attempts: readonly Attempt[], state: JobState, ended: number | undefined): StateChange[] {
  const changes: StateChange[] = [];
  const enter = (state: JobState, at: number | undefined) => {
    const last = changes.at(-1);
    if (at !== undefined && last?.state !== state) changes.push({ state, at: Math.max(at, last?.at ?? at) });
  };
  for (const [place, { submit, start, end, ran, state: slurmState }] of attempts.entries()) {
    const isLast = place === attempts.length - 1;
    if (attempts[place - 1]?.state !== "RESIZING") enter(isLast && !ran && state === "Held" ? "Held" : "Idle", submit);
    if (ran) enter("Running", start);
    if (isLast) enter(state, ended ?? changes.at(-1)?.at);
    else if (outcomeOf(slurmState) && attempts[place + 1]?.submit === undefined) enter("Idle", end);
  }
  return changes;
}

function resolveJob(id: string, attempts: Merged[], facts: readonly JobFact[], host: Host): SlurmJob {
  const [first, last] = [attempts[0], attempts.at(-1)] as [Merged, Merged];
  const listed = facts.filter((fact) => fact.type === "waiting").findLast(({ submit }) => submit === last.submit);
  const waiting = last.state === "PENDING" ? (listed ?? { ...last, estimatedStart: undefined }) : undefined;
  const state = jobStateOf(last.state, waiting?.reason);
  const steps = facts.filter((fact) => fact.type === "step");
  const runs = runsOf(attempts, steps, host.site ?? host.name);
  const run = runs.at(-1);
  const closing = isFinal(state) && last.ran ? run : undefined;
  const ended = last.end ?? closing?.end ?? undefined;
  const changes = changesOf(attempts, state, ended);
  const secondsIn = (state: JobState) =>
    sumOf(changes.entries(), ([place, change]) =>
      change.state === state ? (changes[place + 1]?.at ?? change.at) - change.at : 0,
    );
  return {
    host: host.name,
    system: "slurm",
    id: last.range === undefined ? id : `${id}_[${last.range}]`,
    state,
    since: changes.at(-1)?.at ?? 0,
    exitCode: closing?.exitCode ?? null,
    exitSignal: closing?.exitSignal ?? null,
    submitted: first.submit ?? null,
    started: run?.start ?? null,
    ended: isFinal(state) ? (ended ?? null) : null,
    starts: runs.length,
    site: last.cluster ?? run?.site ?? null,
    machine: run?.machine ?? null,
    user: last.user ?? null,
    group: last.group ?? null,
    account: last.account ?? null,
    queue: last.partition ?? null,
    name: last.name ?? null,
    dagNode: null,
    holdReason: state === "Held" ? (waiting?.reason ?? last.reason ?? last.state) : null,
    holdCode: null,
    holdSubcode: null,
    imageSizeKb: null,
    memoryUsedMb: run?.memoryKb ? Math.round(run.memoryKb / 1024) : null,
    memoryRequestedMb: last.memoryRequestedMb ?? null,
    cpusUsed: run?.cpuSeconds && run.seconds ? Math.round((run.cpuSeconds / run.seconds) * 100) / 100 : null,
    cpusRequested: last.cpusRequested ?? last.cores ?? null,
    gpusRequested: last.gpusRequested || last.gpus || null,
    waitReason: waiting?.reason ?? null,
    estimatedStart: waiting?.estimatedStart ?? null,
    cpuSeconds: Math.round(sumOf(runs, ({ cpuSeconds }) => cpuSeconds ?? 0) * 1000) / 1000 || null,
    queuedSeconds: secondsIn("Idle"),
    runningSeconds: secondsIn("Running"),
    heldSeconds: secondsIn("Held"),
    runs,
    changes,
    files: [...new Set(attempts.map(({ path }) => path))].sort(),
    requestedWallSeconds: last.limitSeconds ?? null,
  };
}

export function resolveJobs(id: string, sources: readonly Source<JobFact>[], host: Host): SlurmJob[] {
  const facts = sources.flatMap((source) => source.facts);
  const jobs: Merged[][] = [];
  for (const attempts of mergeAttempts(sources, facts)) {
    for (const [place, attempt] of attempts.entries()) {
      const previous = attempts[place - 1];
      if (previous && !isAnotherJob(previous, attempt)) jobs.at(-1)?.push(attempt);
      else jobs.push([attempt]);
    }
  }
  const resolved = jobs.map((attempts) => resolveJob(id, attempts, facts, host));
  return resolved.sort((a, b) => (a.submitted ?? a.since) - (b.submitted ?? b.since) || a.since - b.since);
}
