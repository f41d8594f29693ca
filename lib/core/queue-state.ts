import { compareText, naturalKey } from "./entity.ts";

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

/** At `time`, a job that stood in the queue as `before` comes to stand as `after`. Null is outside the queue. */
export interface QueueStep {
  time: number;
  before: QueuedJob | null;
  after: QueuedJob | null;
}

/** What a replay needs of one batch system's logs. */
export interface QueueHistory {
  /** The times of their first and last record. */
  start: number;
  end: number;
  /** Each job's are in order. */
  steps: QueueStep[];
}

function noCounts(): QueueCounts {
  return { queued: 0, running: 0, queuedCores: 0, runningCores: 0 };
}

function count(counts: QueueCounts, { state, cores }: QueuedJob, sign: 1 | -1): void {
  counts[state] += sign;
  counts[`${state}Cores`] += sign * (cores ?? 0);
}

/** The jobs that are queued or running at one moment of a replay. */
export class QueueState {
  private readonly present = new Set<QueuedJob>();
  private readonly totals = noCounts();

  apply({ before, after }: QueueStep): void {
    if (before && this.present.delete(before)) count(this.totals, before, -1);
    if (!after) return;
    this.present.add(after);
    count(this.totals, after, 1);
  }

  counts(): QueueCounts {
    return { ...this.totals };
  }

  /** Jobs whose records name no user, group or queue are under null. */
  countsBy(dimension: "user" | "group" | "queue"): Map<string | null, QueueCounts> {
    const groups = new Map<string | null, QueueCounts>();
    for (const job of this.present) {
      const counts = groups.get(job[dimension]) ?? noCounts();
      groups.set(job[dimension], counts);
      count(counts, job, 1);
    }
    return groups;
  }

  /** By id. */
  jobs(): QueuedJob[] {
    return Array.from(this.present, (job) => ({ key: naturalKey(job.id), job: { ...job } }))
      .sort((a, b) => compareText(a.key, b.key))
      .map(({ job }) => job);
  }
}
