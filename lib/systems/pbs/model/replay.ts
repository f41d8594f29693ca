import { type QueueCounts, type QueuedJob, QueueState, type QueueStep } from "../../../core/queue-state.ts";

/** One record of an accounting log. */
export interface PbsEvent {
  /** Its stamp, but never earlier than the time of its job's record before it. */
  readonly time: number;
  readonly type: string;
  readonly id: string;
  /** All that follows the id, as it was written. */
  readonly message: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
}

/** An event, and what it does to the queue. */
export interface ReplayEntry {
  event: PbsEvent;
  step?: QueueStep;
}

/** The queue of a PBS server, moved forward through its accounting records. It begins as it stood before the first. */
export class PbsReplay {
  private readonly queue = new QueueState();
  private nextImplied = 0;
  private nextEntry = 0;
  private clock: number | null;

  /** `entries` and `implied` are in order of time. With `at`, the replay begins after every step up to that time. */
  constructor(
    private readonly entries: readonly ReplayEntry[],
    private readonly implied: readonly QueueStep[],
    at?: number,
  ) {
    const start = entries[0]?.event.time ?? null;
    this.clock = at ?? start;
    if (at === undefined) this.applyImplied((start ?? 0) - 1);
    else this.advanceTo(at);
  }

  /** The time of the last step, at first the log's start. Null for a log with no events. */
  get time(): number | null {
    return this.clock;
  }

  /** The next event, with the queue left as it is. */
  peek(): PbsEvent | undefined {
    return this.entries[this.nextEntry]?.event;
  }

  /** Applies the next event and returns it. */
  step(): PbsEvent | undefined {
    const entry = this.entries[this.nextEntry];
    if (!entry) return undefined;
    const { event, step } = entry;
    this.nextEntry++;
    this.applyImplied(event.time);
    if (step) this.queue.apply(step);
    this.clock = event.time;
    return event;
  }

  /** Applies everything up to and including `time`. A replay only goes forward. */
  advanceTo(time: number): this {
    if (this.clock !== null && time < this.clock) {
      throw new RangeError(`The replay is at ${this.clock} and cannot go back to ${time}`);
    }
    while ((this.peek()?.time ?? Number.POSITIVE_INFINITY) <= time && this.step());
    this.applyImplied(time);
    this.clock = time;
    return this;
  }

  counts(): QueueCounts {
    return this.queue.counts();
  }

  /** Jobs whose records name no user, group or queue are under null. */
  countsBy(dimension: "user" | "group" | "queue"): Map<string | null, QueueCounts> {
    return this.queue.countsBy(dimension);
  }

  /** The jobs that are queued or running, by id. */
  jobs(): QueuedJob[] {
    return this.queue.jobs();
  }

  private applyImplied(until: number): void {
    const { implied } = this;
    for (let step = implied[this.nextImplied]; step && step.time <= until; step = implied[++this.nextImplied]) {
      this.queue.apply(step);
    }
  }
}
