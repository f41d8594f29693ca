import type { CondorEvent } from "./events.ts";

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

/** Finds the event that another file holds under another spelling of its time. */
export class EventIndex<Value> {
  private readonly exact = new Map<string, Value>();
  private readonly anyYear = new Map<string, Value>();
  private readonly guessedYear = new Map<string, Value>();

  /** The year is ignored only if one of the two events has a guessed year. */
  constructor(private readonly hasGuessedYears: boolean) {}

  add(event: CondorEvent, value: Value): void {
    for (const key of exactKeys(event)) if (!this.exact.has(key)) this.exact.set(key, value);
    if (!this.hasGuessedYears) return;
    for (const key of yearlessKeys(event)) {
      if (!this.anyYear.has(key)) this.anyYear.set(key, value);
      if (event.yearGuessed && !this.guessedYear.has(key)) this.guessedYear.set(key, value);
    }
  }

  find(event: CondorEvent): Value | undefined {
    const found = firstOf(this.exact, exactKeys(event));
    if (found !== undefined || !this.hasGuessedYears) return found;
    return firstOf(event.yearGuessed ? this.anyYear : this.guessedYear, yearlessKeys(event));
  }
}

function firstOf<Value>(map: Map<string, Value>, keys: string[]): Value | undefined {
  for (const key of keys) {
    const value = map.get(key);
    if (value !== undefined) return value;
  }
  return undefined;
}

export function hasGuessedYear(events: readonly CondorEvent[]): boolean {
  return events.some((event) => event.yearGuessed);
}
