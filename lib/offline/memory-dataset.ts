import type { Dataset, Listed, Page, RowRange } from "../core/dataset.ts";
import { compareText, type EntityType, type Host, type Source, sortKey } from "../core/entity.ts";
import type { FileRecord } from "../core/file-record.ts";
import { ACTIVE_FILES, addItem, STATE_COUNTS } from "../core/item-aggregates.ts";
import { entryOf } from "../core/rows.ts";
import {
  type AddToTotals,
  type Aggregate,
  groupTotals,
  type Period,
  periodStart,
  type StoredRows,
  type TotalsQuery,
} from "../core/totals.ts";
import { Totals } from "../core/totals-delta.ts";
import { LOST_RUNS, USAGE } from "../core/usage-aggregates.ts";
import { ENTITY_TYPES } from "../systems/index.ts";
import { Entities } from "./entities.ts";

interface TotalsRequest {
  aggregate: Aggregate;
  /** The aggregate, with only the dimensions that were asked for before the pass began. */
  summed: Aggregate & { dimensions: string[] };
  period: Period;
  from: number;
  to: number;
  byStart: Map<number, Totals>;
}

/** A report file asks for the same sums with a hundred filters, and each new sum costs a pass over all items. */
const SUMS_KEPT = 32;

const newTotals = () => new Totals();

/**
 * `USAGE` and `LOST_RUNS` have a row for each mix of user, group, account, queue and site, and a query names few of
 * those. Their rows have no samples and cannot cancel out, so leaving out the others changes no answer.
 */
function neededDimensions(aggregate: Aggregate, { by = [], where }: TotalsQuery<Aggregate, string>) {
  if (aggregate !== USAGE && aggregate !== LOST_RUNS) return aggregate.dimensions;
  return aggregate.dimensions.filter((name) => by.includes(name) || where?.[name] !== undefined);
}

/** The part of sorted `keys` that a range asks for, in its direction. */
function* keysInRange(keys: readonly string[], { prefix = "", after, descending }: Omit<RowRange, "limit">) {
  const firstWhere = (holds: (key: string) => boolean): number => {
    let [low, high] = [0, keys.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (holds(keys[middle] ?? "")) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  let from = firstWhere((key) => key >= prefix);
  let to = firstWhere((key) => key > prefix && !key.startsWith(prefix));
  if (after && descending) {
    const before = firstWhere((key) => key >= after);
    to = Math.min(to, before);
  } else if (after) {
    const beyond = firstWhere((key) => key > after);
    from = Math.max(from, beyond);
  }
  for (let step = 0; step < to - from; step++) yield keys[descending ? to - 1 - step : from + step] ?? "";
}

function pageOf<T>(keys: Iterable<string>, limit: number, entriesOf: (key: string) => T[]): Page<T> {
  const entries: T[] = [];
  let taken = 0;
  let last: string | null = null;
  for (const key of keys) {
    const found = entriesOf(key);
    if (found.length === 0) continue;
    if (taken++ === limit) return { entries, next: last };
    entries.push(...found);
    last = key;
  }
  return { entries, next: null };
}

/** One host's facts in memory. Items are resolved when they are asked for and not kept, which keeps memory low. */
export class MemoryDataset implements Dataset {
  readonly fileRecords: FileRecord[] = [];
  private readonly sourceNames: Omit<Source<unknown>, "facts">[] = [];
  private readonly entitiesByType = new Map<string, Entities>();
  private readonly sortedIds = new Map<string, { revision: number; keys: string[]; ids: Map<string, string> }>();
  private readonly sums = new Map<string, { request: TotalsRequest; rows: Promise<StoredRows[]> }>();
  private nextPass: { requests: TotalsRequest[]; done: Promise<void> } | null = null;

  constructor(private readonly host: Host) {}

  /** Returns the source's number. A path that is added again is a later version of that file. */
  addSource(path: string, version: number): number {
    this.sortedIds.clear();
    this.sums.clear();
    return this.sourceNames.push({ path, version }) - 1;
  }

  entities<Fact, Item>(type: EntityType<Fact, Item, unknown>): Entities<Fact, Item> {
    let entities = this.entitiesByType.get(type.name);
    if (!entities) {
      entities = new Entities(type as EntityType, this.host, this.sourceNames);
      this.entitiesByType.set(type.name, entities);
    }
    return entities as Entities<Fact, Item>;
  }

  *everyItem<Fact, Item>(type: EntityType<Fact, Item, unknown>): Generator<Item> {
    const entities = this.entities(type);
    for (const id of entities.ids()) yield* entities.items(id);
  }

  async hosts(): Promise<string[]> {
    return [this.host.name];
  }

  async items<Fact, Item, Row>(type: EntityType<Fact, Item, Row>, host: string, id: string): Promise<Item[]> {
    return host === this.host.name ? this.entities(type).items(id) : [];
  }

  async rows<Fact, Item, Row>(
    type: EntityType<Fact, Item, Row>,
    host: string,
    range: RowRange,
  ): Promise<Page<Listed<Row>>> {
    if (host !== this.host.name) return { entries: [], next: null };
    const { keys, ids } = this.sorted(type);
    return pageOf(keysInRange(keys, range), range.limit, (key) => {
      const id = ids.get(key) ?? key;
      return this.entities(type)
        .items(id)
        .filter((item) => range.state === undefined || type.status(item).state === range.state)
        .map((item) => ({ id, row: type.row(item) }));
    });
  }

  async totals<A extends Aggregate, By extends string>(aggregate: A, query: TotalsQuery<A, By>) {
    if (!query.hosts.includes(this.host.name)) return [];
    const { step: period = "all", window: { from = -Infinity, to = Infinity } = {} } = query;
    const revisions = ENTITY_TYPES.map((type) => this.entities(type).revision);
    if (this.sums.size > SUMS_KEPT) this.sums.clear();
    const key = `${[aggregate.name, period, from, to, revisions]}`;
    const known = this.sums.get(key);
    const needed = neededDimensions(aggregate, query);
    const lacking = ({ summed }: TotalsRequest) => needed.filter((name) => !summed.dimensions.includes(name));
    let sum = known;
    if (!sum || (lacking(sum.request).length > 0 && !this.nextPass?.requests.includes(sum.request))) {
      // A second pass keeps every dimension, so that there is no third.
      const summed = { ...aggregate, dimensions: known ? [...aggregate.dimensions] : [] };
      const request: TotalsRequest = { aggregate, summed, period, from, to, byStart: new Map() };
      sum = { request, rows: this.sum(request) };
      this.sums.set(key, sum);
    }
    sum.request.summed.dimensions.push(...lacking(sum.request));
    return groupTotals(sum.request.summed as Aggregate as A, query, await sum.rows);
  }

  async files(host: string, range: Omit<RowRange, "state">): Promise<Page<FileRecord>> {
    const records = new Map(host === this.host.name ? this.fileRecords.map((record) => [record.path, record]) : []);
    const paths = keysInRange([...records.keys()].sort(compareText), range);
    return pageOf(paths, range.limit, (path) => [records.get(path) ?? []].flat());
  }

  private sorted(type: EntityType) {
    const entities = this.entities(type);
    let sorted = this.sortedIds.get(type.name);
    if (sorted?.revision !== entities.revision) {
      const ids = new Map(Array.from(entities.ids(), (id) => [sortKey(type, id), id]));
      sorted = { revision: entities.revision, ids, keys: [...ids.keys()].sort() };
      this.sortedIds.set(type.name, sorted);
    }
    return sorted;
  }

  /** Totals that are asked for together, as with Promise.all, share one pass over the items. */
  private async sum(request: TotalsRequest): Promise<StoredRows[]> {
    if (!this.nextPass) {
      const requests: TotalsRequest[] = [];
      const done = Promise.resolve().then(() => {
        this.nextPass = null;
        this.pass(requests);
      });
      this.nextPass = { requests, done };
    }
    this.nextPass.requests.push(request);
    await this.nextPass.done;
    return Array.from(request.byStart, ([start, totals]) => ({ host: this.host.name, start, rows: totals.toRows() }));
  }

  private pass(requests: readonly TotalsRequest[]): void {
    const wanted = new Set(requests.map(({ aggregate }) => aggregate));
    const wants = (aggregate: Aggregate) => wanted.has(aggregate);
    const add: AddToTotals = (aggregate, time, row, amounts, sampleId) => {
      for (const { aggregate: asked, summed, period, from, to, byStart } of requests) {
        if (asked !== aggregate || time < from || time >= to) continue;
        entryOf(byStart, periodStart(period, time), newTotals).add<Aggregate>(summed, time, row, amounts, sampleId);
      }
    };
    for (const type of ENTITY_TYPES) {
      if (![STATE_COUNTS, ACTIVE_FILES, ...type.aggregates].some(wants)) continue;
      const entities = this.entities(type);
      for (const id of entities.ids()) for (const item of entities.items(id)) addItem(type, item, add, wants);
    }
  }
}
