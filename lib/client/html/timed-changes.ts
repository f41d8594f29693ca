import type { TickDetail, TickSummary } from "../../core/activity.ts";
import { JOB_STATES, type Job, type JobState } from "../../core/job.ts";
import { entryOf } from "../../core/rows.ts";

const DAY = 86_400;
const STEPS = [60, 300, 900, 3600, 6 * 3600, DAY, 7 * DAY, 30 * DAY, 365 * DAY];
const MAX_TICKS = 150;
const JOBS_LISTED = 200;

interface TimedTick {
  summary: TickSummary;
  detail: TickDetail;
}

function byState<T>(empty: () => T): Record<JobState, T> {
  return Object.fromEntries(JOB_STATES.map((state) => [state, empty()])) as Record<JobState, T>;
}

/** A round number of seconds that cuts a span into no more steps than a chart can show. */
export function stepOver(span: number): number {
  return STEPS.find((seconds) => span / seconds < MAX_TICKS) ?? Math.ceil(span / MAX_TICKS);
}

/** The time that the changes cover. A lesser part that lies long before the rest must not squeeze it into one step. */
function spanOf(jobs: Iterable<Job>): { first: number; last: number } {
  const days = new Map<number, { first: number; last: number; changes: number }>();
  let before = 0;
  for (const job of jobs) {
    for (const { at } of job.changes) {
      const day = entryOf(days, Math.floor(at / DAY), () => ({ first: at, last: at, changes: 0 }));
      [day.first, day.last, day.changes] = [Math.min(day.first, at), Math.max(day.last, at), day.changes + 1];
      before++;
    }
  }
  const newestFirst = [...days.values()].sort((a, b) => b.first - a.first);
  const last = newestFirst[0]?.last ?? 0;
  let [first, after] = [last, 0];
  for (const day of newestFirst) {
    if (after > before && first - day.last > Math.max(30 * DAY, last - first)) break;
    [first, after, before] = [day.first, after + day.changes, before - day.changes];
  }
  return { first, last };
}

/** Files have no ticks, so this cuts the logs' own time into even steps, and gives Entered and Exited for each. */
export function timedChanges(jobs: () => Iterable<Job>): TimedTick[] {
  const { first, last } = spanOf(jobs());
  const step = stepOver(last - first);
  const origin = Math.floor(first / step);

  const ticks = new Map<number, TimedTick>();
  const note = (tick: number, job: Job, state: JobState, move: "entered" | "exited", at: number) => {
    const head = { tick, at: Math.min((origin + tick) * step, Math.floor(last) + 1) };
    const known: TimedTick = ticks.get(tick) ?? {
      summary: { ...head, states: byState(() => ({ entered: 0, exited: 0 })) },
      detail: { ...head, states: byState(() => ({ entered: [], exited: [] })), next: null },
    };
    ticks.set(tick, known);
    const [counts, transitions] = [known.summary.states[state], known.detail.states[state]?.[move]];
    if (counts && counts[move]++ < JOBS_LISTED)
      transitions?.push({ host: job.host, system: job.system, id: job.id, at });
  };

  for (const job of jobs()) {
    // The last change within each step. A clock that was set back must not reorder them.
    const lastIn = new Map<number, Job["changes"][number]>();
    let tick = 1;
    for (const change of job.changes) {
      tick = Math.max(tick, Math.floor(change.at / step) - origin + 1);
      lastIn.set(tick, change);
    }
    let before: JobState | null = null;
    for (const [number, { state, at }] of lastIn) {
      if (state === before) continue;
      if (before) note(number, job, before, "exited", at);
      note(number, job, state, "entered", at);
      before = state;
    }
  }
  return [...ticks].sort(([a], [b]) => b - a).map(([, tick]) => tick);
}
