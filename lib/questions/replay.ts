import type { Caveat } from "../core/caveat.ts";
import { QueryError } from "../core/dataset.ts";
import { compareText } from "../core/entity.ts";
import { isFinal, type Job } from "../core/job.ts";
import type { JobType } from "../core/job-type.ts";
import {
  type QueueCounts,
  type QueuedJob,
  type QueueHistory,
  QueueState,
  type QueueStep,
} from "../core/queue-state.ts";
import type { Reading } from "../core/system.ts";
import { JOB_TYPES, SYSTEMS } from "../systems/index.ts";
import { DAY } from "../util/time.ts";
import type { Zone } from "../util/zone.ts";
import { caveatsOf } from "./caveats.ts";

export const REPLAY_DIMENSIONS = ["user", "group", "queue"] as const;
export type ReplayDimension = (typeof REPLAY_DIMENSIONS)[number];

/** Ten years by the hour. */
const MAX_STEPS = 100_000;

export interface NamedCounts extends QueueCounts {
  /** Null for jobs whose records name none. */
  name: string | null;
}

export interface QueueAt extends QueueCounts, Partial<Record<`${ReplayDimension}s`, NamedCounts[]>> {
  at: number;
  jobs?: QueuedJob[];
}

function addSteps(job: Job, steps: QueueStep[]): void {
  const { id, user, group, queue, runs } = job;
  let before: QueuedJob | null = null;
  let run = 0;
  let time = Number.NEGATIVE_INFINITY;
  for (const { state, at } of job.changes) {
    time = Math.max(time, at);
    while ((runs[run + 1]?.start ?? Number.POSITIVE_INFINITY) <= at) run++;
    const isRunning = state === "Running";
    const cores = (isRunning ? runs[run]?.cores : null) ?? job.cpusRequested;
    const after: QueuedJob | null = isFinal(state)
      ? null
      : { id, state: isRunning ? "running" : "queued", user, group, queue, cores };
    steps.push({ time, before, after });
    before = after;
  }
}

function historyOfChanges(reading: Reading, type: JobType): QueueHistory | null {
  const steps: QueueStep[] = [];
  for (const job of reading.items(type)) if (type.status(job).state !== null) addSteps(job, steps);
  steps.sort((a, b) => a.time - b.time);
  const [first, last] = [steps[0], steps.at(-1)];
  return first && last ? { start: first.time, end: last.time, steps } : null;
}

/** The queues of one or more batch systems, rebuilt from their logs. */
export class Replay {
  /** The times of the first and last record, or null if there is none. */
  readonly start: number | null = null;
  readonly end: number | null = null;
  private readonly steps: QueueStep[];

  /** `others` are the systems that were read and are left out. */
  private constructor(
    private readonly reading: Reading,
    private readonly histories: ReadonlyMap<string, QueueHistory>,
    private readonly others: readonly string[],
  ) {
    this.steps = [...histories.values()].flatMap(({ steps }) => steps).sort((a, b) => a.time - b.time);
    for (const { start, end } of histories.values()) {
      this.start = Math.min(start, this.start ?? start);
      this.end = Math.max(end, this.end ?? end);
    }
  }

  /** `system` is a name or `all`. Without it, a system that has rules of its own for a replay is taken alone. */
  static async of(reading: Reading, system?: string): Promise<Replay> {
    const found: { name: string; history: QueueHistory; isOwn: boolean }[] = [];
    for (const type of JOB_TYPES) {
      if (system !== undefined && system !== "all" && system !== type.system) continue;
      const own = SYSTEMS.find(({ name }) => name === type.system)?.queueHistory;
      const history = own ? await own(reading) : historyOfChanges(reading, type);
      if (history) found.push({ name: type.system, history, isOwn: own !== undefined });
    }
    const alone = system === undefined ? found.find(({ isOwn }) => isOwn) : undefined;
    const taken = new Map((alone ? [alone] : found).map(({ name, history }) => [name, history]));
    return new Replay(
      reading,
      taken,
      found.flatMap(({ name }) => (taken.has(name) ? [] : name)),
    );
  }

  /** The queue after everything up to and including `at`. */
  async at(at: number, by: readonly ReplayDimension[], withJobs: boolean): Promise<QueueAt & { caveats: Caveat[] }> {
    const state = new QueueState();
    for (const step of this.steps) if (step.time <= at) state.apply(step);
    return { ...summary(state, at, by), ...(withJobs && { jobs: state.jobs() }), caveats: await this.caveats(at) };
  }

  /** The queue every `step` seconds. By default from the first round time of `zone` in the logs, to their end. */
  async series(step: number, window: { from?: number; to?: number }, by: readonly ReplayDimension[], zone: Zone) {
    const { start, end, steps } = this;
    const round = Math.min(step, DAY);
    const from =
      window.from ?? (start && Math.ceil((start + zone.offsetAt(start)) / round) * round - zone.offsetAt(start));
    const to = window.to ?? (from && end && Math.max(from, end));
    const series: QueueAt[] = [];
    if (from !== null && to !== null) {
      if ((to - from) / step >= MAX_STEPS) {
        throw new QueryError(
          `That is more than the limit of ${MAX_STEPS} steps: take longer ones, or a shorter window`,
        );
      }
      const state = new QueueState();
      for (let at = from, next = 0; at <= to; at += step) {
        for (let due = steps[next]; due && due.time <= at; due = steps[++next]) state.apply(due);
        series.push(summary(state, at, by));
      }
    }
    return { step, series, caveats: await this.caveats(to) };
  }

  /** The queue at a time rests on all that came before it. */
  private async caveats(until: number | null): Promise<Caveat[]> {
    const { dataset, host } = this.reading;
    const systems = this.histories.size > 0 ? [...this.histories.keys()] : undefined;
    const caveats = await caveatsOf(dataset, {
      hosts: [host],
      window: until === null ? {} : { to: until + 1 },
      systems,
      waitingAt: until ?? undefined,
    });
    if (this.others.length === 0) return caveats;
    const message = `The jobs of ${this.others.join(" and ")} are left out: give --system all to replay them too.`;
    return [...caveats, { kind: "other-systems", host, message }];
  }
}

function summary(state: QueueState, at: number, by: readonly ReplayDimension[]): QueueAt {
  const queue: QueueAt = { at, ...state.counts() };
  for (const dimension of by) {
    queue[`${dimension}s`] = Array.from(state.countsBy(dimension), ([name, counts]) => ({ name, ...counts })).sort(
      (a, b) => b.running - a.running || b.queued - a.queued || compareText(a.name ?? "", b.name ?? ""),
    );
  }
  return queue;
}
