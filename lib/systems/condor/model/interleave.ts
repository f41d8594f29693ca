import { timedKey } from "./event-index.ts";
import { type CondorEvent, filledIn } from "./events.ts";

/** One event, however many files hold it. */
interface Shared {
  event: CondorEvent;
  /** How many files have untaken events before it. */
  blockedIn: number;
  isTaken: boolean;
}

/** A file's events that are not taken yet. */
class Queue {
  private position = -1;
  next: Shared | undefined;

  constructor(private readonly entries: readonly Shared[]) {
    this.advance();
  }

  advance(): void {
    do this.next = this.entries[++this.position];
    while (this.next?.isTaken);
    if (this.next) this.next.blockedIn--;
  }
}

function shareEvents(files: readonly (readonly CondorEvent[])[]): Shared[][] {
  const byTime = new Map<string, Shared[]>();
  return files.map((events) => {
    const occurrences = new Map<string, number>();
    return events.map((event) => {
      const key = timedKey(event);
      const occurrence = occurrences.get(key) ?? 0;
      occurrences.set(key, occurrence + 1);
      const known = byTime.get(key) ?? [];
      byTime.set(key, known);
      const shared = known[occurrence] ?? { event, blockedIn: 0, isTaken: false };
      known[occurrence] = shared;
      // The job's log and the global log may each be told to carry different attributes.
      if (shared.event !== event) shared.event = filledIn(shared.event, event);
      shared.blockedIn++;
      return shared;
    });
  });
}

function goesFirst(a: Shared, b: Shared): boolean {
  const isFree = a.blockedIn === 0;
  return isFree === (b.blockedIn === 0) ? a.event.at < b.event.at : isFree;
}

/**
 * One sequence from several files of a job, keeping each file's order: a topological sort that takes, of the
 * files' next events, the earliest that has no untaken predecessor in any file. Ties go to the file listed first.
 */
export function interleave(files: readonly (readonly CondorEvent[])[]): CondorEvent[] {
  let queues = shareEvents(files).map((entries) => new Queue(entries));
  const events: CondorEvent[] = [];
  for (;;) {
    let first: Shared | undefined;
    for (const { next } of queues) if (next && (!first || goesFirst(next, first))) first = next;
    if (!first) return events;
    first.isTaken = true;
    events.push(first.event);
    for (const queue of queues) if (queue.next === first) queue.advance();
    queues = queues.filter((queue) => queue.next);
  }
}
