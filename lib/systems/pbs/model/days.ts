import type { EntityType } from "../../../core/entity.ts";
import { DAY } from "../../../util/time.ts";

/** What the ids of one day say of a server. It numbers its jobs and reservations in order. */
export type ServerDay = {
  /** The short name in the ids, or empty. */
  name: string;
  records: number;
  highest: number;
  /** The first few numbers that were submitted. */
  submitted: number[];
};

/** One day's records, in one file. */
export type DayFact = {
  /** Days since 1970 on the server's wall clock. */
  day: number;
  utcOffset: number;
  /** The times of its earliest and latest record. */
  first: number;
  last: number;
  /** None if it holds only licence records. */
  servers: ServerDay[];
};

export interface AccountingDay extends DayFact {
  path: string;
}

export function isoDate(day: number): string {
  return new Date(day * DAY * 1000).toISOString().slice(0, 10);
}

/** The days that accounting logs cover. An entity is a month, such as `2025-03`. */
export const accountingDays: EntityType<DayFact, AccountingDay[], AccountingDay[]> = {
  name: "pbs-days",
  system: "pbs",
  states: [],
  changeFeed: null,
  listing: "by-id",
  aggregates: [],
  resolve: (_id, sources) => [sources.flatMap(({ path, facts }) => facts.map((fact) => ({ ...fact, path })))],
  status: () => ({ state: null, since: null, activeFiles: [] }),
  row: (days) => days,
};
