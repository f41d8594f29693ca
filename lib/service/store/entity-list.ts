import type { Listed, Page, RowRange } from "../../core/dataset.ts";
import type { EntityType } from "../../core/entity.ts";
import { JOBS_FEED, type ListedJob } from "../../core/job-type.ts";
import { inParallel } from "../../util/concurrency.ts";
import {
  entitiesOf,
  entityPartition,
  entityPartitions,
  FAILED,
  listEntry,
  resolveEntity,
  statePartitions,
} from "./entities.ts";
import { isOutdated } from "./hosts.ts";
import { type KeyRange, labelsOf, rangesOf } from "./job-ranges.ts";
import { decodeEntry, type ListEntry } from "./list-entry.ts";
import { type Database, type Item, type Key, tableOf } from "./table.ts";

/** One host's entities of one type. */
interface Entities {
  database: Database;
  type: EntityType;
  host: string;
}

const LISTED = ["listed", "usage"];
const JOBS_A_READ = 100;
/** A page that is read from ranges ends once it has examined this many jobs. */
const MAX_EXAMINED = 1000;

/** DynamoDB sorts keys by their UTF-8 bytes. */
function compareKeys(a: Item, b: Item): number {
  return Buffer.compare(Buffer.from(a.sk), Buffer.from(b.sk));
}

/** The next items of several partitions as if they were one. */
async function mergedItems(
  { database, type, host }: Entities,
  range: RowRange & { between?: KeyRange },
  indexedAs?: string,
) {
  const { prefix, between, after, descending, limit } = range;
  const indexed = indexedAs !== undefined;
  const partitions = indexed ? statePartitions(type, host, indexedAs) : entityPartitions(type, host);
  // Shards are even, so a little over each one's share nearly always fills the page.
  const share = partitions.length === 1 ? limit : Math.min(limit, Math.ceil(limit * 0.6) + 4);
  const pages = await inParallel(partitions, (partition) => {
    const start = (sk: string): Item =>
      indexed ? { pk: entityPartition(type, host, sk), sk, listPk: partition, listSk: sk } : { pk: partition, sk };
    const from = after ? start(after) : undefined;
    return tableOf(database, "jobs").query({
      indexed,
      partition,
      prefix,
      between,
      after: from,
      descending,
      limit: share,
      attributes: LISTED,
    });
  });
  const inOrder = (a: Item, b: Item) => (descending ? -1 : 1) * compareKeys(a, b);
  // Beyond the first place where a partition was cut short, its items could be missing.
  const [frontier] = pages.flatMap(({ last }) => last ?? []).sort(inOrder);
  const sure = pages.flatMap(({ items }) => items).filter((item) => !frontier || inOrder(item, frontier) <= 0);
  // A job that moves while the index lags can be in two of its partitions.
  const items = [...new Map(sure.sort(inOrder).map((item) => [item.sk, item])).values()];
  const last = items.length > limit ? items[limit - 1] : frontier;
  return { items: items.slice(0, limit), next: last?.sk ?? null };
}

/** The items in a label's ranges, in order, some at a time. */
async function* labelledItems(entities: Entities, label: string, range: RowRange): AsyncGenerator<Item[]> {
  const { database, type, host } = entities;
  const singles: Key[] = [];
  const readSingles = async () =>
    (await tableOf(database, "jobs").getMany(singles.splice(0), LISTED)).filter((item) => item !== null);
  for await (const ranges of rangesOf(database, type, host, label, range)) {
    for (const [from, to] of ranges) {
      if (from === to) singles.push({ pk: entityPartition(type, host, from), sk: from });
      if (from !== to || singles.length >= range.limit) yield await readSingles();
      if (from === to) continue;
      let after = range.after && from <= range.after && range.after <= to ? range.after : null;
      do {
        const limit = Math.max(range.limit, JOBS_A_READ);
        const page = await mergedItems(entities, { ...range, between: [from, to], after, limit });
        yield page.items;
        after = page.next;
      } while (after !== null);
    }
    yield await readSingles();
  }
}

/** The rows of each item that are in the state asked for. */
function rowsOf({ database, type, host }: Entities, items: readonly Item[], { state }: RowRange) {
  const entryOf = async (item: Item): Promise<ListEntry | undefined> => {
    if (item.listed) return decodeEntry(item.listed, { host, system: type.system }, item.usage);
    const entity = (await entitiesOf(database).get(item))?.body;
    return entity && listEntry(type, entity.id, resolveEntity(type, host, entity));
  };
  return inParallel(items, async (item): Promise<Listed<unknown>[]> => {
    const { id = "", rows = [], states = [] } = (await entryOf(item)) ?? {};
    return rows.flatMap((row, at) => (state === undefined || states[at] === state ? { id, row } : []));
  });
}

async function labelledPage(entities: Entities, label: string, range: RowRange): Promise<Page<Listed<unknown>>> {
  const entries: Listed<unknown>[] = [];
  let [found, examined] = [0, 0];
  for await (const items of labelledItems(entities, label, range)) {
    for (const [at, rows] of (await rowsOf(entities, items, range)).entries()) {
      const labelled = rows.filter(({ row }) => labelsOf(row as ListedJob).includes(label));
      entries.push(...labelled);
      if (labelled.length > 0 && ++found === range.limit) return { entries, next: items[at]?.sk ?? null };
    }
    examined += items.length;
    if (examined >= MAX_EXAMINED) return { entries, next: items.at(-1)?.sk ?? null };
  }
  return { entries, next: null };
}

/** Where to read: under a name in the index, in the ranges of a label, or with neither all of the table. */
async function pathFor({ database, type, host }: Entities, { state, prefix, wanted }: RowRange) {
  if (type.listing === "by-id") return {};
  if (type.changeFeed !== JOBS_FEED || (state !== undefined && state !== "Completed")) return { indexedAs: state };
  const [label] = labelsOf({ ...wanted, state });
  if (label === undefined || prefix || (await isOutdated(database, host))) return {};
  return wanted?.outcome === FAILED ? { indexedAs: FAILED } : { label };
}

export async function listEntities<Row>(
  database: Database,
  type: EntityType<unknown, unknown, Row>,
  host: string,
  range: RowRange,
): Promise<Page<Listed<Row>>> {
  const entities = { database, type, host };
  const { indexedAs, label } = await pathFor(entities, range);
  if (label !== undefined) return (await labelledPage(entities, label, range)) as Page<Listed<Row>>;
  const { items, next } = await mergedItems(entities, range, indexedAs);
  const lacksUsage = indexedAs === "Running" && !range.brief;
  const whole = lacksUsage
    ? (await tableOf(database, "jobs").getMany(items, LISTED)).filter((item) => item !== null)
    : items;
  return { entries: (await rowsOf(entities, whole, range)).flat() as Listed<Row>[], next };
}
