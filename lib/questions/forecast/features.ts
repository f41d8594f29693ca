import type { Request } from "../../core/queue-events.ts";
import { isDescribed } from "./queue-history.ts";
import type { QueueState, Tally } from "./queue-state.ts";

/** A job in the queue, or about to join it. */
export interface Waiter {
  request: Request;
  /** What the logs say of it while it waits. */
  waitsAs: Request;
  queuedStep: number;
  /** How many jobs that wait as it does were queued before it in the same step. */
  rank: number;
}

/** The parts of a request that a question may leave out. */
export type Known = Record<"user" | "cores" | "walltime", boolean>;

interface Situation extends Record<"site" | "queue" | "user" | "shape" | "same", Tally> {
  request: Request;
  step: number;
  age: number;
  /** Jobs queued just before it, which the tallies do not hold yet. */
  rank: number;
  /** Its own and those of `rank`. */
  cores: number;
  smaller: [jobs: number, age: number];
  ahead: number;
  timeAhead: number;
}

const freeCores = (tally: Tally) => tally.peakCores - tally.runningCores;
const orElse = (tally: Tally, wider: Tally) => (tally.starts > 0 ? tally : wider);

const OF_AGE = [(at: Situation) => at.age, (at: Situation) => at.ahead, (at: Situation) => at.timeAhead];

/** By what they need to know. Trees split on the order of values, so scales do not matter. */
const GROUPS: [needs: (keyof Known | "hasWaited")[], features: ((at: Situation) => number)[]][] = [
  [
    [],
    [
      ({ step }) => step,
      ({ rank }) => rank,
      ({ site }) => site.waiting,
      ({ site }) => site.runningCores,
      ({ site }) => freeCores(site),
      ({ site }) => site.lastWaits,
      ({ queue, rank }) => queue.waiting + rank,
      ({ queue, rank }) => freeCores(queue) - rank,
      ({ queue }) => queue.lastWaits,
      ({ queue }) => queue.usualWait,
      ({ queue, step }) => step - queue.lastStart,
      ({ queue, step }) => step - queue.lastQueued,
      ({ queue, step }) => queue.meanAge(step),
      ({ queue, rank, step }) => queue.timeToStart(queue.waiting + rank, step),
      ({ queue, rank, step }) => queue.burst(step) + rank,
    ],
  ],
  [["cores"], [({ request }) => request.cores, ({ site, cores }) => freeCores(site) / cores]],
  [["walltime"], [({ request }) => request.walltime]],
  [
    ["cores", "walltime"],
    [
      ({ request }) => request.cores * request.walltime,
      ({ smaller }) => smaller[0],
      ({ smaller }) => smaller[1],
      ({ shape, queue }) => orElse(shape, queue).lastWaits,
      ({ shape, queue }) => orElse(shape, queue).usualWait,
      ({ shape, step }) => shape.meanAge(step),
    ],
  ],
  [
    ["user"],
    [
      ({ user, rank }) => user.waiting + rank,
      ({ user }) => user.runningCores,
      ({ user, queue }) => orElse(user, queue).lastWaits,
      ({ user, queue }) => orElse(user, queue).usualWait,
      ({ user, step }) => step - user.lastStart,
      ({ user, step }) => user.meanAge(step),
      ({ user, rank, step }) => user.timeToStart(user.waiting + rank, step),
    ],
  ],
  [
    ["user", "cores", "walltime"],
    [
      ({ user, cores, request }) => user.waitingCoreSeconds + cores * request.walltime,
      ({ user, cores }) => (user.runningCores + user.waitingCores + cores) / (user.peakCores + 1),
      ({ same, rank }) => same.waiting + rank,
      ({ same, shape }) => orElse(same, shape).lastWaits,
      ({ same, step }) => same.meanAge(step),
      ({ same, step }) => (same.waiting > 0 ? step - same.lastStart : 0),
    ],
  ],
  // Twice, so that the trees try them more often.
  [["hasWaited"], [...OF_AGE, ...OF_AGE]],
];

const FEATURES = GROUPS.flatMap(([needs, features]) => features.map((of) => ({ needs, of })));

const BLANK = Array.from(FEATURES, () => 0.5);

/** The places of the features that can be told of a job. */
export function usableFeatures(known: Known, hasWaited: boolean): number[] {
  const has = { ...known, hasWaited };
  return FEATURES.flatMap(({ needs }, place) => (needs.every((part) => has[part]) ? place : []));
}

/** The waiting jobs of its queue that need no more than it does, and their mean age. */
function smallerJobs(state: QueueState, request: Request, step: number): [jobs: number, age: number] {
  let [jobs, ages] = [0, 0];
  for (const other of state.waiting.keys()) {
    if (other.cores > request.cores || other.walltime > request.walltime || other.queue !== request.queue) continue;
    const same = state.tallies(other)[4];
    jobs += same.waiting;
    ages += Math.round(same.waiting * same.meanAge(step));
  }
  return [jobs, jobs > 0 ? ages / jobs : 0];
}

/** Jobs that ask for the same are taken to start in the order in which they were queued. */
function jobsAhead(state: QueueState, { waitsAs, queuedStep, rank }: Waiter, gone: number): number {
  let ahead = Math.max(0, rank - gone);
  for (const [step, jobs] of state.waiting.get(waitsAs) ?? []) if (step < queuedStep) ahead += jobs;
  return ahead;
}

/** At the start of `step`. `gone` is how many of the jobs that were queued with it have stopped waiting. */
export function featuresOf(state: QueueState, waiter: Waiter, step: number, gone: number): number[] {
  const { request, waitsAs } = waiter;
  const [site, queue, user, shape, same] = state.tallies(request);
  const age = step - waiter.queuedStep;
  const rank = age === 0 ? waiter.rank : 0;
  const ahead = age === 0 ? 0 : jobsAhead(state, waiter, gone);
  const timeAhead = (isDescribed(waitsAs) ? state.tallies(waitsAs)[4] : queue).timeToStart(ahead, step);
  const [cores, smaller] = [(request.cores || 1) * (rank + 1), smallerJobs(state, request, step)];
  const situation = { site, queue, user, shape, same, request, step, age, rank, cores, smaller, ahead, timeAhead };
  // An array that starts with fractions holds its numbers unboxed.
  const features = BLANK.slice();
  for (let place = 0; place < features.length; place++) features[place] = FEATURES[place]?.of(situation) ?? 0;
  return features;
}
