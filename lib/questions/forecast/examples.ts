import { logTime } from "../../core/finish/range.ts";
import { type Request, STEP_SECONDS } from "../../core/queue-events.ts";
import { featuresOf, type Waiter } from "./features.ts";
import type { QueueEvent, QueueWindow } from "./queue-history.ts";
import { QueueState } from "./queue-state.ts";

/** A job that has waited is an example again at each of these ages: a minute, four minutes, and so on to 11 days. */
const AGES = Array.from({ length: 8 }, (_, power) => (60 / STEP_SECONDS) * 4 ** power);

/** A past job's situation, and how its wait ended. */
export interface Example {
  waiter: Waiter;
  step: number;
  features: number[];
  /** When it stopped waiting, which may be later than a question is asked; Infinity if it has not. */
  leftStep: number;
  /** The `logTime` of its wait from `step` on. NaN unless it started. */
  outcome: number;
}

type Sampled = { waiter: Waiter; departure: QueueEvent | undefined };

/** Plays a window's events, and takes examples from them: of jobs as they were queued, or of jobs that had waited. */
export class Replay {
  readonly state: QueueState;
  /** By step. */
  readonly examples: Example[] = [];
  /** The starts and withdrawals of the jobs that were queued together, in order. */
  private readonly departures = new Map<Request, Map<number, QueueEvent[]>>();
  private readonly queuedThisHour = new Map<string, number>();
  private hour = 0;
  /** For each of `AGES`, the sampled jobs that wait so long, in the order in which they reach it. */
  private readonly aging = AGES.map((age) => ({ age, jobs: [] as Sampled[], taken: 0 }));
  /** The next step in which one does. */
  private nextAged = Number.POSITIVE_INFINITY;
  private played = 0;

  constructor(
    readonly window: QueueWindow,
    readonly ofWaited: boolean,
  ) {
    this.state = new QueueState(window);
    for (const event of window.events) {
      if (event.type === "queued" || event.type === "ended") continue;
      const bySteps = this.departures.get(event.waitedAs) ?? new Map<number, QueueEvent[]>();
      this.departures.set(event.waitedAs, bySteps);
      const together = bySteps.get(event.queuedStep);
      if (together) together.push(event);
      else bySteps.set(event.queuedStep, [event]);
    }
  }

  /** Plays the steps before `step`. */
  advanceTo(step: number): void {
    const { events } = this.window;
    for (let next = events[this.played]; next && next.step < step; next = events[this.played]) {
      this.takeAged(next.step + 1);
      const first = this.played;
      while (events[this.played]?.step === next.step) this.played++;
      const together = events.slice(first, this.played);
      for (const event of together) if (event.type === "queued") this.sample(event);
      this.state.play(together);
    }
    this.takeAged(step);
  }

  /** `step` must be the one that the replay has advanced to. */
  featuresOf(waiter: Waiter, step: number): number[] {
    let gone = 0;
    for (const event of this.departuresOf(waiter)) {
      if (event.step >= step) break;
      gone += event.jobs;
    }
    return featuresOf(this.state, waiter, step, gone);
  }

  private departuresOf({ waitsAs, queuedStep }: Pick<Waiter, "waitsAs" | "queuedStep">): QueueEvent[] {
    return this.departures.get(waitsAs)?.get(queuedStep) ?? [];
  }

  /** Takes a user's 1st, 2nd, 4th, 8th... job of each hour, so that bursts do not drown the rest. */
  private sample({ request: waitsAs, step, jobs }: QueueEvent): void {
    const hour = Math.floor((step * STEP_SECONDS) / 3600);
    if (hour !== this.hour) this.queuedThisHour.clear();
    this.hour = hour;
    // Where the logs name no user, each burst in a queue is taken for another's.
    const before = waitsAs.user
      ? (this.queuedThisHour.get(waitsAs.user) ?? 0)
      : this.state.tallies(waitsAs)[1].burst(step);
    this.queuedThisHour.set(waitsAs.user, before + jobs);
    for (let number = 1; number <= before + jobs; number *= 2) {
      if (number <= before) continue;
      const rank = number - before - 1;
      let gone = 0;
      const departure = this.departuresOf({ waitsAs, queuedStep: step }).find((event) => {
        gone += event.jobs;
        return gone > rank;
      });
      const sampled = {
        waiter: { request: departure?.request ?? waitsAs, waitsAs, queuedStep: step, rank },
        departure,
      };
      if (this.ofWaited) this.follow(sampled);
      else this.take(sampled, step);
    }
  }

  /** Notes the ages at which a job will still be waiting. Most have started before the first or second. */
  private follow(job: Sampled): void {
    for (const { age, jobs } of this.aging) {
      const step = job.waiter.queuedStep + age;
      if (step > (job.departure?.step ?? step)) return;
      jobs.push(job);
      this.nextAged = Math.min(this.nextAged, step);
    }
  }

  /** Takes the jobs that reach one of `AGES` before `end` and still wait. No event may lie between. */
  private takeAged(end: number): void {
    while (this.nextAged < end) {
      const step = this.nextAged;
      this.nextAged = Number.POSITIVE_INFINITY;
      for (const line of this.aging) {
        let job = line.jobs[line.taken];
        for (; job?.waiter.queuedStep === step - line.age; job = line.jobs[++line.taken]) this.take(job, step);
        if (job) this.nextAged = Math.min(this.nextAged, job.waiter.queuedStep + line.age);
      }
    }
  }

  private take({ waiter, departure }: Sampled, step: number): void {
    const waited = (step - waiter.queuedStep) * STEP_SECONDS;
    this.examples.push({
      waiter,
      step,
      features: this.featuresOf(waiter, step),
      leftStep: departure?.step ?? Number.POSITIVE_INFINITY,
      outcome: departure?.type === "started" ? logTime(departure.waitSeconds - waited) : Number.NaN,
    });
  }
}
