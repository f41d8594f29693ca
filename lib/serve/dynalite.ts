import { createRequire } from "node:module";
import { ServeError } from "./errors.ts";

export type Item = Record<string, unknown>;
export type Callback<T = undefined> = (error?: unknown, value?: T) => void;

export interface Range {
  gt?: string;
  gte?: string;
  lt?: string;
  lte?: string;
  reverse?: boolean;
  limit?: number;
}

export type Change = { type: "put"; key: string; value: unknown } | { type: "del"; key: string };

export interface Level {
  open(): Promise<void>;
  close(): Promise<void>;
  getSync(key: string): unknown;
  batch(changes: Change[], options: { sync: boolean }): Promise<void>;
  iterator(range: Range & { highWaterMarkBytes: number }): {
    nextv(size: number): Promise<[string, unknown][]>;
    close(): Promise<void>;
  };
}

export interface TableDescription {
  TableName: string;
  GlobalSecondaryIndexes?: object[];
  [field: string]: unknown;
}

interface IndexChanges {
  puts: { index: string; key: string; item: Item }[];
  deletes: { index: string; key: string }[];
}

/** The parts of dynalite that we call. They are not its public interface, which is why its version is pinned. */
export interface Dynalite {
  db: {
    MAX_SIZE: number;
    createKey(item: Item, table: TableDescription): string;
    getIndexActions(indexes: object[], old: Item | undefined, item: Item | null, table: TableDescription): IndexChanges;
    updateIndexes(
      store: never,
      table: TableDescription,
      old: Item | undefined,
      item: Item | null,
      done: Callback,
    ): void;
  };
  validations: {
    checkTypes(input: unknown, types: unknown): unknown;
    checkValidations(input: unknown, types: unknown, custom: unknown, store: object): void;
  };
  action(name: string): (store: object, input: unknown, done: Callback<object>) => void;
  rules(name: string): { types: unknown; custom: unknown };
  newLock(): unknown;
  /** In memory if there is no path. */
  newLevel(path: string | undefined): Level;
}

let loaded: Dynalite | undefined;

/** Loaded at run time, not bundled: its LevelDB is a native module, and only `serve` needs it. */
export function dynalite(): Dynalite {
  loaded ??= load(createRequire(entryPoint()));
  return loaded;
}

function entryPoint(): string {
  try {
    return createRequire(import.meta.url).resolve("dynalite");
  } catch (cause) {
    throw new ServeError("the local service needs the package dynalite: install jobtrail with npm to get it", {
      cause,
    });
  }
}

function load(fromDynalite: NodeJS.Require): Dynalite {
  const encoding = { valueEncoding: "json" };
  return {
    db: fromDynalite("./db"),
    validations: fromDynalite("./validations"),
    action: (name) => fromDynalite(`./actions/${name}`),
    rules: (name) => fromDynalite(`./validations/${name}`),
    newLock: () => fromDynalite("lock").Lock(),
    newLevel: (path) =>
      path
        ? new (fromDynalite("level").Level)(path, encoding)
        : new (fromDynalite("memory-level").MemoryLevel)(encoding),
  };
}
