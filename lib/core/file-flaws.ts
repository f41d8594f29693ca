import type { EntityType } from "./entity.ts";
import type { FileRecord } from "./file-record.ts";
import type { Format } from "./format.ts";
import { type Aggregate, PERIOD_SECONDS, periodStart } from "./totals.ts";

export const UNREAD_FILES = "unread-files";
export const SAME_LOGS_TWICE = "same-logs-twice";

/** One reason why answers that rest on a file need a caveat. */
export interface Flaw {
  /** The caveat's kind. */
  kind: string;
  system: string | null;
  /** The problem's message, or for `same-logs-twice` the other copy, as `host/path`. */
  cause: string;
  /** The end of the day of the file's last change. A window that starts later loses nothing by the flaw. */
  until: number;
}

/** Holds only the files that have a flaw, so a question reads nothing here when its input is whole. */
export const FLAWED_FILES = {
  name: "flawed-files",
  dimensions: ["kind", "system", "path", "cause"],
  measures: ["until"],
  periods: ["all"],
  shards: 4,
} as const satisfies Aggregate;

type FlawedFile = { path: string; flaws: Flaw[] };

/** A file's id is its path. Each fact lists all of its flaws, and replaces the one before. */
export const FILE_FLAWS: EntityType<Flaw[], FlawedFile, FlawedFile> = {
  name: "file-flaws",
  system: "",
  states: [],
  changeFeed: null,
  listing: "by-id",
  aggregates: [FLAWED_FILES],
  resolve(path, sources) {
    const flaws = sources.at(-1)?.facts.at(-1) ?? [];
    return flaws.length > 0 ? [{ path, flaws }] : [];
  },
  status: () => ({ state: null, since: null, activeFiles: [] }),
  row: (file) => file,
  addTotals({ path, flaws }, add) {
    for (const { until, ...flaw } of flaws) add(FLAWED_FILES, 0, { ...flaw, path }, { until });
  },
  compact: (sources) => sources.slice(-1).map((source) => ({ ...source, facts: source.facts.slice(-1) })),
};

export const flawedUntil = (modified: number) => periodStart("day", modified || Date.now() / 1000) + PERIOD_SECONDS.day;

/** `twins` are other hosts' copies of the same log. */
export function flawsOf(record: FileRecord, format: Format | undefined, twins: readonly string[] = []): Flaw[] {
  const { status, problems, system, modified } = record;
  if (status === "read" && problems.length + twins.length === 0) return [];
  const causes = new Map<string, string>();
  // A job's output or submit file is often cut short, and no count rests on it.
  if (status === "refused" || (status === "partial" && !format?.supporting)) {
    const damage = problems.findLast(({ severity, caveat }) => severity === "damage" && !caveat);
    const isExplained = status === "partial" && problems.some(({ severity }) => severity === "damage");
    if (damage || !isExplained) causes.set(UNREAD_FILES, damage?.message ?? "Part of it is cut short or damaged");
  }
  for (const { caveat, message } of problems) if (caveat && !causes.has(caveat)) causes.set(caveat, message);
  const until = flawedUntil(modified);
  return [...causes, ...twins.map((twin) => [SAME_LOGS_TWICE, twin] as const)].map(([kind, cause]) => ({
    kind,
    system,
    cause,
    until,
  }));
}
