import { posix } from "node:path";

// Entities are named after normalised paths. Those never hold `//`, which is why it can part a path from a name.
const SEPARATOR = "//";

/** Whatever normalising could change. Most paths have none of it, and a workflow has thousands. */
const UNTIDY = /^$|\/\/|(?:^|\/)\.\.?(?:\/|$)/;

export const normalPath = (path: string): string => (UNTIDY.test(path) ? posix.normalize(path) : path);
export const directoryOf = (path: string): string => posix.dirname(normalPath(path));
export const baseName = (path: string): string => posix.basename(path);

/** `path` as seen from `directory`. */
export function pathFrom(directory: string, path: string): string {
  if (posix.isAbsolute(path)) return normalPath(path);
  return directory === "" || path === "" ? posix.join(directory, path) : normalPath(treePrefix(directory) + path);
}

/** A file that a DAG splices or includes, and a splice's `DIR`, as they are written. */
export type Part = { file: string; directory?: string };

/** DAGMan takes paths from its working `folder`, not from the file that names them. Only a splice's `DIR` changes that. */
export function locatePart(from: string, { file, directory = "." }: Part): { key: string; folder: string } {
  const folder = pathFrom(from, `${directory}/.`);
  const key = pathFrom(folder, file);
  // A file that splices itself by its full path would otherwise be read from ever new folders.
  return { key, folder: posix.isAbsolute(file) && directory !== "." ? directoryOf(key) : folder };
}

/** What every path at or below a directory begins with. */
export function treePrefix(directory: string): string {
  if (directory === ".") return "";
  return directory.endsWith("/") ? directory : `${directory}/`;
}

/** The id of something that belongs to `owner`. With no name, it is the prefix that lists them all. */
export function memberId(owner: string, name = ""): string {
  return `${owner}${SEPARATOR}${name}`;
}

export function splitMemberId(id: string): [owner: string, name: string] {
  const at = id.indexOf(SEPARATOR, 1);
  return [id.slice(0, at), id.slice(at + SEPARATOR.length)];
}

/** `a/job.sub`, `a/job.out.001` and `a/job.err` are one entity, `a//job`. */
export function stemId(path: string): string {
  return memberId(directoryOf(path), baseName(path).replace(/\.(?:sub|(?:out|err)(?:\.\d{3,6})?)$/, ""));
}

/** The number that a POST script gave to `job.out.001`; null for a plain `job.out`. */
export function rotationOf(path: string): number | null {
  const digits = /\.(\d{3,6})$/.exec(path)?.[1];
  return digits === undefined ? null : Number(digits);
}

/** The DAG file that a `.dagman.out` or a rescue file is named after. */
export function dagPathOf(path: string): string {
  return normalPath(path).replace(/\.(?:dagman\.out[^/]{0,40}|rescue\d{3})$/, "");
}

/** Pegasus plans a sub-workflow into `dir.000`, `dir.001` and so on, and its parent reaches it through a link `dir`. */
export function linkedDagPath(dagPath: string): string {
  return posix.join(directoryOf(dagPath).replace(/\.\d{3}$/, ""), baseName(dagPath));
}

/** What stands for the file of a submit description that is written in a DAG file. */
export const inlinePath = (dag: string, name: string): string => `${dag}#${name}`;
