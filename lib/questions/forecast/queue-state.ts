import { logTime } from "../../core/finish/range.ts";
import { type Request, STEP_SECONDS } from "../../core/queue-events.ts";
import type { QueueEvent, QueueWindow } from "./queue-history.ts";

const START_RATE_MEMORY_STEPS = (2 * 3600) / STEP_SECONDS;
const PEAK_MEMORY_STEPS = (14 * 86_400) / STEP_SECONDS;
/** Jobs that are queued with no longer pause than this are one burst. */
const BURST_GAP_STEPS = 120 / STEP_SECONDS;

const coresOf = (request: Request) => request.cores || 1;

/** Running figures of a set of jobs: all of them, a queue's, a user's, those of one shape or of one request. */
export class Tally {
  waiting = 0;
  waitingCores = 0;
  waitingCoreSeconds = 0;
  runningCores = 0;
  /** The most cores that ran at once lately, which stands for the size of the cluster or for a user's limit. */
  peakCores = 0;
  starts = 0;
  /** Moving averages of the logarithm of the wait: over the last two starts or so, and over the last dozen. */
  lastWaits = logTime(0);
  usualWait = logTime(0);
  lastStart: number;
  lastQueued: number;
  private queuedSteps = 0;
  private startRate = 0;
  private burstJobs = 0;

  constructor(firstStep: number) {
    this.lastStart = firstStep;
    this.lastQueued = firstStep;
  }

  /** Of the waiting jobs, in steps. */
  meanAge(step: number): number {
    return this.waiting > 0 ? step - this.queuedSteps / this.waiting : 0;
  }

  /** Grows with the time that so many jobs would take to start at the recent rate. */
  timeToStart(jobs: number, step: number): number {
    return jobs / (0.1 + this.recentStarts(step));
  }

  /** The jobs of the burst that a job queued now would join. */
  burst(step: number): number {
    return step - this.lastQueued > BURST_GAP_STEPS ? 0 : this.burstJobs;
  }

  addWaiting(request: Request, queuedStep: number, jobs: number): void {
    this.waiting += jobs;
    this.waitingCores += jobs * coresOf(request);
    this.waitingCoreSeconds += jobs * coresOf(request) * request.walltime;
    this.queuedSteps += jobs * queuedStep;
  }

  noteQueued({ step, jobs }: QueueEvent): void {
    this.burstJobs = this.burst(step) + jobs;
    this.lastQueued = step;
  }

  noteStart({ step, jobs }: QueueEvent, logWait: number): void {
    this.starts++;
    this.lastWaits += (logWait - this.lastWaits) * Math.max(1 / 2, 1 / this.starts);
    this.usualWait += (logWait - this.usualWait) * Math.max(1 / 12, 1 / this.starts);
    if (step !== this.lastStart) {
      this.startRate = this.recentStarts(step);
      this.peakCores *= Math.exp((this.lastStart - step) / PEAK_MEMORY_STEPS);
    }
    this.startRate += jobs;
    this.lastStart = step;
  }

  private recentStarts(step: number): number {
    return this.startRate * Math.exp((this.lastStart - step) / START_RATE_MEMORY_STEPS);
  }
}

export type Tallies = [site: Tally, queue: Tally, user: Tally, shape: Tally, same: Tally];

/** Cores and wall time go by powers of four. */
export function shapeOf({ queue, cores, walltime }: Request): string {
  return `${[cores, walltime].map((amount) => Math.ceil(Math.log2(amount || 1) / 2))} ${queue}`;
}

/** What waits and runs, as events are played step by step. */
export class QueueState {
  /** The waiting jobs of each request, by the step in which they were queued. */
  readonly waiting = new Map<Request, Map<number, number>>();
  private readonly shared = new Map<string, Tally>();
  private readonly byRequest = new Map<Request, Tallies>();
  private readonly firstStep: number;

  constructor({ firstStep, levels }: QueueWindow) {
    this.firstStep = firstStep;
    for (const [request, { waiting, running }] of levels) {
      this.addWaiting(request, firstStep, waiting);
      this.addRunning(request, running);
    }
  }

  tallies(request: Request): Tallies {
    let tallies = this.byRequest.get(request);
    if (!tallies) {
      const named = (name: string) => {
        const tally = this.shared.get(name) ?? new Tally(this.firstStep);
        this.shared.set(name, tally);
        return tally;
      };
      const [queue, user, shape] = [`queue ${request.queue}`, `user ${request.user}`, `shape ${shapeOf(request)}`];
      tallies = [named("site"), named(queue), named(user), named(shape), new Tally(this.firstStep)];
      this.byRequest.set(request, tallies);
    }
    return tallies;
  }

  /** Plays all the events of one step. */
  play(events: readonly QueueEvent[]): void {
    for (const event of events) {
      const { type, request, jobs } = event;
      if (type !== "ended") this.addWaiting(event.waitedAs, event.queuedStep, type === "queued" ? jobs : -jobs);
      if (type === "queued") for (const tally of this.tallies(request)) tally.noteQueued(event);
      else if (type === "ended") this.addRunning(request, -jobs);
      else if (type === "started") {
        this.addRunning(request, jobs);
        const logWait = logTime(event.waitSeconds);
        for (const tally of this.tallies(request)) tally.noteStart(event, logWait);
      }
    }
    // Only now, as a job that ended within the step made room for one that started.
    for (const { type, request } of events) {
      if (type !== "started") continue;
      for (const tally of this.tallies(request)) tally.peakCores = Math.max(tally.peakCores, tally.runningCores);
    }
  }

  private addRunning(request: Request, jobs: number): void {
    for (const tally of this.tallies(request)) tally.runningCores += jobs * coresOf(request);
  }

  private addWaiting(request: Request, queuedStep: number, jobs: number): void {
    const step = Math.max(queuedStep, this.firstStep);
    for (const tally of this.tallies(request)) tally.addWaiting(request, step, jobs);
    const bySteps = this.waiting.get(request) ?? new Map<number, number>();
    const left = (bySteps.get(step) ?? 0) + jobs;
    if (left === 0) bySteps.delete(step);
    else bySteps.set(step, left);
    if (bySteps.size === 0) this.waiting.delete(request);
    else this.waiting.set(request, bySteps);
  }
}
