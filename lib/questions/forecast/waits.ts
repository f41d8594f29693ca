import { sortKey } from "../../core/entity.ts";
import type { Range } from "../../core/finish/range.ts";
import type { Job, JobRow } from "../../core/job.ts";
import type { JobType } from "../../core/job-type.ts";
import { isWaiting, type Request, STEP_SECONDS, stepOf } from "../../core/queue-events.ts";
import { count, duration, figure, percent, utcTime } from "../../util/wording.ts";
import type { WaitForecast } from "./answer.ts";
import type { Known, Waiter } from "./features.ts";
import { type JobSource, listed, submittedAt } from "./job-lists.ts";
import { isDescribed, type QueueHistory, undescribed } from "./queue-history.ts";
import { WaitModel } from "./wait-model.ts";

/** With fewer examples than these, there is no forecast. */
export const LEAST_EXAMPLES = { inAll: 30, ofQueue: 10 };
/** Nor is there one if the bound has held less often than this, of at least so many jobs. */
const LEAST_RECORD = { held: 0.7, checked: 40 };
/** Jobs queued with a job are counted up to this many. */
export const HIGHEST_RANK = 10_000;

export const noWait = (reason: string): WaitForecast => ({ wait: null, reason, rough: null, trackRecord: null });

/** What the asker says of a job. It fills in what the logs do not say. */
export type Stated = Partial<Request>;

/** What a job asked for, and what the logs said of that while it first waited. */
export function requestsOf(type: JobType, job: JobRow): Pick<Waiter, "request" | "waitsAs"> {
  const { cores, walltime, describedAtStart } = type.rules.requested(job);
  const whole = (amount: number | null) => Math.round(amount ?? 0);
  const request = { queue: job.queue ?? "", user: job.user ?? "", cores: whole(cores), walltime: whole(walltime) };
  return { request, waitsAs: describedAtStart ? undescribed(request) : request };
}

/** Equal for jobs that the totals cannot tell apart. */
export function queuedWith(type: JobType, job: JobRow): string {
  return JSON.stringify([stepOf(submittedAt(job)), requestsOf(type, job).waitsAs]);
}

/** The job's state just before `at`, or as it was submitted, and since when it had been in it. */
export function stateBefore({ changes }: Job, at: number) {
  const past = changes.filter((change, place) => change.at < at || (place === 0 && change.at === at));
  const first = past.findLastIndex(({ state }) => !isWaiting(state)) + 1;
  const change = past[first] ?? past.at(-1);
  return change && { ...change, isFirstWait: first === 0, hasRun: past.some(({ state }) => state === "Running") };
}

/** Ids rise with the time of submission, so the jobs that were queued just before one are listed just before it. */
export async function rankOf(source: JobSource, job: Job): Promise<number> {
  const { type } = source;
  const [step, together] = [stepOf(submittedAt(job)), queuedWith(type, job)];
  let rank = 0;
  const after = sortKey(type, type.entityIdOf?.(job.id) ?? job.id);
  for await (const row of listed(source, { after, descending: true })) {
    if (stepOf(submittedAt(row)) < step || rank === HIGHEST_RANK) break;
    if (queuedWith(type, row) === together) rank++;
  }
  return rank;
}

/** Forecasts waits from one scheduler's history. Ask in the order of time. */
export class Waits {
  private day = Number.NaN;
  private readonly models = new Map<string, WaitModel>();

  constructor(private readonly history: QueueHistory) {}

  /** For a job that the logs describe as `logged`, which joined the queue at `since`. */
  ofJob(logged: Request, stated: Stated, since: number, rank: number, at: number) {
    const { user, cores, walltime } = logged;
    const request = {
      queue: logged.queue,
      user: user || (stated.user ?? ""),
      cores: cores || (stated.cores ?? 0),
      walltime: walltime || (stated.walltime ?? 0),
    };
    // A job that is described and has no wall time asked for none.
    const known = { user: request.user !== "", cores: request.cores > 0, walltime: isDescribed(request) };
    return this.ask({ request, waitsAs: logged, queuedStep: stepOf(since), rank }, known, at);
  }

  /** For a job that would be submitted at `at`. */
  ofRequest({ queue = "", user = "", cores = 0, walltime = 0 }: Stated, at: number) {
    const request = { queue, user, cores, walltime };
    const known = { user: user !== "", cores: cores > 0, walltime: walltime > 0 };
    return this.ask({ request, waitsAs: request, queuedStep: stepOf(at), rank: 0 }, known, at);
  }

  private ask(asked: Waiter, known: Known, at: number) {
    const waiter = {
      ...asked,
      request: this.history.intern(asked.request),
      waitsAs: this.history.intern(asked.waitsAs),
    };
    const step = stepOf(at);
    const model = this.model(known, step > waiter.queuedStep, at);
    const range = model.forecast(waiter, step);
    const waitingInQueue = Math.max(0, model.replay.state.tallies(waiter.request)[1].waiting);
    return { range, waitingInQueue, judged: () => judge(model, waiter, range, step) };
  }

  private model(known: Known, hasWaited: boolean, at: number): WaitModel {
    const day = Math.floor(at / 86_400);
    if (day !== this.day) this.models.clear();
    this.day = day;
    const key = [known.user, known.cores, known.walltime, hasWaited].join();
    const model = this.models.get(key) ?? new WaitModel(this.history.window(at), known, hasWaited);
    this.models.set(key, model);
    return model;
  }
}

/** What the history lacks for a forecast of this job, if anything. */
function shortfall(model: WaitModel, { request, queuedStep }: Waiter, step: number): string | null {
  const examples = model.usable(step).filter(({ leftStep }) => leftStep < step);
  const age = step - queuedStep;
  const before = utcTime(step * STEP_SECONDS);
  if (age > 0) {
    const asOld = examples.filter((example) => example.leftStep - example.waiter.queuedStep >= age / 4);
    if (asOld.length >= LEAST_EXAMPLES.ofQueue) return null;
    return `Too little history: it has waited ${duration(age * STEP_SECONDS)}, and too few jobs have waited nearly so long`;
  }
  if (examples.length < LEAST_EXAMPLES.inAll) {
    return `Too little history: ${count(examples.length, "wait")} to learn from before ${before}, and it takes ${LEAST_EXAMPLES.inAll}`;
  }
  const ofQueue = examples.filter(({ waiter }) => waiter.request.queue === request.queue).length;
  if (ofQueue < LEAST_EXAMPLES.ofQueue) {
    return `Too little history: ${count(ofQueue, "wait")} in this queue to learn from, and it takes ${LEAST_EXAMPLES.ofQueue}`;
  }
  const largest = examples.reduce((most, { waiter }) => Math.max(most, waiter.request.cores), 0);
  if (largest === 0 || request.cores <= 2 * largest) return null;
  return `Too little history: the largest job that started lately had ${count(largest, "core")}`;
}

function judge(model: WaitModel, waiter: Waiter, range: Range | null, step: number): WaitForecast {
  const lacking = shortfall(model, waiter, step);
  if (lacking || !range) return { ...noWait(lacking ?? "Too little history: no like job has started"), rough: range };
  const trackRecord = model.trackRecord(range, step);
  const { checked, held } = trackRecord;
  if (checked < LEAST_RECORD.checked || held / checked >= LEAST_RECORD.held) {
    return { wait: range, reason: null, rough: null, trackRecord };
  }
  const reason = `The bound has not been holding: it held for ${percent(held / checked)} of the last ${figure(checked)} such jobs`;
  return { wait: null, reason, rough: range, trackRecord };
}
