import type { Json } from "../util/json.ts";
import type { Caveat } from "./caveat.ts";
import type { Dataset, Scope } from "./dataset.ts";
import type { DigestScope, SystemDigest } from "./digest.ts";
import type { EntityType, Host, Source } from "./entity.ts";
import type { Examined } from "./finding.ts";
import type { WorkSource } from "./finish/outlook.ts";
import type { Format } from "./format.ts";
import type { STATE_COUNTS } from "./item-aggregates.ts";
import type { QueueHistory } from "./queue-state.ts";
import type { TotalsRow } from "./totals.ts";
import type { Span } from "./window.ts";

export interface EntityRef {
  kind: string;
  id: string;
}

/** Replaces whatever the same join said of this entity before. No facts take that back. */
export interface DerivedFacts extends EntityRef {
  facts: unknown[];
}

/**
 * Derives facts for some entities from the present items of others, where no one file can tell them. The service
 * runs it, one run at a time for a host, after watched entities change; offline it runs on all of them. Its output may
 * itself be watched, as long as that comes to an end. It must reach the same facts in whatever order files arrive,
 * and should list only types that are listed by id, as the index of the others may lag.
 */
export interface Join {
  /** Its facts reach `resolve` as a source with the path `joinPath(name)`. */
  name: string;
  watches: readonly EntityType[];
  derive(changed: readonly EntityRef[], dataset: Dataset, host: Host): Promise<DerivedFacts[]>;
}

/** No file has such a path, since it has an empty part. */
export function joinPath(name: string): string {
  return `//${name}`;
}

/** What the offline command has read from a set of files. */
export interface Reading {
  host: string;
  dataset: Dataset;
  /** Every item of a type, in no set order of ids. */
  items<Fact, Item>(kind: EntityType<Fact, Item, unknown>): Iterable<Item>;
  /** Every entity of a type, with its facts. */
  facts<Fact>(kind: EntityType<Fact, unknown, unknown>): Iterable<[id: string, sources: Source<Fact>[]]>;
  /** The `recordCounts` of the files of one format, added up. */
  recordCounts(format: Format): Record<string, number>;
}

/** One run of a status command, and the path that its output gets in the bucket. */
export interface StatusCall {
  path: string;
  program: string;
  args: string[];
  /** Sent in place of no output at all. */
  whenSilent?: string;
}

type CommandLine = Pick<StatusCall, "program" | "args">;

/** What `sync` gives a status command that decides for itself what to run and what to keep. */
export interface PollingRound {
  /** The folder that is mirrored, and those below it that hold the command's mark. */
  root: string;
  folders: readonly string[];
  /** A private folder, which is removed after the round. */
  scratch: string;
  now(): number;
  /** `failure` says why the command did not end well, if it did not. */
  run(call: CommandLine & { env?: Record<string, string> }): Promise<{ output: string; failure: string | null }>;
  fail(call: CommandLine, reason: string): void;
  warn(message: string): void;
}

/** A command of the batch system that `sync` runs when it is given `flag`. */
export interface StatusCommand {
  flag: `--${string}`;
  help: string;
  /** It is run once for each folder that holds a file of this name, and not once for the host. */
  perFolder?: { mark: string; whenNone: string };
  /** Runs in place of `call`, which a dry run shows. It gets back what it returned the last time, or null. */
  poll?(round: PollingRound, notes: Json): Promise<Json>;
  /** The names of the files that `poll` writes below the root. They are sent like any log, whatever `--include` says. */
  writes?: readonly string[];
  /** `folder` is below `root`, the folder that is mirrored. */
  call(root: string, folder: string): StatusCall;
}

/** All that jobtrail knows of one batch system. */
export interface System {
  name: string;
  formats: readonly Format[];
  /** One made by `defineJobType` puts the system's jobs in every question about jobs. */
  entities: readonly EntityType[];
  joins?: readonly Join[];
  statusCommands?: readonly StatusCommand[];
  /** Of the names in one folder, those that it knows to be its own private files and no logs. Walks pass over them. */
  internalFiles?(names: readonly string[]): string[];
  /** The diagnosis of a system that has no jobs of its own. Null if nothing of it was read. */
  examine?(scope: Scope): Promise<Examined | null>;
  /** What only the system can tell is missing, such as days of accounting. Offline, its first `totals` share the answer's pass. */
  caveats?(scope: Scope): Promise<Caveat[]>;
  /** From the first to the last time that its logs speak for, where that tells more than the ends of runs do. */
  covered?(dataset: Dataset, host: string): Promise<Span | null>;
  /** What the host's newest listing of nodes adds up to, for utilisation. */
  capacity?(dataset: Dataset, host: string): Promise<{ cores: number; gpus: number | null } | null>;
  /** For a system whose records tell a replay more than its jobs' state changes do. Null if it has none. */
  queueHistory?(reading: Reading): Promise<QueueHistory | null>;
  /** In place of `STATE_COUNTS` for its types that have `merge`: each entity once, under the host that it is merged to. */
  mergedCounts?(scope: Scope): Promise<TotalsRow<typeof STATE_COUNTS>[]>;
  work?: WorkSource;
  /** Its tasks or workflows in a digest. Null if it has none to speak of. */
  digest?(scope: DigestScope): Promise<SystemDigest | null>;
  /** This system's part of `jobtrail parse`. */
  describe(reading: Reading): Promise<unknown>;
}

export interface KnownFormat {
  system: System;
  format: Format;
}
