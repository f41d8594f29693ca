import type { Problem } from "../../../core/file-record.ts";
import type { Sink } from "../../../core/format.ts";

/** The largest real records are whole job ads, of some tens of kilobytes. */
export const MAX_RECORD_BYTES = 1024 * 1024;

/** Reports what a reader skips, once for each stretch of damage. */
export class DamageLog {
  constructor(
    private readonly sink: Pick<Sink, "problem">,
    private readonly noun: "event" | "ad",
    /** Damage has been reported, and no whole record has come since. */
    public skipping: boolean,
    public hasSeenRecord: boolean,
  ) {}

  report(offset: number, code: string, message: string, severity: Problem["severity"] = "damage"): void {
    this.sink.problem({ offset, severity, code, message });
  }

  /** Reports damage, and keeps quiet about the stray text that it leaves behind. */
  skip(offset: number, code: string, message: string, severity?: Problem["severity"]): void {
    this.report(offset, code, message, severity);
    this.skipping = true;
  }

  skipStrayText(offset: number): void {
    if (this.skipping) return;
    if (this.hasSeenRecord) this.skip(offset, "stray-line", `Skipped text that is part of no ${this.noun}`);
    else this.skip(offset, "leading-text", `Skipped text above the first ${this.noun}`, "notice");
  }

  skipUnfinished(offset: number): void {
    this.skip(offset, `unfinished-${this.noun}`, `Skipped an ${this.noun} that breaks off before its end`);
  }

  skipMalformed(offset: number): void {
    this.skip(offset, `bad-${this.noun}`, `Skipped a record that is malformed or is no ${this.noun}`);
  }

  /** The long line of an oversized record is not reported a second time. */
  skipOversized(offset: number): void {
    if (this.skipping && this.hasSeenRecord) return;
    const message = `Skipped an ${this.noun} or line of more than ${MAX_RECORD_BYTES / 2 ** 20} MiB`;
    this.skip(offset, `oversized-${this.noun}`, message);
  }

  skipTooDeep(offset: number, limit: number): void {
    this.skip(offset, `oversized-${this.noun}`, `Skipped an ${this.noun} that nests more than ${limit} deep`);
  }

  droppedNuls(offset: number): void {
    this.report(offset, "nul-bytes", `Dropped NUL bytes, which may stand where ${this.noun}s were lost`);
  }
}
