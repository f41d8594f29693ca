import type { Host } from "../../../core/entity.ts";
import type { Job, JobState, Run } from "../../../core/job.ts";

export function newJob(id: string, host: string, files: string[]): Job {
  return {
    host,
    system: "condor",
    id,
    state: "Wait",
    since: 0,
    exitCode: null,
    exitSignal: null,
    submitted: null,
    started: null,
    ended: null,
    starts: 0,
    site: null,
    machine: null,
    user: null,
    group: null,
    account: null,
    queue: null,
    name: null,
    dagNode: null,
    holdReason: null,
    holdCode: null,
    holdSubcode: null,
    imageSizeKb: null,
    memoryUsedMb: null,
    memoryRequestedMb: null,
    cpusUsed: null,
    cpusRequested: null,
    cpuSeconds: null,
    queuedSeconds: 0,
    runningSeconds: 0,
    heldSeconds: 0,
    gpusRequested: null,
    waitReason: null,
    estimatedStart: null,
    runs: [],
    changes: [],
    files,
  };
}

/** Submitted on hold, and waiting for input to be spooled: steps of submitting, and no trouble once they are over. */
const ROUTINE_HOLDS: readonly (number | null)[] = [15, 16];
const MAX_SLOT_COUNT = 100_000;

/** Cores or GPUs, if a slot could hold that many. */
export function slotCount(count: number | null | undefined): number | null {
  return typeof count === "number" && count >= 0 && count <= MAX_SLOT_COUNT ? count : null;
}

export function newRun(start: number | null, site: string | null, machine: string | null): Run {
  return {
    site,
    machine,
    start,
    end: null,
    outcome: null,
    seconds: 0,
    waitedSeconds: null,
    exitCode: null,
    exitSignal: null,
    imageSizeKb: null,
    cores: null,
    gpus: null,
    reason: null,
  };
}

/** `isTimed` is false if the time spent in the state before is unknown. */
export function enterState(job: Job, state: JobState, at: number, isTimed = true): void {
  if (job.changes.length > 0) {
    if (state === job.state) return;
    const seconds = isTimed ? Math.max(0, at - job.since) : 0;
    if (job.state === "Running") job.runningSeconds += seconds;
    else if (job.state === "Held") job.heldSeconds += seconds;
    else job.queuedSeconds += seconds;
  }
  job.state = state;
  job.since = at;
  job.changes.push({ state, at });
}

/** Keeps the present hold with the change of state, where it outlasts a release. */
export function noteHold({ changes, holdCode, holdSubcode, holdReason }: Job): void {
  const change = changes.at(-1);
  if (change && !ROUTINE_HOLDS.includes(holdCode)) change.hold = { holdCode, holdSubcode, holdReason };
}

/** Fills in what neither a log nor an ad has said of the runs. */
export function finishJob(job: Job, host: Host): Job {
  for (const run of job.runs) {
    run.site ??= host.site;
    run.cores ??= slotCount(job.cpusRequested);
    run.gpus ??= slotCount(job.gpusRequested);
  }
  const lastRun = job.runs.at(-1);
  job.site = lastRun?.site ?? null;
  job.machine = lastRun?.machine ?? null;
  return job;
}
