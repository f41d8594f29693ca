import { compareText } from "../util/compare.ts";

/** Finest first. A quarter is one of an hour. */
export const PERIODS = ["quarter", "hour", "day", "all"] as const;
export type Period = (typeof PERIODS)[number];
export const PERIOD_SECONDS = { quarter: 900, hour: 3600, day: 86_400 } as const;

/** `[from, to)` in epoch seconds, on the bounds of the aggregate's finest period. An absent end is open. */
export interface Window {
  from?: number;
  to?: number;
}

/**
 * A table of sums that items add to. Reports read these and never the items. Declare one with
 * `as const satisfies Aggregate`. All of it is part of the stored format, and so is the order of its dimensions.
 */
export interface Aggregate {
  name: string;
  /** What rows can be filtered and grouped by. A value that the logs do not name is empty text. */
  dimensions: readonly string[];
  /** What is summed, besides the buckets of any histograms. */
  measures: readonly string[];
  /** The spans of time that it is summed over, finest first. */
  periods: readonly Period[];
  /** How many stored items share the rows of one day or of all time. */
  shards: number;
  /** For rows that never stop coming: a stored item takes this many, and passes later ones on to items below it. */
  rowsAnItem?: number;
}

export type DimensionOf<A extends Aggregate> = A["dimensions"][number];

/** Whole numbers only: they must add up the same in any order, and subtract to exactly zero. */
export type Sums = Record<string, number>;
export type SumsOf<A extends Aggregate> = Record<A["measures"][number], number>;
/** Some of an aggregate's measures and histogram buckets. */
export type Amounts<A extends Aggregate> = Partial<SumsOf<A> & Record<`${string}${number}`, number>>;

/** An example of what a row counts, such as a job's id: the time that ranks it, and how often it was added. */
export type Sample = [time: number, id: string, count: number];

/** Adds `amounts` to one row at `time`. An aggregate that keeps only "all" uses the time just to rank the sample. */
export type AddToTotals = <A extends Aggregate>(
  aggregate: A,
  time: number,
  row: Readonly<Record<DimensionOf<A>, string | null>>,
  amounts: Amounts<A>,
  sampleId?: string,
) => void;

export interface TotalsQuery<A extends Aggregate, By extends string> {
  hosts: readonly string[];
  window?: Window;
  /** Keeps the rows that have these values. Properties that are undefined or no dimension are ignored. */
  where?: Partial<Record<DimensionOf<A>, string>>;
  /** One row for each combination of these. Without any, everything is summed into one. */
  by?: readonly By[];
  /** Also groups by hour or day (UTC). */
  step?: "hour" | "day";
  /** The caller wants only the first or the last step that has rows, so others may be left out. */
  only?: "first" | "last";
}

export type TotalsRow<A extends Aggregate, By extends string = DimensionOf<A> | "host"> = Record<By, string> & {
  /** Of its hour or day; 0 without `step`. */
  start: number;
  sums: SumsOf<A>;
  /** In no order. Only the aggregate's finest period keeps more than the newest few. */
  samples: Sample[];
};

/** A row as it is stored: its dimensions joined by `rowKey`, and only the sums that are not zero. */
export type StoredRow = [key: string, sums: Sums, samples: Sample[]];

/** One host's stored rows of the hour or day that begins at `start`, or of any span if `start` is 0. */
export type StoredRows = { host: string; start: number; rows: readonly StoredRow[] };

export const SAMPLES_KEPT = 3;

const SEPARATOR = "\u001f";

export function rowKey(values: readonly string[]): string {
  return values.map((value) => (value.includes(SEPARATOR) ? value.replaceAll(SEPARATOR, " ") : value)).join(SEPARATOR);
}

export function periodStart(period: Period, time: number): number {
  return period === "all" ? 0 : Math.floor(time / PERIOD_SECONDS[period]) * PERIOD_SECONDS[period];
}

export function addSums(into: Sums, from: Partial<Sums>, sign = 1): void {
  for (const name in from) into[name] = (into[name] ?? 0) + sign * (from[name] ?? 0);
}

/** Every measure is there, and is 0 if no row has it. */
export function totalOf<A extends Aggregate>(aggregate: A, rows: readonly { sums: SumsOf<A> }[] = []): SumsOf<A> {
  const total: Sums = {};
  for (const measure of aggregate.measures) total[measure] = 0;
  for (const { sums } of rows) addSums(total, sums);
  return total as SumsOf<A>;
}

/** The newest distinct ids. The newest of a union are among the newest of its parts, so this can be nested. */
export function newestSamples(samples: readonly Sample[]): Sample[] {
  const newest: Sample[] = [];
  for (const [time, id] of samples.toSorted((a, b) => b[0] - a[0] || compareText(a[1], b[1]))) {
    if (newest.some((kept) => kept[1] === id)) continue;
    if (newest.push([time, id, 1]) === SAMPLES_KEPT) break;
  }
  return newest;
}

/** Filters and groups stored rows for `Dataset.totals`, in memory and in the service alike. */
export function groupTotals<A extends Aggregate, By extends string>(
  aggregate: A,
  { where, by = [] }: TotalsQuery<A, By>,
  stored: Iterable<StoredRows>,
): TotalsRow<A, By>[] {
  const wanted = aggregate.dimensions.map((dimension: DimensionOf<A>) => where?.[dimension]);
  const places = by.map((dimension) => aggregate.dimensions.indexOf(dimension));
  const groups = new Map<string, TotalsRow<A, By>>();
  for (const { host, start, rows } of stored) {
    for (const [key, sums, samples] of rows) {
      const all = key.split(SEPARATOR);
      if (wanted.some((value, place) => value !== undefined && value !== all[place])) continue;
      const values = places.map((place) => all[place] ?? host);
      const name = `${start}${SEPARATOR}${values.join(SEPARATOR)}`;
      let group = groups.get(name);
      if (!group) {
        const named = Object.fromEntries(by.map((dimension, at) => [dimension, values[at]])) as Record<By, string>;
        group = Object.assign(named, { start, sums: totalOf(aggregate), samples: [] });
        groups.set(name, group);
      }
      addSums(group.sums, sums);
      for (const sample of samples) group.samples.push(sample);
    }
  }
  return [...groups]
    .sort(([aName, a], [bName, b]) => a.start - b.start || compareText(aName, bName))
    .map(([, row]) => row);
}
