import type { Host } from "../../../core/entity.ts";
import { isFinal, type Job, type JobState, type Run, type RunOutcome } from "../../../core/job.ts";
import * as codes from "./codes.ts";
import { type CondorEvent, hasLabels } from "./events.ts";
import { enterState, newJob, newRun, noteHold, slotCount } from "./job.ts";
import type { JobEvents } from "./merge.ts";
import { withPlausibleTimes } from "./plausible-times.ts";

/** HTCondor logs the end of a run first, and the hold or removal that caused it within this long. */
const CAUSE_SECONDS = 5;

/** An event that gives a slot's cores gives its GPUs too, if it has any. */
function takeSlot(run: Run, { cores, gpus }: CondorEvent): void {
  run.cores = slotCount(cores) ?? run.cores;
  run.gpus = slotCount(gpus) ?? run.gpus ?? (cores === undefined ? null : 0);
}

/** Builds a job from its events, in order. */
class JobBuilder {
  private site: string | null = null;
  private machine: string | null = null;
  private openRun: Run | null = null;
  /** The run that has just been lost, for a cause that may be logged next. */
  private lostRun: Run | null = null;
  /** Time queued since the last run; null if the log shows none. */
  private waited: number | null = null;
  /** Whether the true time is unknown: of this event, of the last change of state, and of the open run's start. */
  private untimed = { event: false, since: false, start: false };

  constructor(private readonly job: Job) {}

  apply(event: CondorEvent): void {
    const { job } = this;
    const { code, at } = event;
    this.untimed.event = event.fallbackAt !== undefined;
    if (code === codes.SUBMIT) job.submitted ??= at;
    if (hasLabels(event)) this.takeLabels(event);
    if (isFinal(job.state)) return;
    job.memoryUsedMb = event.memoryUsedMb ?? job.memoryUsedMb;
    job.memoryRequestedMb = event.memoryRequestedMb ?? job.memoryRequestedMb;
    job.cpusUsed = event.cpusUsed ?? job.cpusUsed;
    job.cpusRequested = event.cpusRequested ?? job.cpusRequested;
    job.gpusRequested = event.gpusRequested ?? job.gpusRequested;
    switch (code) {
      case codes.JOB_AD:
        if (job.changes.length > 0) this.place(event.site ?? this.site, event.machine ?? this.machine);
        break;
      case codes.IMAGE_SIZE:
        job.imageSizeKb = event.imageSizeKb ?? job.imageSizeKb;
        break;
      case codes.SUBMIT:
        this.enter(job.state, at);
        break;
      case codes.GLOBUS_SUBMIT:
      case codes.GRID_SUBMIT:
        this.enter(job.state === "Wait" ? "Idle" : job.state, at);
        break;
      case codes.EXECUTE:
        this.execute(event);
        break;
      case codes.EXECUTABLE_ERROR:
      case codes.EVICTED:
      case codes.SHADOW_EXCEPTION:
      case codes.RECONNECT_FAILED:
        this.evict(event);
        break;
      case codes.HELD:
        this.interrupt("held", "Held", event);
        job.holdReason = event.holdReason ?? null;
        job.holdCode = event.holdCode ?? null;
        job.holdSubcode = event.holdSubcode ?? null;
        noteHold(job);
        break;
      case codes.RELEASED:
        this.enter(job.state === "Running" ? "Running" : "Idle", at);
        break;
      case codes.TERMINATED:
        this.terminate(event);
        break;
      case codes.ABORTED:
        this.interrupt("removed", "Removed", event);
        job.ended = at;
    }
  }

  private takeLabels(event: CondorEvent): void {
    const { job } = this;
    job.user = event.user ?? job.user;
    job.group = event.group ?? job.group;
    job.account = event.account ?? job.account;
    job.name = event.name ?? job.name;
    job.dagNode = event.dagNode ?? job.dagNode;
  }

  private enter(state: JobState, at: number): void {
    const { job } = this;
    const { changes, queuedSeconds } = job;
    const before = changes.length;
    const wasQueued = job.state === "Wait" || job.state === "Idle";
    enterState(job, state, at, !this.untimed.event && !this.untimed.since);
    if (changes.length === before) return;
    if (before > 0 && wasQueued) this.waited = (this.waited ?? 0) + job.queuedSeconds - queuedSeconds;
    this.untimed.since = this.untimed.event;
  }

  private place(site: string | null, machine: string | null): void {
    this.site = site;
    this.machine = machine;
    if (this.openRun === null) return;
    this.openRun.site = site;
    this.openRun.machine = machine;
  }

  private addRun(start: number | null): Run {
    const run = newRun(start, this.site, this.machine);
    if (start !== null) run.waitedSeconds = this.waited;
    this.job.runs.push(run);
    this.waited = null;
    this.lostRun = null;
    return run;
  }

  private endRun(run: Run, outcome: RunOutcome, event: CondorEvent): void {
    const { at } = event;
    takeSlot(run, event);
    run.cores ??= slotCount(event.cpusRequested);
    run.reason = event.holdReason ?? event.reason ?? null;
    if (this.untimed.event || this.untimed.start) run.start = run.waitedSeconds = null;
    run.end = at;
    run.outcome = outcome;
    run.seconds = run.start === null ? 0 : Math.max(0, at - run.start);
    run.imageSizeKb = this.job.imageSizeKb;
    this.openRun = null;
  }

  /** An exit counts as a run even where the log holds no start for it. */
  private exit(outcome: RunOutcome, event: CondorEvent): void {
    const run = this.openRun ?? this.addRun(null);
    this.endRun(run, outcome, event);
    run.exitCode = event.exitCode ?? null;
    run.exitSignal = event.exitSignal ?? null;
  }

  /** A run that is still open stays so, and adds no time: its end is unknown. */
  private execute(event: CondorEvent): void {
    this.enter("Running", event.at);
    this.untimed.start = this.untimed.event;
    this.job.starts++;
    this.job.started ??= event.at;
    this.site = event.site ?? null;
    this.machine = event.machine ?? null;
    this.openRun = this.addRun(event.at);
    takeSlot(this.openRun, event);
  }

  private evict(event: CondorEvent): void {
    const { job, openRun } = this;
    if (event.cpuSeconds !== undefined) job.cpuSeconds = (job.cpuSeconds ?? 0) + event.cpuSeconds;
    if (event.requeued) {
      this.exit("requeued", event);
    } else if (openRun) {
      this.endRun(openRun, "evicted", event);
      if (event.code === codes.SHADOW_EXCEPTION) openRun.aborted = true;
      if (event.code === codes.EVICTED || event.code === codes.SHADOW_EXCEPTION) this.lostRun = openRun;
    }
    this.enter(job.state === "Held" ? "Held" : "Wait", event.at);
  }

  private interrupt(outcome: RunOutcome, state: JobState, event: CondorEvent): void {
    const { openRun, lostRun } = this;
    const { at } = event;
    if (openRun) {
      this.endRun(openRun, outcome, event);
    } else if (lostRun?.end && Math.abs(at - lostRun.end) <= CAUSE_SECONDS) {
      lostRun.outcome = outcome;
      lostRun.reason = event.holdReason ?? event.reason ?? lostRun.reason;
    }
    this.lostRun = null;
    this.enter(state, at);
  }

  private terminate(event: CondorEvent): void {
    const { job } = this;
    this.exit(event.exitCode === 0 ? "succeeded" : "failed", event);
    this.enter("Completed", event.at);
    job.ended = event.at;
    job.exitCode = event.exitCode ?? null;
    job.exitSignal = event.exitSignal ?? null;
    job.cpuSeconds = event.cpuSeconds ?? job.cpuSeconds;
  }
}

/** Null if none of the events is one that creates a job. */
export function jobOf(id: string, { events, files }: JobEvents, host: Host): Job | null {
  const job = newJob(id, host.name, files);
  const builder = new JobBuilder(job);
  for (const event of withPlausibleTimes(events)) builder.apply(event);
  return job.changes.length > 0 ? job : null;
}
