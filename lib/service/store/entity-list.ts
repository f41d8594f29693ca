import type { Listed, Page, RowRange } from "../../core/dataset.ts";
import type { EntityType } from "../../core/entity.ts";
import { inParallel } from "../../util/concurrency.ts";
import {
  entitiesOf,
  entityPartition,
  entityPartitions,
  listEntry,
  resolveEntity,
  statePartitions,
} from "./entities.ts";
import { decodeEntry, type ListEntry } from "./list-entry.ts";
import { type Database, type Item, tableOf } from "./table.ts";

/** DynamoDB sorts keys by their UTF-8 bytes. */
function compareKeys(a: Item, b: Item): number {
  return Buffer.compare(Buffer.from(a.sk), Buffer.from(b.sk));
}

/** The next items of several partitions as if they were one. */
async function mergedItems(database: Database, type: EntityType, host: string, range: RowRange) {
  const { state, prefix, after, descending, limit } = range;
  const indexed = state !== undefined && type.listing === "by-state";
  const partitions = indexed ? statePartitions(type, host, state) : entityPartitions(type, host);
  // Shards are even, so a little over each one's share nearly always fills the page.
  const share = partitions.length === 1 ? limit : Math.min(limit, Math.ceil(limit * 0.6) + 4);
  const pages = await inParallel(partitions, (partition) => {
    const start = (sk: string): Item =>
      indexed ? { pk: entityPartition(type, host, sk), sk, listPk: partition, listSk: sk } : { pk: partition, sk };
    const from = after ? start(after) : undefined;
    const attributes = ["listed"];
    return tableOf(database, "jobs").query({
      indexed,
      partition,
      prefix,
      after: from,
      descending,
      limit: share,
      attributes,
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

export async function listEntities<Row>(
  database: Database,
  type: EntityType<unknown, unknown, Row>,
  host: string,
  range: RowRange,
): Promise<Page<Listed<Row>>> {
  const { items, next } = await mergedItems(database, type, host, range);
  const listEntries = await inParallel(items, async (item): Promise<ListEntry | null> => {
    if (item.listed) return decodeEntry(item.listed);
    const entity = (await entitiesOf(database).get(item))?.body;
    return entity ? listEntry(type, entity.id, resolveEntity(type, host, entity)) : null;
  });
  const entries: Listed<Row>[] = [];
  for (const { id, rows, states } of listEntries.filter((entry) => entry !== null)) {
    for (const [at, row] of rows.entries()) {
      if (range.state === undefined || states[at] === range.state) entries.push({ id, row: row as Row });
    }
  }
  return { entries, next };
}
