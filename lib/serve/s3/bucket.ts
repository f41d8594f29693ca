import { LOGS_PREFIX } from "../../service/store/log-key.ts";
import type { Database } from "../database.ts";
import type { Change } from "../dynalite.ts";
import { BUCKET } from "../names.ts";
import type { Queue } from "../queue.ts";
import type { Content, Contents } from "./contents.ts";
import { type Creation, createdEvent } from "./event.ts";

const PREFIX = "object/";

export interface StoredObject {
  content: Content;
  size: number;
  etag: string;
  modified: number;
  /** Content-Type, x-amz-meta-* and the like, which a reader gets back. */
  headers: Record<string, string>;
}

export type Precondition = (current: StoredObject | undefined) => void;

/** The index from keys to contents. */
export class Bucket {
  readonly #turns = new Map<string, Promise<unknown>>();
  readonly #database: Database;
  readonly #contents: Contents;
  readonly #queue: Queue;

  private constructor(database: Database, contents: Contents, queue: Queue) {
    this.#database = database;
    this.#contents = contents;
    this.#queue = queue;
  }

  static async open(database: Database, contents: Contents, queue: Queue): Promise<Bucket> {
    for await (const [, object] of database.entries<StoredObject>(PREFIX)) contents.hold(object.content);
    await contents.removeUnheld();
    return new Bucket(database, contents, queue);
  }

  /** Hold its content before the next `await`, or an overwrite may remove it. */
  get(key: string): StoredObject | undefined {
    return this.#database.get(PREFIX + key);
  }

  /** The objects from `key` on, in S3's order. */
  from(key: string): AsyncGenerator<[string, StoredObject]> {
    return this.#database.entries(PREFIX, { gte: key });
  }

  /** The content is on disk already. Its index entry and its event are one write, so no upload goes unannounced. */
  put(key: string, fields: Omit<StoredObject, "modified">, creation: Creation, check: Precondition) {
    return this.#inTurn(key, async (): Promise<StoredObject> => {
      const old = this.get(key);
      check(old);
      const object = { ...fields, modified: this.#queue.options.now() };
      const entry: Change = { type: "put", key: PREFIX + key, value: object };
      const events = key.startsWith(LOGS_PREFIX) ? [{ body: createdEvent(BUCKET, creation, { key, ...object }) }] : [];
      // Held first: a write that reports a failure may still have reached the disk.
      this.#contents.hold(object.content);
      await this.#queue.send(events, [entry]);
      if (old) this.#contents.release(old.content);
      return object;
    });
  }

  delete(key: string): Promise<void> {
    return this.#inTurn(key, async () => {
      const old = this.get(key);
      if (!old) return;
      await this.#database.write([{ type: "del", key: PREFIX + key }], { sync: true });
      this.#contents.release(old.content);
    });
  }

  async #inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
    const turn = (this.#turns.get(key) ?? Promise.resolve()).then(work, work);
    this.#turns.set(key, turn);
    try {
      return await turn;
    } finally {
      if (this.#turns.get(key) === turn) this.#turns.delete(key);
    }
  }
}
