import { compareText, naturalKey } from "../../../core/entity.ts";
import { isMain, isRemoval, type JobRecord, type JobValues } from "./facts.ts";
import { finalRemoval, impliedSteps, type Place, placeAfter } from "./replay-rules.ts";
import { takeLatest } from "./summary.ts";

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

export interface QueueCounts {
  /** Held jobs too. */
  queued: number;
  running: number;
  queuedCores: number;
  runningCores: number;
}

export interface QueuedJob {
  id: string;
  state: "queued" | "running";
  user: string | null;
  group: string | null;
  queue: string | null;
  cores: number | null;
}

export interface ReplayedJob {
  id: string;
  records: readonly JobRecord[];
}

/** An event, with its job and record if it changes the queue. */
export interface ReplayEntry {
  event: PbsEvent;
  job?: ReplayedJob;
  record?: JobRecord | null;
}

interface Present {
  place: Exclude<Place, "absent">;
  values: JobValues;
}

function noCounts(): QueueCounts {
  return { queued: 0, running: 0, queuedCores: 0, runningCores: 0 };
}

function count(counts: QueueCounts, { place, values }: Present, sign = 1): void {
  counts[place] += sign;
  counts[`${place}Cores`] += sign * (values.cores ?? 0);
}

/** Torque names a job's owner and size only once it starts, so a job enters with the first that its records give. */
function firstValues({ records }: ReplayedJob): JobValues {
  const values: JobValues = {};
  for (const record of records.toReversed()) takeLatest(values, record);
  return values;
}

/** The queue of a PBS server, moved forward through its accounting records. It begins as it stood before the first. */
export class PbsReplay {
  private readonly present = new Map<ReplayedJob, Present>();
  private readonly totals = noCounts();
  private readonly implied: { time: number; type: "Q" | "S"; job: ReplayedJob }[];
  private nextImplied = 0;
  private nextEntry = 0;
  private clock: number | null;

  /** `entries` are in order of time. With `at`, the replay begins after every step up to that time. */
  constructor(
    private readonly entries: readonly ReplayEntry[],
    jobs: readonly ReplayedJob[],
    at?: number,
  ) {
    const start = entries[0]?.event.time ?? null;
    this.clock = at ?? start;
    this.implied = jobs
      .flatMap((job) => impliedSteps(job.records, start ?? 0).map((step) => ({ ...step, job })))
      .sort((a, b) => (a.time === b.time ? compareText(a.type, b.type) : a.time - b.time));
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
    const { event, job, record } = entry;
    this.nextEntry++;
    this.applyImplied(event.time);
    if (job && record && isRemoval(record.type)) {
      if (record === finalRemoval(job.records)) this.apply(job, "E");
    } else if (job && record) this.apply(job, record.type, record);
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
    return { ...this.totals };
  }

  /** Jobs whose records name no user, group or queue are under null. */
  countsBy(dimension: "user" | "group" | "queue"): Map<string | null, QueueCounts> {
    const groups = new Map<string | null, QueueCounts>();
    for (const job of this.present.values()) {
      const name = job.values[dimension] ?? null;
      const counts = groups.get(name) ?? noCounts();
      groups.set(name, counts);
      count(counts, job);
    }
    return groups;
  }

  /** The jobs that are queued or running, by id. */
  jobs(): QueuedJob[] {
    return Array.from(this.present, ([{ id }, { place, values }]) => {
      const { user = null, group = null, queue = null, cores = null } = values;
      return { key: naturalKey(id), job: { id, state: place, user, group, queue, cores } };
    })
      .sort((a, b) => compareText(a.key, b.key))
      .map(({ job }) => job);
  }

  private applyImplied(until: number): void {
    for (
      let step = this.implied[this.nextImplied];
      step && step.time <= until;
      step = this.implied[++this.nextImplied]
    ) {
      this.apply(step.job, step.type);
    }
  }

  private apply(job: ReplayedJob, type: string, record?: JobRecord): void {
    const before = this.present.get(job);
    const place = placeAfter(before?.place ?? "absent", type);
    if (before) count(this.totals, before, -1);
    if (place === "absent") {
      this.present.delete(job);
      return;
    }
    const after = { place, values: before?.values ?? firstValues(job) };
    if (record && isMain(type)) takeLatest(after.values, record);
    this.present.set(job, after);
    count(this.totals, after);
  }
}
