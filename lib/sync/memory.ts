import { readFileSync, renameSync, writeFileSync } from "node:fs";
import type { LocalFile } from "./walk.ts";

const FORMAT = 1;
/** A file changed this lately could change again with no new time, on a file system with coarse stamps. */
const SETTLED_MS = 2000;

/** The ETag that the file's object had, those of an archive's logs by path, or why the file is not sent. */
export type Verdict = { etag: string } | { logs: [path: string, etag: string][] } | { reason: string };

type Entry = [path: string, [fingerprint: string, verdict: Verdict]];

function fingerprintOf({ stats, inWorkflow }: LocalFile): string {
  return [stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino, inWorkflow].join(" ");
}

function load(location: string, rules: string): Map<Entry[0], Entry[1]> {
  try {
    const saved = JSON.parse(readFileSync(location, "utf8"));
    const isEntry = (entry: Entry) => typeof entry[1][1] === "object" && entry[1][1] !== null;
    return new Map(saved.format === FORMAT && saved.rules === rules ? saved.files.filter(isEntry) : []);
  } catch {
    return new Map();
  }
}

/**
 * What the last run found, so that a file that has not changed is not even opened. It only saves work: without it
 * each file is compared with its object's hash, and still only what is new is sent.
 */
export class Memory {
  private readonly entries: Map<Entry[0], Entry[1]>;
  private changed = false;

  /** Verdicts that were reached under other `rules`, such as another zone or release, are dropped. */
  constructor(
    private readonly location: string,
    private readonly rules: string,
  ) {
    this.entries = load(location, rules);
  }

  recall(file: LocalFile): Verdict | undefined {
    const [fingerprint, verdict] = this.entries.get(file.path) ?? [];
    return fingerprint === fingerprintOf(file) ? verdict : undefined;
  }

  /** `seenAtMs` is a time from before the file's stats were taken. */
  remember(file: LocalFile, verdict: Verdict, seenAtMs: number): void {
    if (seenAtMs - file.stats.ctimeMs < SETTLED_MS) return;
    this.entries.set(file.path, [fingerprintOf(file), verdict]);
    this.changed = true;
  }

  /** Keeps the verdicts of these files alone. */
  save(files: readonly LocalFile[]): void {
    if (!this.changed) return;
    const paths = new Set(files.map(({ path }) => path));
    const kept = [...this.entries].filter(([path]) => paths.has(path));
    const draft = `${this.location}.new`;
    writeFileSync(draft, JSON.stringify({ format: FORMAT, rules: this.rules, files: kept }), { mode: 0o600 });
    renameSync(draft, this.location);
  }
}
