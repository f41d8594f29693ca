import { DAY, HOUR } from "../../../util/time.ts";
import { isSubmit } from "./codes.ts";
import { EventIndex, hasGuessedYear, timedKey } from "./event-index.ts";
import type { CondorEvent } from "./events.ts";

const YEAR_SECONDS = 365.25 * DAY;
/** How far a job's times may step backwards before that is taken for a wrong year. */
const BACKWARD_SECONDS = 2 * DAY;

type Events = readonly CondorEvent[];

/** Lower is better: stated years, then guessed years that are in order, then guessed years that jump back midway. */
function dateRank(events: Events): number {
  if (!hasGuessedYear(events)) return 0;
  return events.some((event, index) => event.at < (events[index - 1]?.at ?? 0) - YEAR_SECONDS / 2) ? 2 : 1;
}

/** Best dated first. A copy is newer than its original, so of two guesses the earlier is the better. */
export function bestDatedFirst<Item>(items: readonly Item[], eventsOf: (item: Item) => Events): Item[] {
  return items
    .map((item) => {
      const events = eventsOf(item);
      return { item, dateRank: dateRank(events), first: events[0]?.at ?? 0, last: events.at(-1)?.at ?? 0 };
    })
    .sort((a, b) => a.dateRank - b.dateRank || a.first - b.first || a.last - b.last)
    .map(({ item }) => item);
}

/** The event in the first year that puts it at or after `earliest`, with its neighbour's UTC offset. */
function inYearFrom(event: CondorEvent, earliest: number, neighbour: CondorEvent): CondorEvent {
  const years = Math.ceil((earliest - event.at) / YEAR_SECONDS);
  if (!event.yearGuessed || years === 0) return event;
  const wall = new Date((event.at + (event.utcOffset ?? 0)) * 1000);
  wall.setUTCFullYear(wall.getUTCFullYear() + years);
  return { ...event, at: wall.getTime() / 1000 - (neighbour.utcOffset ?? 0), utcOffset: neighbour.utcOffset };
}

function after(event: CondorEvent, neighbour: CondorEvent): CondorEvent {
  return inYearFrom(event, neighbour.at - BACKWARD_SECONDS, neighbour);
}

function before(event: CondorEvent, neighbour: CondorEvent): CondorEvent {
  return inYearFrom(event, neighbour.at + BACKWARD_SECONDS - YEAR_SECONDS, neighbour);
}

/** Places the first event of a file that shares none with the better dated ones. */
function beside(first: CondorEvent, trusted: CondorEvent): CondorEvent {
  if (isSubmit(trusted.code)) return after(first, trusted);
  return isSubmit(first.code) ? before(first, trusted) : inYearFrom(first, trusted.at - YEAR_SECONDS / 2, trusted);
}

/** Gives shared events the time of their copies, and the others a year that follows from their neighbours. */
function redate(events: Events, copies: readonly (CondorEvent | undefined)[], trusted: CondorEvent): CondorEvent[] {
  const dated = events.map((event, index) => {
    const copy = copies[index];
    return copy ? { ...event, at: copy.at, utcOffset: copy.utcOffset } : event;
  });
  const shared = copies.findIndex((copy) => copy !== undefined);
  if (shared === -1 && dated[0]) dated[0] = beside(dated[0], trusted);
  for (let index = shared - 1; index >= 0; index--) {
    dated[index] = before(dated[index] as CondorEvent, dated[index + 1] as CondorEvent);
  }
  for (let index = Math.max(shared, 0) + 1; index < dated.length; index++) {
    if (!copies[index]) dated[index] = after(dated[index] as CondorEvent, dated[index - 1] as CondorEvent);
  }
  return dated;
}

/** Brings the files of one job onto one timeline, on which an event has the same `at` in each of them. */
export function alignTimes(files: readonly Events[]): Events[] {
  const known = new EventIndex<CondorEvent>(files.some(hasGuessedYear));
  const aligned = [...files];
  // If one file could tell that an event fell in the second pass of autumn's repeated hour, that holds for all.
  const secondPass = new Map<string, number>();
  let trusted: CondorEvent | undefined;
  for (const [index, events] of bestDatedFirst([...files.entries()], ([, each]) => each)) {
    const copies = events.map((event) => known.find(event));
    const dated = trusted ? redate(events, copies, trusted) : events;
    for (const [position, event] of events.entries()) {
      const copy = copies[position];
      const placed = dated[position] ?? event;
      if (!copy) known.add(placed, placed);
      else if (event.at > copy.at && event.at <= copy.at + HOUR) secondPass.set(timedKey(copy), event.at);
    }
    trusted ??= dated[0];
    aligned[index] = dated;
  }
  if (secondPass.size === 0) return aligned;
  return aligned.map((events) =>
    events.map((event) => ({ ...event, at: secondPass.get(timedKey(event)) ?? event.at })),
  );
}
