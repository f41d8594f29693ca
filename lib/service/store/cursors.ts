import type { Flaw } from "../../core/file-flaws.ts";
import type { FileRecord } from "../../core/file-record.ts";
import type { EntityRef } from "../../core/system.ts";
import { isPackPath } from "../../parse/file-pack.ts";
import type { Problems } from "../../parse/read-status.ts";
import type { Position } from "../../parse/scan.ts";
import { type Attributes, type Document, Documents } from "./documents.ts";
import { shortHash } from "./key-parts.ts";
import type { LogFile } from "./log-key.ts";
import { pack } from "./pack.ts";
import { type Database, type Key, tableOf } from "./table.ts";

/** What one batch adds to one entity. */
export interface EntityUpdate extends EntityRef {
  facts: unknown[];
  /** Provisional facts, from a last record that may still grow. They replace the source's earlier provisional ones. */
  tail: unknown[];
  /** In place of those two, in a batch that has read many files. */
  bySource?: { source: BatchSource; facts: unknown[]; tail: unknown[] }[];
}

/** The source that a batch adds to. */
export interface BatchSource {
  path: string;
  version: number;
  rereads: number;
  /** It is a second reading: it takes the place of this path's versions from this one on. */
  replacesFrom?: number;
  /** It is part of a rebuild: it takes the place of whatever was read before that began. */
  rebuilds?: true;
}

export interface Batch {
  host: string;
  site: string | null;
  source: BatchSource;
  committed: number;
  pieces: EntityUpdate[];
  /** Its entities are only resolved again: they keep their facts and their site. */
  refill?: true;
  /** Where this batch leaves the files that it read from a pack. */
  packed?: PackedProgress[];
}

/** How far a host's entities have been brought to the present format. */
export interface Refill {
  began: number;
  pass: 1 | 2;
  /** The pass goes on after this key; null once it has ended. */
  next: Key | null;
  /** Of the latest step, if that had a batch. */
  rollup: string | null;
}

/** What moved of a job that a listing showed again: the values of its type's `relisting` fields. */
export interface Relisting {
  time: number;
  since: unknown;
  usage?: unknown[];
  /** The latest listing lacked the job, which may yet go on. */
  leftOut?: true;
}

/** By type and id. */
export type Relisted = Record<string, Relisting>;

/** How far a file has been read. */
export interface FileProgress {
  source: BatchSource;
  etag: string;
  uploaded: number;
  /** `settling` has a last record that waits to see if it is whole. */
  stage: "reading" | "settling" | "done";
  /** Gzip or UTF-16: offsets are not the object's. */
  packed: boolean;
  position: Position;
  /** The bytes last seen, to tell an append from a rewrite. */
  anchor: { from: number; to: number; hash: string };
  /** Those before `position`. */
  problems: Problems;
  /** The entities that hold provisional facts from this source. */
  tails: EntityRef[];
  record: FileRecord;
  relisted?: Relisted;
  /** What the totals hold for this file. Format 1 has none of these three. */
  flaws?: Flaw[];
  /** Other hosts' copies of the same log, as `host/path`. */
  twins?: string[];
  /** How much of the file's start was compared with their logs. */
  comparedBytes?: number;
}

export interface PackedProgress {
  /** The path of the latest pack that held the file. */
  pack: string;
  file: FileProgress;
}

/** A cursor's version is its sequence number. With its key, the version that stored a batch names that batch. */
export interface Cursor {
  /** Null for the cursor of a join, a refill or all packed files. */
  file: FileProgress | null;
  /** Stored in the same write that moves the cursor, and cleared once it has reached its entities and its rollup. */
  batch: Batch | null;
  refill?: Refill;
}

export type StoredCursor = Document<Cursor>;

const UNFINISHED = "unfinished";

export function filePartition(host: string): string {
  return `file/${host}`;
}

/** The cursors of packs lie apart, as the list of files shows what is in them. */
export function fileCursorKey({ host, path }: LogFile): Key {
  return { pk: isPackPath(path) ? `pack/${host}` : filePartition(host), sk: path };
}

export function joinCursorKey(host: string, join: string): Key {
  return { pk: `join/${host}`, sk: join };
}

export function cursorId({ pk, sk }: Key): string {
  return shortHash(`${pk}/${sk}`);
}

/** Equal for an object in a listing and its cursor when there is nothing to do. */
export function objectStamp(etag: string, uploaded: number, rereads: number): string {
  return `${etag} ${uploaded} ${rereads}`;
}

function attributesOf(key: Key, { file, batch }: Cursor): Attributes {
  if (!file) return {};
  const listed = pack(file.record);
  if (batch || file.stage !== "done") return { listed, listPk: UNFINISHED, listSk: cursorId(key) };
  return { listed, stamp: objectStamp(file.etag, file.uploaded, file.source.rereads) };
}

function documentsOf(database: Database): Documents<Cursor> {
  return new Documents(tableOf(database, "jobs"));
}

export function getCursor(database: Database, key: Key): Promise<StoredCursor | null> {
  return documentsOf(database).get(key);
}

/** Null if the cursor is no longer `previous`: another worker has moved it. */
export function writeCursor(database: Database, key: Key, previous: StoredCursor | null, cursor: Cursor) {
  return documentsOf(database).write(key, previous, cursor, attributesOf(key, cursor));
}

/** Each file's stamp, or null if it is unread or unfinished. */
export async function stampsOf(database: Database, files: readonly LogFile[]): Promise<(string | null)[]> {
  const items = await tableOf(database, "jobs").getMany(files.map(fileCursorKey), ["stamp"]);
  return items.map((item) => (typeof item?.stamp === "string" ? item.stamp : null));
}

/** From the index, which may lag. */
export async function* unfinishedFiles(database: Database): AsyncGenerator<LogFile[]> {
  for await (const items of tableOf(database, "jobs").pages({ indexed: true, partition: UNFINISHED, attributes: [] })) {
    yield items.map(({ pk, sk }) => ({ host: pk.slice(pk.indexOf("/") + 1), path: sk }));
  }
}
