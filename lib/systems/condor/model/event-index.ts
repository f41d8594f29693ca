import { type CondorEvent, mayBeSameSchedd } from "./events.ts";

function wallOf(event: CondorEvent): number {
  return event.at + (event.utcOffset ?? 0);
}

function withoutYear(time: number): string {
  const date = new Date(time * 1000);
  return `${date.getUTCMonth()}/${date.getUTCDate()} ${time % 86_400}`;
}

function typeKey(event: CondorEvent): string {
  return `${event.code}.${event.trigger ?? ""}`;
}

export function timedKey(event: CondorEvent): string {
  return `${typeKey(event)} at ${event.at}`;
}

/** The instant matches a UTC log with a local one. The wall clock matches files that dated the repeated hour differently. */
function exactKeys(event: CondorEvent): string[] {
  return [timedKey(event), `${typeKey(event)} wall ${wallOf(event)}`];
}

function yearlessKeys(event: CondorEvent): string[] {
  const type = typeKey(event);
  return [`${type} wall ${withoutYear(wallOf(event))}`, `${type} at ${withoutYear(event.at)}`];
}

type Entries<Value> = Map<string, [schedd: string | undefined, value: Value][]>;

function firstOf<Value>(entries: Entries<Value>, keys: string[], event: CondorEvent): Value | undefined {
  for (const key of keys) {
    const entry = entries.get(key)?.find(([schedd]) => mayBeSameSchedd(schedd, event.schedd));
    if (entry) return entry[1];
  }
  return undefined;
}

function addTo<Value>(entries: Entries<Value>, keys: string[], event: CondorEvent, value: Value): void {
  for (const key of keys) {
    if (firstOf(entries, [key], event) === undefined)
      entries.set(key, [...(entries.get(key) ?? []), [event.schedd, value]]);
  }
}

/** Finds the event that another file holds under another spelling of its time. Submits at two schedds never match. */
export class EventIndex<Value> {
  private readonly exact: Entries<Value> = new Map();
  private readonly anyYear: Entries<Value> = new Map();
  private readonly guessedYear: Entries<Value> = new Map();

  /** The year is ignored only if one of the two events has a guessed year. */
  constructor(private readonly hasGuessedYears: boolean) {}

  add(event: CondorEvent, value: Value): void {
    addTo(this.exact, exactKeys(event), event, value);
    if (this.hasGuessedYears) addTo(this.anyYear, yearlessKeys(event), event, value);
    if (event.yearGuessed) addTo(this.guessedYear, yearlessKeys(event), event, value);
  }

  find(event: CondorEvent): Value | undefined {
    const found = firstOf(this.exact, exactKeys(event), event);
    if (found !== undefined || !this.hasGuessedYears) return found;
    return firstOf(event.yearGuessed ? this.anyYear : this.guessedYear, yearlessKeys(event), event);
  }
}

export function hasGuessedYear(events: readonly CondorEvent[]): boolean {
  return events.some((event) => event.yearGuessed);
}
