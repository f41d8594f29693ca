import { QUEUE_EVENTS, QUEUE_LEVELS, type Request, readSum, stepOf } from "../../core/queue-events.ts";
import { PERIOD_SECONDS, periodStart, type Sums, type TotalsRow, type Window } from "../../core/totals.ts";
import type { Trees } from "./forest.ts";
import type { JobSource } from "./job-lists.ts";

const { hour: HOUR, day: DAY } = PERIOD_SECONDS;

/** A day's forecasts learn from that day and from the hours before it, back to the first of these limits. */
const LOOK_BACK = { days: 90, busyHours: 28 * 24, events: 20_000 };
/** A busy scheduler reaches a limit within these, and its earlier days are then not read. */
const DAYS_READ_FIRST = 30;
/** So that one burst, which takes little room, does not push out the rest. */
const MOST_EVENTS_COUNTED_AN_HOUR = 700;

/** In the order in which the events of one step are played. */
const EVENT_TYPES = ["queued", "started", "withdrawn", "ended"] as const;

/** What happened within one step to some jobs that asked for the same. */
export interface QueueEvent {
  step: number;
  type: (typeof EVENT_TYPES)[number];
  jobs: number;
  request: Request;
  /** What the logs said of them while they waited. */
  waitedAs: Request;
  queuedStep: number;
  waitSeconds: number;
}

export interface Level {
  waiting: number;
  running: number;
}

/** The jobs in the system at `firstStep`, and what happened from then until the end of one day. */
export interface QueueWindow {
  firstStep: number;
  midnightStep: number;
  levels: Map<Request, Level>;
  events: QueueEvent[];
  /** The trees that have been grown at this midnight, by the features that they use. */
  trees: Map<string, Trees>;
}

const BY_REQUEST = ["queue", "user", "cores", "walltime"] as const;
type RequestRow = Record<(typeof BY_REQUEST)[number], string>;

/** What the hours before one midnight gave. */
interface Past {
  requests: ReadonlyMap<string, Request>;
  events: readonly QueueEvent[];
  /** The jobs in the system before the first event. */
  levels: ReadonlyMap<Request, Level>;
  trees: Map<string, Trees>;
}

/**
 * Reading the past and growing trees on it is most of a forecast's work, and the same all day. It is kept under a key
 * that any change to that past alters, so an answer never depends on what is kept.
 */
const PASTS = new Map<string, Past>();
const PASTS_KEPT = 8;

export const undescribed = ({ queue }: Request): Request => ({ queue, user: "", cores: 0, walltime: 0 });

export const isDescribed = ({ user, cores, walltime }: Request): boolean => user !== "" || cores > 0 || walltime > 0;

function addLevel(levels: Map<Request, Level>, request: Request, waiting: number, running: number): void {
  const level = levels.get(request) ?? { waiting: 0, running: 0 };
  level.waiting += waiting;
  level.running += running;
  if (level.waiting === 0 && level.running === 0) levels.delete(request);
  else levels.set(request, level);
}

const copyOf = (levels: Past["levels"]) => new Map(Array.from(levels, ([request, level]) => [request, { ...level }]));

/** A scheduler's past, as far as the forecasts of some span of days need it. */
export class QueueHistory {
  private readonly requests = new Map<string, Request>();
  private readonly eventsByHour = new Map<number, number>();
  private events: QueueEvent[] = [];
  private readonly treesByMidnight = new Map<number, Past["trees"]>();
  /** The jobs in the system before `events[place]`. */
  private readonly cursor = { place: 0, levels: new Map<Request, Level>() };

  /** For forecasts from `from` to `to`. What it reads does not depend on how long before that the logs begin. */
  static async read({ dataset, host, type }: JobSource, from: number, to = from): Promise<QueueHistory> {
    const history = new QueueHistory();
    const midnight = periodStart("day", from);
    const query = { hosts: [host], where: { system: type.system }, by: BY_REQUEST };
    const daysOf = async (window: Window) => {
      const rows = await dataset.totals(QUEUE_LEVELS, { ...query, step: "day", window });
      for (const { start, sums } of rows) history.countHours(start, sums);
      return rows;
    };
    const lately = midnight - DAYS_READ_FIRST * DAY;
    const [now, recent] = await Promise.all([dataset.totals(QUEUE_LEVELS, query), daysOf({ from: lately })]);
    const days = history.lookBack(midnight).isFull
      ? recent
      : [...(await daysOf({ from: midnight - LOOK_BACK.days * DAY, to: lately })), ...recent];
    let first = midnight;
    for (let day = midnight; day <= to; day += DAY) first = Math.min(first, history.lookBack(day).start);

    // The jobs in the system at midnight are those there now, less every change since.
    const { cursor } = history;
    for (const [rows, sign] of [[now, 1] as const, [days.filter(({ start }) => start >= midnight), -1] as const]) {
      for (const row of rows) {
        addLevel(cursor.levels, history.requestOf(row), sign * row.sums.waiting, sign * row.sums.running);
      }
    }
    const digests = days.filter(({ start, sums }) => start < midnight && sums.digest).map(({ sums }) => sums.digest);
    const levels = Array.from(cursor.levels, (level) => JSON.stringify(level)).sort();
    const key = JSON.stringify([host, type.system, first, midnight, digests, levels]);
    const kept = PASTS.get(key);
    const rowsOf = (window: Window) => dataset.totals(QUEUE_EVENTS, { ...query, step: "hour", window });
    const [earlier, later] = await Promise.all([
      kept ? [] : rowsOf({ from: first, to: midnight }),
      rowsOf({ from: midnight, to: periodStart("hour", to) + HOUR }),
    ]);
    const past = kept ?? history.pastOf(history.eventsOf(earlier));
    if (!kept && PASTS.size >= PASTS_KEPT) PASTS.clear();
    PASTS.set(key, past);
    history.adopt(past, midnight);
    history.events = past.events.concat(history.eventsOf(later));
    return history;
  }

  /** The same object for equal requests, so that they can be the keys of maps. */
  intern(request: Request): Request {
    const key = `${request.cores} ${request.walltime} ${request.queue}\n${request.user}`;
    const known = this.requests.get(key);
    if (!known) this.requests.set(key, request);
    return known ?? request;
  }

  /** For forecasts on the day of `time`. It runs to the end of the day of `until`. */
  window(time: number, until = time): QueueWindow {
    const midnight = periodStart("day", time);
    const firstStep = stepOf(this.lookBack(midnight).start);
    const first = this.placeOf(firstStep);
    this.moveCursor(first);
    return {
      firstStep,
      midnightStep: stepOf(midnight),
      trees: this.treesByMidnight.get(midnight) ?? new Map(),
      levels: copyOf(this.cursor.levels),
      events: this.events.slice(first, this.placeOf(stepOf(periodStart("day", until) + DAY))),
    };
  }

  private moveCursor(place: number): void {
    const { cursor } = this;
    while (cursor.place !== place) {
      const sign = cursor.place < place ? 1 : -1;
      const { type, jobs, request, waitedAs } = this.events[sign > 0 ? cursor.place++ : --cursor.place] as QueueEvent;
      if (type !== "ended") addLevel(cursor.levels, waitedAs, sign * (type === "queued" ? jobs : -jobs), 0);
      if (type === "started" || type === "ended") {
        addLevel(cursor.levels, request, 0, sign * (type === "started" ? jobs : -jobs));
      }
    }
  }

  /** The cursor must hold the jobs that were in the system after these events. */
  private pastOf(events: QueueEvent[]): Past {
    this.events = events;
    this.cursor.place = events.length;
    this.moveCursor(0);
    return { events, levels: this.cursor.levels, requests: new Map(this.requests), trees: new Map() };
  }

  /** Takes its requests in place of the equal ones that are known so far. */
  private adopt({ requests, levels, trees }: Past, midnight: number): void {
    for (const [key, request] of requests) this.requests.set(key, request);
    this.cursor.levels = copyOf(levels);
    this.treesByMidnight.set(midnight, trees);
  }

  private countHours(day: number, sums: Sums): void {
    for (const name in sums) {
      if (name[0] === "h") this.eventsByHour.set(day + Number(name.slice(1)) * HOUR, sums[name] ?? 0);
    }
  }

  /** Where a day's window starts, and whether it has all the hours or events that it takes. */
  private lookBack(midnight: number): { start: number; isFull: boolean } {
    let [start, hours, events] = [midnight, 0, 0];
    for (let hour = midnight - HOUR; hour >= midnight - LOOK_BACK.days * DAY; hour -= HOUR) {
      const count = this.eventsByHour.get(hour);
      if (!count) continue;
      start = hour;
      events += Math.min(count, MOST_EVENTS_COUNTED_AN_HOUR);
      if (++hours === LOOK_BACK.busyHours || events >= LOOK_BACK.events) return { start, isFull: true };
    }
    return { start, isFull: false };
  }

  private placeOf(step: number): number {
    let [low, high] = [0, this.events.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.events[middle] as QueueEvent).step < step) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private requestOf({ queue, user, cores, walltime }: RequestRow): Request {
    return this.intern({ queue, user, cores: Number(cores), walltime: Number(walltime) });
  }

  private eventsOf(rows: readonly TotalsRow<typeof QUEUE_EVENTS, keyof RequestRow>[]): QueueEvent[] {
    const events: QueueEvent[] = [];
    for (const row of rows) {
      const request = this.requestOf(row);
      for (const name in row.sums) {
        const sum = readSum(row.sums, Number(name));
        if (!sum) continue;
        const { kind, jobs, stepOfHour, steps, waitSeconds } = sum;
        const step = stepOf(row.start) + stepOfHour;
        const isUndescribed = kind === "startedUndescribed";
        const waitedAs = isUndescribed ? this.intern(undescribed(request)) : request;
        const type = isUndescribed ? "started" : kind;
        events.push({ step, type, jobs, request, waitedAs, queuedStep: step - steps, waitSeconds });
      }
    }
    // Rows come sorted and sums by their numbers, so the order in which files arrived leaves no trace.
    const order = ({ type }: QueueEvent) => EVENT_TYPES.indexOf(type);
    return events.sort((a, b) => a.step - b.step || order(a) - order(b) || a.queuedStep - b.queuedStep);
  }
}
