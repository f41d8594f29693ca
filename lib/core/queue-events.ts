import type { Job, JobState } from "./job.ts";
import { type AddToTotals, type Aggregate, PERIOD_SECONDS, type Sums } from "./totals.ts";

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

/** When jobs joined the queue, started and left. Its sums are named by `sumName`. */
export const QUEUE_EVENTS = {
  name: "queue-events",
  dimensions: REQUEST,
  measures: [],
  periods: ["hour"],
  shards: 1,
} as const satisfies Aggregate;

/**
 * What a sum counts; the order is stored. `withdrawn` jobs were held or removed while they waited, and `undescribed`
 * ones had waited under their queue's name alone. The last two sum the seconds that the first two waited.
 */
const SUM_KINDS = [
  "started",
  "startedUndescribed",
  "queued",
  "withdrawn",
  "ended",
  "waited",
  "waitedUndescribed",
] as const;
type SumKind = (typeof SUM_KINDS)[number];
const FROM_STARTS_TO_WAITS = 5;
const KINDS_ROOM = 8;
const FIRST_NAME = 10_000;

/**
 * `steps` is how long the jobs had waited. Names are large numbers, as V8 makes a hidden class for each new set of
 * other names, which made these rows several times slower to read and add.
 */
function sumName(kind: SumKind, stepOfHour: number, steps: number): number {
  return FIRST_NAME + (steps * STEPS_PER_HOUR + stepOfHour) * KINDS_ROOM + SUM_KINDS.indexOf(kind);
}

/** One of a row's sums, or null if it counts no jobs. `waitSeconds` is the mean, and is meant for starts only. */
export function readSum(sums: Sums, name: number) {
  const kind = SUM_KINDS[(name - FIRST_NAME) % KINDS_ROOM];
  const jobs = sums[name] ?? 0;
  if (kind === undefined || kind === "waited" || kind === "waitedUndescribed" || jobs <= 0) return null;
  const place = Math.floor((name - FIRST_NAME) / KINDS_ROOM);
  const steps = Math.floor(place / STEPS_PER_HOUR);
  const waitSeconds = steps <= TIMED_STEPS ? (sums[name + FROM_STARTS_TO_WAITS] ?? 0) / jobs : steps * STEP_SECONDS;
  return { kind, jobs, stepOfHour: place % STEPS_PER_HOUR, steps, waitSeconds };
}

/**
 * By how many the waiting and running jobs changed; over all time, how many there are now. A system's row with no
 * request also counts the jobs that were queued or stopped running in each hour of the day, as `h0` to `h23`, and sums
 * a hash of each event, which tells whether a day's events have changed without reading them.
 */
export const QUEUE_LEVELS = {
  name: "queue-levels",
  dimensions: REQUEST,
  measures: ["waiting", "running", "digest"],
  periods: ["day", "all"],
  shards: 1,
} as const satisfies Aggregate;

export const isWaiting = (state: JobState | undefined): boolean => state === "Idle" || state === "Wait";

function mixed(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x85ebca6b);
  return product ^ (product >>> 13);
}

function hashOf(text: string): number {
  let hash = 1;
  for (let at = 0; at < text.length; at++) hash = mixed(hash, text.charCodeAt(at));
  return hash;
}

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
  const requestHash = hashOf(`${described.queue} ${described.user} ${described.cores} ${described.walltime}`);
  const addEvent = (kind: SumKind, at: number, row: typeof described, steps = 0, seconds = 0) => {
    const hour = Math.floor(at / PERIOD_SECONDS.hour);
    const name = sumName(kind, stepOf(at) - hour * STEPS_PER_HOUR, steps);
    const isTimed = seconds > 0 && steps <= TIMED_STEPS;
    add(QUEUE_EVENTS, at, row, isTimed ? { [name]: 1, [name + FROM_STARTS_TO_WAITS]: seconds } : { [name]: 1 });
    const digest =
      mixed(mixed(mixed(row === described ? requestHash : hashOf(`${row.queue}`), name), hour), seconds) >>> 8;
    add(QUEUE_LEVELS, at, none, kind === "queued" || kind === "ended" ? { digest, [`h${hour % 24}`]: 1 } : { digest });
  };

  let waitsAs = resources.describedAtStart ? undescribed : described;
  let before: JobState | undefined;
  let since = Number.NEGATIVE_INFINITY;
  for (const change of job.changes) {
    const { state } = change;
    if (isWaiting(state) && isWaiting(before)) continue;
    const at = Math.max(since, change.at);
    if (isWaiting(before)) {
      const steps = stepOf(at) - stepOf(since);
      add(QUEUE_LEVELS, at, waitsAs, { waiting: -1 });
      if (state !== "Running") addEvent("withdrawn", at, waitsAs, steps);
      else {
        addEvent(
          waitsAs === described ? "started" : "startedUndescribed",
          at,
          described,
          steps,
          Math.round(at - since),
        );
        add(QUEUE_LEVELS, at, described, { running: 1 });
        waitsAs = described;
      }
    } else if (before === "Running") {
      addEvent("ended", at, described);
      add(QUEUE_LEVELS, at, described, { running: -1 });
    }
    if (isWaiting(state)) {
      addEvent("queued", at, waitsAs);
      add(QUEUE_LEVELS, at, waitsAs, { waiting: 1 });
    }
    // A run whose wait was not logged is left out, and so its end is too.
    before = state === "Running" && !isWaiting(before) ? undefined : state;
    since = at;
  }
}
