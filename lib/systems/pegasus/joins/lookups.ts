import pLimit from "p-limit";
import { allEntries, type Dataset, type Listed } from "../../../core/dataset.ts";
import type { EntityType } from "../../../core/entity.ts";

const PAGE_SIZE = 2000;
const READS_IN_FLIGHT = 32;

/** One host's part of a dataset. Every entity here resolves to one item. */
export class Lookups {
  private readonly limit = pLimit(READS_IN_FLIGHT);

  constructor(
    readonly dataset: Dataset,
    readonly host: string,
  ) {}

  /** Not limited, as the service makes one request of many that are asked together. */
  async item<Fact, Item, Row>(kind: EntityType<Fact, Item, Row>, id: string): Promise<Item | undefined> {
    return (await this.dataset.items(kind, this.host, id))[0];
  }

  /** Every row whose id begins with `prefix`, in id order. */
  async rows<Fact, Item, Row>(kind: EntityType<Fact, Item, Row>, prefix: string): Promise<Listed<Row>[]> {
    const rows: Listed<Row>[] = [];
    const page = (after: string | null) =>
      this.limit(() => this.dataset.rows(kind, this.host, { prefix, after, limit: PAGE_SIZE }));
    for await (const entry of allEntries(page)) rows.push(entry);
    return rows;
  }

  /** Reads each entity of a type at most once. */
  cached<Fact, Item, Row>(kind: EntityType<Fact, Item, Row>): (id: string) => Promise<Item | undefined> {
    const items = new Map<string, Promise<Item | undefined>>();
    return (id) => {
      const item = items.get(id) ?? this.item(kind, id);
      items.set(id, item);
      return item;
    };
  }
}
