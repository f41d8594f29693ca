const ROTATED = /(?:\.old|\.\d{1,4}|[.-]\d{8}(?:T\d{6}(?:-\d+)*)?)$/;

/** The name that a log has while it is written, given that of one of its rotated files. */
export function livePath(path: string): string {
  return path.replace(ROTATED, "");
}

/** A path for one file of a rotating log, such as `EventLog.20250303T103000-7`. Later files sort after earlier ones. */
export function datedPath(path: string, began: number, ...numbers: string[]): string {
  const stamp = new Date(began * 1000).toISOString().slice(0, 19).replace(/[-:]/g, "");
  return `${livePath(path)}.${[stamp, ...numbers].join("-")}`;
}

/** Takes off what `datedPath` added, which leaves a name that the host knows. */
export function withoutLastingPart(path: string): string {
  return path.replace(/\.\d{8}T\d{6}(?:-\d+)+$/, "");
}

/** Of sorted paths, leaves out the later files of each rotating log. */
export function firstOfEachLog(paths: readonly string[]): string[] {
  return paths.filter((path, at) => at === 0 || withoutLastingPart(path) !== withoutLastingPart(paths[at - 1] ?? ""));
}
