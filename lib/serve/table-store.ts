import { Stream } from "node:stream";
import { EXPIRY_ATTRIBUTE, PARTITION_KEY, SORT_KEY } from "../service/store/schema.ts";
import type { Database } from "./database.ts";
import { type Callback, type Change, dynalite, type Item, type Range, type TableDescription } from "./dynalite.ts";

const EXPIRY_PREFIX = "expiry/";

/** An entry of our own index of items by the time at which they expire. */
interface Expiry {
  TableName: string;
  Key: Item;
  expires: string;
}

/**
 * What dynalite's actions read and write, in place of its own store, which has two faults: it never closes its
 * iterators, and it writes an item's index entries before the item, so that a crash leaves them at odds.
 */
export class TableStore {
  readonly options = { maxItemSize: dynalite().db.MAX_SIZE };
  readonly #database: Database;
  readonly #tables: Map<string, TableDescription>;
  readonly #sections = new Map<string, object>();
  #indexChanges: Change[] = [];

  constructor(database: Database, tables: TableDescription[]) {
    this.#database = database;
    this.#tables = new Map(tables.map((table) => [table.TableName, table]));
    const { db } = dynalite();
    if (!patched) {
      const original = db.updateIndexes;
      db.updateIndexes = (store: unknown, ...change) =>
        store instanceof TableStore ? store.#holdIndexChanges(...change) : original(store as never, ...change);
      patched = true;
    }
  }

  getTable(name: string, ...rest: [Callback<TableDescription>] | [boolean, Callback<TableDescription>]): void {
    const done = rest.length === 1 ? rest[0] : rest[1];
    const table = this.#tables.get(name);
    if (table) done(null, table);
    else {
      const __type = "com.amazonaws.dynamodb.v20120810#ResourceNotFoundException";
      done({ statusCode: 400, body: { __type, message: `Requested resource not found: Table: ${name} not found` } });
    }
  }

  getItemDb(table: string): object {
    return this.#section(itemPrefix(table));
  }

  getIndexDb(_kind: string, table: string, index: string): object {
    return this.#section(indexPrefix(table, index));
  }

  expiredBy(seconds: number): AsyncGenerator<Expiry> {
    return values(this.#database.entries<Expiry>(EXPIRY_PREFIX, { lt: sortable(seconds) }));
  }

  /** Each action writes its item straight from `done`, and that write takes these changes with it. */
  #holdIndexChanges(table: TableDescription, old: Item | undefined, item: Item | null, done: Callback): void {
    const { puts, deletes } = dynalite().db.getIndexActions(table.GlobalSecondaryIndexes ?? [], old, item, table);
    const place = ({ index, key }: { index: string; key: string }) => indexPrefix(table.TableName, index) + key;
    const [oldExpiry, expiry] = [expiryEntry(table, old), expiryEntry(table, item)];
    this.#indexChanges = [
      ...(oldExpiry ? [{ type: "del" as const, key: oldExpiry.key }] : []),
      ...(expiry ? [{ type: "put" as const, ...expiry }] : []),
      ...deletes.map((entry): Change => ({ type: "del", key: place(entry) })),
      ...puts.map((entry): Change => ({ type: "put", key: place(entry), value: entry.item })),
    ];
    done();
  }

  #section(prefix: string): object {
    const known = this.#sections.get(prefix);
    if (known) return known;
    const database = this.#database;
    const write = (change: Change, done: Callback) => {
      database.write([...this.#indexChanges.splice(0), change]).then(() => done(), done);
    };
    const section = {
      lock: dynalite().newLock(),
      get: (key: string, done: Callback<Item>) => {
        // Waiting a turn keeps a busy handler from starving the endpoints, as LevelDB is read without waiting.
        setImmediate(() => {
          let item: Item | undefined;
          try {
            item = database.get<Item>(prefix + key);
          } catch (error) {
            return done(error);
          }
          done(null, item);
        });
      },
      put: (key: string, value: Item, done: Callback) => write({ type: "put", key: prefix + key, value }, done),
      del: (key: string, done: Callback) => write({ type: "del", key: prefix + key }, done),
      createValueStream: (range: Range) => valueStream(database.pages<Item>(prefix, range)),
    };
    this.#sections.set(prefix, section);
    return section;
  }
}

let patched = false;

function itemPrefix(table: string): string {
  return `item/${table}/`;
}

function indexPrefix(table: string, index: string): string {
  return `index/${table}/${index}/`;
}

function expiryEntry(table: TableDescription, item: Item | null | undefined): { key: string; value: Expiry } | null {
  const expires = (item?.[EXPIRY_ATTRIBUTE] as { N?: string } | undefined)?.N;
  if (!item || !expires) return null;
  const { TableName } = table;
  const Key = { [PARTITION_KEY]: item[PARTITION_KEY], [SORT_KEY]: item[SORT_KEY] };
  const key = `${EXPIRY_PREFIX}${sortable(Number(expires))}/${TableName}/${dynalite().db.createKey(item, table)}`;
  return { key, value: { TableName, Key, expires } };
}

function sortable(seconds: number): string {
  return String(Math.floor(seconds)).padStart(21, "0");
}

async function* values<T>(entries: AsyncIterable<[string, T]>): AsyncGenerator<T> {
  for await (const [, value] of entries) yield value;
}

/** The little of a stream that dynalite uses. A `Readable` spends longer on each item than reading it takes. */
function valueStream(pages: AsyncIterable<[string, Item][]>): Stream {
  let isWanted = true;
  const stream = Object.assign(new Stream(), {
    destroy() {
      isWanted = false;
    },
  });
  const emitAll = async () => {
    for await (const page of pages) {
      for (const [, item] of page) if (isWanted) stream.emit("data", item);
      if (!isWanted) return;
    }
    stream.emit("end");
  };
  emitAll().catch((error) => stream.emit("error", error));
  return stream;
}
