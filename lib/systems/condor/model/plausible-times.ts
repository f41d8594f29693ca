import { DAY } from "../../../util/time.ts";
import type { CondorEvent } from "./events.ts";

/** No job stays in the queue this long without an event. */
export const MAX_GAP_SECONDS = 5 * 365 * DAY;
/** Far more than a clock is set back by. */
export const MAX_STEP_BACK_SECONDS = 30 * DAY;

export function upperMedian(times: readonly number[]): number | undefined {
  return times.toSorted((a, b) => a - b)[times.length >> 1];
}

function hasImpossibleTime(events: readonly CondorEvent[]): boolean {
  let previous: CondorEvent | undefined;
  for (const event of events) {
    if (event.fallbackAt !== undefined) return true;
    const step = previous && !previous.yearGuessed && !event.yearGuessed ? event.at - previous.at : 0;
    if (step > MAX_GAP_SECONDS || step < -MAX_STEP_BACK_SECONDS) return true;
    previous = event;
  }
  return false;
}

/**
 * A job's events, where each one that is dated in the future, or far from the others across an impossible step, has
 * the time of its neighbour, and a `fallbackAt` to show that its true time is unknown.
 */
export function withPlausibleTimes(events: readonly CondorEvent[]): readonly CondorEvent[] {
  if (!hasImpossibleTime(events)) return events;
  const past = events.filter(({ fallbackAt }) => fallbackAt === undefined);
  const median = hasImpossibleTime(past) ? upperMedian(past.map(({ at }) => at)) : undefined;
  const trusted = new Set(past.filter(({ at }) => Math.abs(at - (median ?? at)) <= MAX_STEP_BACK_SECONDS));
  let at = [...trusted][0]?.at ?? events[0]?.fallbackAt ?? 0;
  return events.map((event) => {
    if (!trusted.has(event)) return { ...event, at, fallbackAt: at };
    at = event.at;
    return event;
  });
}
