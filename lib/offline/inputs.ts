import { closeSync, lstatSync, openSync, readdirSync, readSync, type Stats, statSync } from "node:fs";
import { posix, sep } from "node:path";
import { QueryError } from "../core/dataset.ts";
import { PACK_FOLDER } from "../core/format.ts";
import type { Chunks } from "../parse/decode.ts";
import { withoutInternalFiles } from "../systems/index.ts";
import { FolderWalk } from "./folders.ts";

/** One file to read. */
export interface Input {
  path: string;
  modified: number;
  modifiedFraction?: number;
  /** When it was handed over, which bounds its times. By default, now. */
  received?: number;
  /** Null for a pipe. */
  size: number | null;
  /** It was asked for by name, not met in a folder, so failing to read it is the caller's error. */
  named: boolean;
  /** For a pack: whether a file in it, by its path there, passes the patterns. */
  wants?(path: string): boolean;
  open(): Chunks;
  /** All of a small file at once, until the next is asked for. Null leaves the file to `open`. */
  readSmall?(): Buffer | null;
}

export interface NamePatterns {
  /** Globs for paths within a folder; one without a `/` is for a name. One that matches a folder takes all in it. */
  include?: readonly string[];
  exclude?: readonly string[];
}

/** Small enough to stay in the processor's cache between the read and the parse. */
const CHUNK_BYTES = 256 * 1024;

const CAUSES: Record<string, string> = {
  ENOENT: "no such file or folder",
  EACCES: "permission denied",
  ENOTDIR: "a part of the path is not a folder",
  ELOOP: "too many symbolic links",
};

export function causeOf(error: unknown): string {
  return CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? (error as Error).message;
}

async function* fileChunks(path: string, size: number | null): Chunks {
  const descriptor = openSync(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, Math.max(size ?? CHUNK_BYTES, 4096)));
    for (let length = readSync(descriptor, buffer); length > 0; length = readSync(descriptor, buffer)) {
      yield buffer.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}

let smallFile: Buffer | undefined;

function readSmall(path: string, size: number | null): Buffer | null {
  if (size === null || size >= CHUNK_BYTES) return null;
  smallFile ??= Buffer.allocUnsafe(CHUNK_BYTES);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    return readSync(descriptor, smallFile, 0, CHUNK_BYTES, null) === size ? smallFile.subarray(0, size) : null;
  } catch {
    // `open` meets the same error, where it is reported.
    return null;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function fileInput(path: string, stats: Stats, named: boolean): Input {
  const size = stats.isFile() ? stats.size : null;
  const [modified, modifiedFraction] = [Math.floor(stats.mtimeMs / 1000), (Math.floor(stats.mtimeMs) % 1000) / 1000];
  return {
    path,
    modified,
    modifiedFraction,
    size,
    named,
    open: () => fileChunks(path, size),
    readSmall: () => readSmall(path, size),
  };
}

function failingInput(path: string, error: unknown): Input {
  const open = (): Chunks => {
    throw error;
  };
  return { path, modified: 0, size: 0, named: false, open };
}

type Filter = (relativePath: string) => boolean;

function globsOf(pattern: string): string[] {
  const bare = pattern.replace(/(?<=.)\/$/, "");
  const glob = bare.includes("/") ? bare : `**/${bare}`;
  return [glob, `${glob}/**`];
}

export async function filterOf({ include = [], exclude = [] }: NamePatterns): Promise<Filter> {
  if (include.length + exclude.length === 0) return () => true;
  const { default: picomatch } = await import("picomatch");
  const anyOf = (patterns: readonly string[]) => picomatch(patterns.flatMap(globsOf), { dot: true });
  const [included, excluded] = [anyOf(include), anyOf(exclude)];
  return (path) => (include.length === 0 || included(path)) && !excluded(path);
}

function walk(root: string, wanted: Filter): Input[] {
  const inputs: Input[] = [];
  const folders = new FolderWalk(() => inputs.length);
  function guarded(path: string, relative: string, step: () => void): void {
    try {
      step();
    } catch (error) {
      if (wanted(relative)) inputs.push(failingInput(path, error));
    }
  }
  function list(below: string): void {
    // Joined once for all names, as `join` takes as long as a look at the file.
    const [pathStart, relativeStart] = [posix.join(root, below, "_").slice(0, -1), below && `${below}/`];
    const holdsPacks = posix.basename(below) === PACK_FOLDER;
    for (const name of withoutInternalFiles(readdirSync(posix.join(root, below))).sort()) {
      const [path, relative] = [pathStart + name, relativeStart + name];
      guarded(path, relative, () => {
        const entry = lstatSync(path);
        const stats = entry.isSymbolicLink() ? statSync(path) : entry;
        if (stats.isDirectory())
          folders.enter(path, stats !== entry, () => guarded(path, relative, () => list(relative)));
        else if (stats.isFile() && holdsPacks)
          inputs.push({ ...fileInput(path, stats, false), wants: (inner) => wanted(posix.join(below, "..", inner)) });
        else if (stats.isFile() && wanted(relative)) inputs.push(fileInput(path, stats, false));
      });
    }
  }
  folders.enter(root, false, () => list(""));
  folders.followLinks();
  return inputs;
}

/** A pattern that the shell left alone, such as a quoted `runs/**\/*.log`. */
async function matchesOf(pattern: string, wanted: Filter): Promise<Input[]> {
  const { default: picomatch } = await import("picomatch");
  const { isGlob, base, glob } = picomatch.scan(pattern);
  if (!isGlob) return [];
  const matches = picomatch(glob);
  return walk(base || ".", (path) => matches(path) && wanted(path));
}

async function inputsAt(given: string, wanted: Filter): Promise<Input[]> {
  if (given === "-") {
    return [{ path: "-", modified: Math.floor(Date.now() / 1000), size: null, named: true, open: () => process.stdin }];
  }
  const path = posix.normalize(given.replaceAll(sep, "/"));
  try {
    const stats = statSync(given);
    return stats.isDirectory() ? walk(path, wanted) : [fileInput(path, stats, true)];
  } catch (error) {
    const matches = await matchesOf(path, wanted).catch(() => []);
    if (matches.length === 0) throw new QueryError(`Cannot read ${given}: ${causeOf(error)}`);
    return matches;
  }
}

/** The files behind paths of files, folders and `-` (standard input), each once. */
export async function findInputs(paths: readonly string[], patterns: NamePatterns = {}): Promise<Input[]> {
  const wanted = await filterOf(patterns);
  const inputs = new Map<string, Input>();
  for (const path of paths) {
    for (const input of await inputsAt(path, wanted)) if (!inputs.get(input.path)?.named) inputs.set(input.path, input);
  }
  return [...inputs.values()];
}
