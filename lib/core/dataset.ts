import { inParallel } from "../util/concurrency.ts";
import type { EntityType, OnHost } from "./entity.ts";
import type { FileRecord } from "./file-record.ts";
import type { Aggregate, DimensionOf, TotalsQuery, TotalsRow, Window } from "./totals.ts";

export type { Window } from "./totals.ts";

export interface Page<T> {
  entries: T[];
  /** Pass it as `after` to go on; null at the end. A page may be short, or even empty, with `next` set. */
  next: string | null;
}

export interface RowRange {
  /** For types listed by state. */
  state?: string;
  /** For types listed by id: only ids that begin so. */
  prefix?: string;
  /** For jobs: the caller wants only such jobs, so others may be left out. */
  wanted?: { outcome?: string; user?: string; site?: string };
  /**
   * The caller does without what running jobs have used so far, and their later files of a rotating log.
   * That spares the service a read for each.
   */
  brief?: true;
  after?: string | null;
  descending?: boolean;
  /** The most entities to give. A reused id gives several rows. */
  limit: number;
}

export interface Listed<Row> {
  id: string;
  row: Row;
}

/**
 * Everything that was read, whether it is held in memory by the offline command or in tables by the service.
 * Queries are written against this, once, which is why both give one answer.
 */
export interface Dataset {
  /** Sorted. */
  hosts(): Promise<string[]>;
  /** The items of one entity, resolved from its facts; none if it is unknown. */
  items<Fact, Item, Row>(type: EntityType<Fact, Item, Row>, host: string, id: string): Promise<Item[]>;
  /** In the order of `sortKey`. */
  rows<Fact, Item, Row>(type: EntityType<Fact, Item, Row>, host: string, range: RowRange): Promise<Page<Listed<Row>>>;
  /** The rows that are not all zero, by `start` and then by their values in the order of `by`. */
  totals<A extends Aggregate, By extends DimensionOf<A> | "host" = never>(
    aggregate: A,
    query: TotalsQuery<A, By>,
  ): Promise<TotalsRow<A, By>[]>;
  /** In path order. */
  files(host: string, range: Omit<RowRange, "state">): Promise<Page<FileRecord>>;
  /** In the service: the hosts whose totals and list rows are still being refilled after an upgrade. */
  refillingHosts?(): Promise<string[]>;
  /** In the service: the capacity that an administrator has stated for the host. */
  statedCores?(host: string): Promise<number | null>;
}

/** The part of a dataset that is asked about, and the time that ages are measured at. */
export interface Scope extends Window {
  dataset: Dataset;
  hosts: readonly string[];
  now: number;
}

/** The newest item of an id. Give several hosts only for a type that has `merge`. */
export async function mergedItem<Fact, Item, Row>(
  dataset: Dataset,
  type: EntityType<Fact, Item, Row>,
  hosts: readonly string[],
  id: string,
): Promise<OnHost<Item> | undefined> {
  const onHost = async (host: string) =>
    (await dataset.items(type, host, id)).slice(-1).map((item) => ({ host, item }));
  const copies = (await inParallel(hosts, onHost)).flat();
  return type.merge ? type.merge(copies) : copies[0];
}

/** Follows `next` to the end. */
export async function* allEntries<T>(page: (after: string | null) => Promise<Page<T>>): AsyncGenerator<T> {
  let after: string | null = null;
  do {
    const { entries, next }: Page<T> = await page(after);
    yield* entries;
    after = next;
  } while (after !== null);
}

/** A query that cannot be answered as asked: a 400 from the API, exit code 2 from the command. */
export class QueryError extends Error {}
