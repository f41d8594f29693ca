import type { Job, JobState } from "./job.ts";
import { type AddToTotals, type Aggregate, PERIOD_SECONDS } from "./totals.ts";

/** Events are counted by steps of this many seconds, so a burst of jobs takes no more room than one. Stored format. */
export const STEP_SECONDS = 30;
const STEPS_PER_HOUR = PERIOD_SECONDS.hour / STEP_SECONDS;
/** A wait of more steps than this is told well enough by their number. */
const TIMED_STEPS = 8;

export const stepOf = (time: number): number => Math.floor(time / STEP_SECONDS);

/** What a job asked of the scheduler. Empty text and 0 stand for what the logs do not say. */
export interface Request {
  queue: string;
  user: string;
  cores: number;
  walltime: number;
}

/** What a batch system adds to a job's queue and user. */
export interface RequestedResources {
  cores: number | null;
  walltime: number | null;
  /** Until it first started, the logs named nothing but its queue. */
  describedAtStart?: boolean;
}

const REQUEST = ["system", "queue", "user", "cores", "walltime"] as const;

/**
 * When jobs joined the queue, started and left. A sum is named by a letter, the step within its hour, and for a job
 * that stopped waiting, how many steps it had waited: `s17-2`.
 */
export const QUEUE_EVENTS = {
  name: "queue-events",
  dimensions: REQUEST,
  measures: [],
  periods: ["hour"],
  shards: 1,
} as const satisfies Aggregate;

export const EVENT_LETTERS = {
  queued: "q",
  started: "s",
  /** It had waited under its queue's name alone. */
  startedUndescribed: "u",
  /** Held or removed while it waited. */
  withdrawn: "w",
  ended: "e",
} as const;

/** Put before the name of a sum of starts, names the sum of their waits in seconds. */
export const WAITED_PREFIX = "t";

/**
 * By how many the waiting and running jobs changed; over all time, how many there are now. A system's row with no
 * request also counts the jobs that were queued or stopped running in each hour of the day, as `h0` to `h23`.
 */
export const QUEUE_LEVELS = {
  name: "queue-levels",
  dimensions: REQUEST,
  measures: ["waiting", "running"],
  periods: ["day", "all"],
  shards: 1,
} as const satisfies Aggregate;

export const isWaiting = (state: JobState | undefined): boolean => state === "Idle" || state === "Wait";

export function addQueueEvents(job: Job, resources: RequestedResources, add: AddToTotals): void {
  const none = { system: job.system, queue: null, user: null, cores: null, walltime: null };
  const undescribed = { ...none, queue: job.queue };
  const text = (amount: number | null) => (amount ? String(Math.round(amount)) : null);
  const described = {
    ...undescribed,
    user: job.user,
    cores: text(resources.cores),
    walltime: text(resources.walltime),
  };
  const addEvent = (letter: string, at: number, row: typeof described, steps = 0, amount = 1) => {
    const step = stepOf(at) - Math.floor(at / PERIOD_SECONDS.hour) * STEPS_PER_HOUR;
    add(QUEUE_EVENTS, at, row, { [steps ? `${letter}${step}-${steps}` : letter + step]: amount });
  };
  const countHour = (at: number) =>
    add(QUEUE_LEVELS, at, none, { [`h${Math.floor(at / PERIOD_SECONDS.hour) % 24}`]: 1 });

  let waitsAs = resources.describedAtStart ? undescribed : described;
  let before: JobState | undefined;
  let since = Number.NEGATIVE_INFINITY;
  for (const change of job.changes) {
    const { state } = change;
    if (isWaiting(state) && isWaiting(before)) continue;
    const at = Math.max(since, change.at);
    const steps = isWaiting(before) ? stepOf(at) - stepOf(since) : 0;
    if (isWaiting(before)) {
      add(QUEUE_LEVELS, at, waitsAs, { waiting: -1 });
      if (state !== "Running") addEvent(EVENT_LETTERS.withdrawn, at, waitsAs, steps);
      else {
        const letter = waitsAs === described ? EVENT_LETTERS.started : EVENT_LETTERS.startedUndescribed;
        addEvent(letter, at, described, steps);
        if (steps <= TIMED_STEPS) addEvent(WAITED_PREFIX + letter, at, described, steps, Math.round(at - since));
        add(QUEUE_LEVELS, at, described, { running: 1 });
        waitsAs = described;
      }
    } else if (before === "Running") {
      addEvent(EVENT_LETTERS.ended, at, described);
      add(QUEUE_LEVELS, at, described, { running: -1 });
      countHour(at);
    }
    if (isWaiting(state)) {
      addEvent(EVENT_LETTERS.queued, at, waitsAs);
      add(QUEUE_LEVELS, at, waitsAs, { waiting: 1 });
      countHour(at);
    }
    // A run whose wait was not logged is left out, and so its end is too.
    before = state === "Running" && !isWaiting(before) ? undefined : state;
    since = at;
  }
}

/** The mean wait of the jobs that one sum of starts counts. */
export function meanWait(steps: number, jobs: number, waited = 0): number {
  return steps <= TIMED_STEPS ? waited / jobs : steps * STEP_SECONDS;
}
