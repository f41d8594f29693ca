import { chmod, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type Change, dynalite, type Level, type Range } from "./dynalite.ts";
import { ServeError, storageError } from "./errors.ts";

const FORMAT = 1;
const ENTRIES_PER_READ = 200;
const BYTES_PER_READ = 256 * 1024;

interface Commit {
  changes: Change[];
  sync: boolean;
  done: Promise<void>;
}

/**
 * One LevelDB holds the tables, the bucket's index and the queue. They share its log, so whatever survives a crash
 * is a state that they were all in together. Its file lock, which dies with the process, is the folder's lock.
 */
export class Database {
  /** Resolves, with the reason, once a write has failed. */
  readonly failed: Promise<Error>;
  openIterators = 0;
  #fail!: (error: Error) => void;
  #failure: Error | undefined;
  #gathering: Commit | undefined;
  #lastCommit: Promise<unknown> = Promise.resolve();
  readonly #level: Level;
  readonly #folder: string;

  private constructor(level: Level, folder: string) {
    this.#level = level;
    this.#folder = folder;
    this.failed = new Promise((resolve) => {
      this.#fail = resolve;
    });
  }

  /** In memory if there is no folder. */
  static async open(folder: string | undefined): Promise<Database> {
    const name = folder ?? "memory";
    const { newLevel } = dynalite();
    let level: Level;
    try {
      const path = folder && (await privateFolder(join(folder, "jobtrail.db")));
      level = newLevel(path);
      await level.open();
    } catch (error) {
      throw storageError(name, error);
    }
    const database = new Database(level, name);
    const format = database.get<number>("format");
    if (format === undefined) await database.write([{ type: "put", key: "format", value: FORMAT }]);
    else if (format !== FORMAT) {
      await level.close();
      throw new ServeError(
        `${name} holds data in format ${format}, and this version of jobtrail reads format ${FORMAT}`,
      );
    }
    return database;
  }

  get<T>(key: string): T | undefined {
    return this.#level.getSync(key) as T | undefined;
  }

  /** The entries under a prefix, without it, in the order of their UTF-8 bytes. The prefix ends in ASCII. */
  async *entries<T>(prefix: string, range: Range = {}): AsyncGenerator<[string, T]> {
    for await (const page of this.pages<T>(prefix, range)) {
      for (const [key, value] of page) yield [key.slice(prefix.length), value];
    }
  }

  /** As `entries`, but several at a time and with their whole keys. */
  async *pages<T>(prefix: string, range: Range): AsyncGenerator<[string, T][]> {
    const iterator = this.#level.iterator({ ...within(prefix, range), highWaterMarkBytes: BYTES_PER_READ });
    this.openIterators++;
    try {
      // Most readers that give no limit want a few entries, so their first reads are short.
      for (let size = Math.max(8, range.limit ?? 0); ; size *= 4) {
        const page = await iterator.nextv(Math.min(size, ENTRIES_PER_READ));
        if (page.length === 0) return;
        yield page as [string, T][];
      }
    } finally {
      await iterator.close();
      this.openIterators--;
    }
  }

  /** All of the changes or none. They outlive the process once this resolves, and with `sync` a power cut too. */
  write(changes: Change[], { sync = false } = {}): Promise<void> {
    const commit = this.#gathering ?? this.#nextCommit();
    for (const change of changes) commit.changes.push(change);
    commit.sync ||= sync;
    return commit.done;
  }

  async close(): Promise<void> {
    await this.#lastCommit;
    await this.#level.close();
  }

  #nextCommit(): Commit {
    const done = this.#lastCommit.then(async () => {
      this.#gathering = undefined;
      // A failed write may leave half a record in LevelDB's log, and recovery would drop the writes after it.
      if (this.#failure) throw this.#failure;
      try {
        await this.#level.batch(commit.changes, { sync: commit.sync });
      } catch (error) {
        this.#failure = storageError(this.#folder, error);
        this.#fail(this.#failure);
        throw this.#failure;
      }
    });
    const commit: Commit = { changes: [], sync: false, done };
    this.#lastCommit = done.catch(() => {});
    this.#gathering = commit;
    return commit;
  }
}

export async function privateFolder(path: string): Promise<string> {
  await mkdir(path, { recursive: true, mode: 0o700 });
  await chmod(path, 0o700);
  return path;
}

function within(prefix: string, { gt, gte, lt, lte, reverse = false, limit = -1 }: Range): Range {
  const pastPrefix = prefix.slice(0, -1) + String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1);
  return {
    ...(gte || !gt ? { gte: prefix + (gte ?? "") } : { gt: prefix + gt }),
    ...(lte ? { lte: prefix + lte } : { lt: lt ? prefix + lt : pastPrefix }),
    reverse,
    limit,
  };
}
