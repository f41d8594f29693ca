import { QueryError } from "../core/dataset.ts";
import type { EntityType, FactStore } from "../core/entity.ts";
import { FILE_FLAWS, flawsOf } from "../core/file-flaws.ts";
import type { FileRecord } from "../core/file-record.ts";
import type { Format, Sink } from "../core/format.ts";
import type { Reading } from "../core/system.ts";
import { addSums } from "../core/totals.ts";
import { type Chunks, isPlain } from "../parse/decode.ts";
import { type Fault, isFault, LimitExceeded } from "../parse/faults.ts";
import { addProblem, noProblems, type Problems, readStatus } from "../parse/read-status.ts";
import { Scan } from "../parse/scan.ts";
import { FORMATS } from "../systems/index.ts";
import { machineZone, type Zone } from "../util/zone.ts";
import { unpackedInputs, withoutPacks } from "./archives.ts";
import { causeOf, findInputs, type Input, type NamePatterns } from "./inputs.ts";
import { runJoins } from "./joins.ts";
import { MemoryDataset } from "./memory-dataset.ts";

export interface Progress {
  path: string;
  bytesDone: number;
  /** Null if a pipe is among the inputs. */
  bytesTotal: number | null;
}

export interface ReadOptions extends NamePatterns {
  /** By default `local`. */
  host?: string;
  /** The site of runs whose log names none. */
  site?: string;
  /** By default this machine's. */
  zone?: Zone;
  /** The facts of these kinds are not kept, which saves memory when no query will ask for them. */
  omit?: readonly EntityType[];
  onProgress?(progress: Progress): void;
  /** Gets the records of each file, from the formats that offer them. */
  recordsOf?(path: string): Sink["record"];
}

export interface OfflineReading extends Reading {
  /** Each file's record, in the order read. */
  files: readonly FileRecord[];
}

function sinkInto(dataset: MemoryDataset, source: number, problems: Problems, omit: readonly EntityType[] = []): Sink {
  let lastKind: EntityType | undefined;
  let store: FactStore<unknown> | null;
  return {
    fact(kind, id, fact) {
      if (kind !== lastKind) {
        lastKind = kind;
        store = omit.includes(kind) ? null : dataset.entities(kind).store;
      }
      store?.add(id, source, fact);
    },
    problem: (problem) => addProblem(problems, problem),
    takesCompacted: true,
  };
}

async function* counted(chunks: Chunks, onBytes: (length: number) => void): Chunks {
  for await (const chunk of chunks) {
    onBytes(chunk.length);
    yield chunk;
  }
}

async function pushAll(input: Input, scan: Scan): Promise<Fault | null> {
  try {
    for await (const chunk of input.open()) {
      scan.push(chunk);
      if (scan.unknown) break;
    }
    return null;
  } catch (error) {
    if (isFault(error)) return error;
    if (input.named) throw new QueryError(`Cannot read ${input.path}: ${causeOf(error)}`);
    return new LimitExceeded("unreadable", `Cannot be read: ${causeOf(error)}`);
  }
}

function endScan(scan: Scan, fault: Fault | null) {
  if (fault instanceof LimitExceeded) return { complete: false, fault };
  try {
    scan.end();
    return { complete: scan.finish(), fault };
  } catch (error) {
    if (isFault(error)) return { complete: false, fault: error };
    throw error;
  }
}

/** Inputs with one path are versions of one file, oldest first. */
export async function readInputs(inputs: readonly Input[], options: ReadOptions = {}): Promise<OfflineReading> {
  const host = { name: options.host ?? "local", site: options.site ?? null };
  const zone = options.zone ?? machineZone();
  const dataset = new MemoryDataset(host);
  const counts = new Map<Format | undefined, Record<string, number>>();
  const versions = new Map<string, number>();
  const sized = inputs.every(({ size }) => size !== null);
  const bytesTotal = sized ? inputs.reduce((sum, { size }) => sum + (size ?? 0), 0) : null;
  // Naming the machine's zone loads Intl, which most commands never need. One getter keeps all records of one shape.
  const timezone = { get: () => zone.name, enumerable: true };
  let bytesBefore = 0;

  function beginFile(input: Input) {
    const { path, modified } = input;
    const version = (versions.get(path) ?? 0) + 1;
    versions.set(path, version);
    const problems = noProblems();
    const source = dataset.addSource(path, version);
    const sink = sinkInto(dataset, source, problems, options.omit);
    sink.record = options.recordsOf?.(path);
    const scan = new Scan(
      FORMATS,
      { path, zone, modified, modifiedFraction: input.modifiedFraction, received: input.received },
      sink,
    );
    return { path, modified, version, problems, sink, scan };
  }

  function endFile(file: ReturnType<typeof beginFile>, size: number, readFault: Fault | null): void {
    const { path, modified, version, problems, sink, scan } = file;
    const { complete, fault } = endScan(scan, readFault);
    const formatCounts = counts.get(scan.known?.format) ?? {};
    addSums(formatCounts, scan.recordCounts());
    counts.set(scan.known?.format, formatCounts);
    const named = Object.defineProperty({ host: host.name, path, size, modified }, "timezone", timezone);
    const status = readStatus(scan, problems, complete, fault);
    const record = Object.assign(named, { timezoneAssumed: options.zone === undefined }, status) as FileRecord;
    dataset.fileRecords.push(record);
    const flaws = flawsOf(record, scan.known?.format);
    if (flaws.length > 0 || version > 1) sink.fact(FILE_FLAWS, path, flaws);
  }

  /** Streaming a small file would take longer than parsing it. */
  function readAtOnce(input: Input): boolean {
    const bytes = input.readSmall?.();
    if (!bytes || !isPlain(bytes)) return false;
    bytesBefore += bytes.length;
    options.onProgress?.({ path: input.path, bytesDone: bytesBefore, bytesTotal });
    const file = beginFile(input);
    file.scan.adopt(bytes);
    endFile(file, bytes.length, null);
    return true;
  }

  async function readInChunks(input: Input): Promise<void> {
    let bytes = 0;
    const onBytes = (length: number) => {
      bytes += length;
      options.onProgress?.({ path: input.path, bytesDone: bytesBefore + bytes, bytesTotal });
    };
    const sizeOf = () => Math.max(input.size ?? 0, bytes);
    for await (const unpacked of unpackedInputs(input, () => counted(input.open(), onBytes))) {
      const file = beginFile(unpacked);
      const fault = await pushAll(unpacked, file.scan);
      endFile(file, unpacked.path === input.path ? sizeOf() : (unpacked.size ?? 0), fault);
    }
    bytesBefore += sizeOf();
  }

  for await (const input of await withoutPacks(inputs)) if (!readAtOnce(input)) await readInChunks(input);

  await runJoins(dataset, host);
  return {
    host: host.name,
    dataset,
    files: dataset.fileRecords,
    items: (kind) => dataset.everyItem(kind),
    facts: (kind) => dataset.entities(kind).everyEntity(),
    recordCounts: (format) => counts.get(format) ?? {},
  };
}

/** Reads files, folders and `-` (standard input). Throws a QueryError for a path that cannot be read. */
export async function readPaths(paths: readonly string[], options: ReadOptions = {}): Promise<OfflineReading> {
  return readInputs(await findInputs(paths, options), options);
}
