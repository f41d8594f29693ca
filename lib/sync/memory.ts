import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import type { LocalFile } from "./walk.ts";

const FORMAT = 1;
/** A file changed this lately could change again with no new time, on a file system with coarse stamps. */
const SETTLED_MS = 2000;
const LIST_EVERY_MS = 24 * 3600 * 1000;
/** Before the fingerprint of a verdict that must be checked before it is trusted. */
const DOUBTED = "?";

/** Where a file went, or why it is not sent. */
export type Verdict =
  | { etag: string }
  /** Objects under other paths than the file's: an archive's logs, or a rotating log. */
  | { logs: [path: string, etag: string][] }
  | { pack: string; digest: string }
  | { reason: string };

type Entry = [path: string, [fingerprint: string, verdict: Verdict]];

interface Saved {
  rules?: string;
  files?: Entry[];
  /** Release 0.1.0 saved none of these three. */
  destination?: string;
  listedMs?: number;
  objects?: [path: string, etag: string][];
}

function fingerprintOf({ stats, inWorkflow }: LocalFile): string {
  return [stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino, inWorkflow].join(" ");
}

const doubted = (fingerprint: string) => (fingerprint.startsWith(DOUBTED) ? fingerprint : DOUBTED + fingerprint);

function load(location: string, rules: string) {
  try {
    const saved: Saved & { format: number } = JSON.parse(readFileSync(location, "utf8"));
    if (saved.format !== FORMAT) return null;
    const files = (saved.files ?? [])
      .filter(([, [, verdict]]) => typeof verdict === "object" && verdict !== null)
      .map(([path, [mark, verdict]]): Entry => [path, [saved.rules === rules ? String(mark) : doubted(mark), verdict]]);
    return { ...saved, entries: new Map(files), objects: new Map(saved.objects) };
  } catch {
    return null;
  }
}

/**
 * What the last run found here and in the bucket, so that a file that has not changed is not even opened, and the
 * bucket is seldom listed. It only saves work: without it the bucket is listed and each file compared or packed again.
 */
export class Memory {
  /** The ETag of each path in the bucket: the last listing, and what was sent since. */
  objects: Map<string, string>;
  private readonly entries: Map<Entry[0], Entry[1]>;
  private listedMs: number;
  private readonly isElsewhere: boolean;
  private changed = false;
  /** This file exists while the bucket may hold what the saved notes lack. */
  private readonly unsaved: string;

  /**
   * Verdicts that were reached under other `rules`, such as another zone or release, are checked again. Another
   * `destination` may be another store with a bucket of the same name.
   */
  constructor(
    private readonly location: string,
    private readonly rules: string,
    private readonly destination: string,
  ) {
    const saved = load(location, rules);
    this.unsaved = `${location}.unsaved`;
    this.entries = saved?.entries ?? new Map();
    this.objects = saved?.objects ?? new Map();
    this.isElsewhere = (saved?.destination ?? destination) !== destination;
    this.listedMs = this.isElsewhere || existsSync(this.unsaved) ? 0 : Number(saved?.listedMs) || 0;
  }

  get needsListing(): boolean {
    return Math.abs(Date.now() - this.listedMs) >= LIST_EVERY_MS;
  }

  /** The next run compares every file with the bucket, and sends what has expired there too. */
  forget(): void {
    this.entries.clear();
    this.listedMs = 0;
  }

  noteListing(objects: Map<string, string>): void {
    if (this.isElsewhere && this.listedMs === 0 && objects.size === 0) this.forget();
    [this.objects, this.listedMs, this.changed] = [objects, Date.now(), true];
  }

  /** With no ETag before the upload, which may land even if it seems to fail. */
  noteObject(path: string, etag = ""): void {
    this.objects.set(path, etag);
    this.changed = true;
  }

  /** The last verdict on this path. It is `trusted` only if the file `isUnchanged` too. */
  recall(file: LocalFile): { verdict?: Verdict; isUnchanged: boolean; trusted: boolean } {
    const [fingerprint, verdict] = this.entries.get(file.path) ?? [];
    const present = fingerprintOf(file);
    const trusted = fingerprint === present;
    return { verdict, trusted, isUnchanged: trusted || fingerprint === doubted(present) };
  }

  /** `seenAtMs` is a time from before the file's stats were taken. */
  remember(file: LocalFile, verdict: Verdict, seenAtMs: number): void {
    const fingerprint = fingerprintOf(file);
    const isSettled = seenAtMs - file.stats.ctimeMs >= SETTLED_MS;
    this.entries.set(file.path, [isSettled ? fingerprint : doubted(fingerprint), verdict]);
    this.changed = true;
  }

  /** If `save` does not follow, the next run lists the bucket. */
  beginSending(): void {
    writeFileSync(this.unsaved, "", { mode: 0o600 });
  }

  /** Keeps the verdicts of these files alone. */
  save(files: readonly LocalFile[]): void {
    if (this.changed) {
      const paths = new Set(files.map(({ path }) => path));
      for (const path of this.entries.keys()) if (!paths.has(path)) this.entries.delete(path);
      const { rules, destination, listedMs } = this;
      const saved: Saved = { rules, destination, listedMs, files: [...this.entries], objects: [...this.objects] };
      const draft = `${this.location}.new`;
      writeFileSync(draft, JSON.stringify({ format: FORMAT, ...saved }), { mode: 0o600 });
      renameSync(draft, this.location);
      this.changed = false;
    }
    rmSync(this.unsaved, { force: true });
  }
}
