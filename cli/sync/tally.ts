import type { StatusCall } from "../../lib/core/system.ts";
import type { Outcome } from "../../lib/sync/send.ts";
import type { Listener } from "../../lib/sync/sync.ts";
import { byteSize, plural, printable } from "../../lib/util/printable.ts";
import { showProgress, warn } from "../output/messages.ts";
import { OutputClosed, print } from "../output/stdout.ts";

/** New small files in one pass. */
const WORTH_PACKING = 50;

export interface Verbosity {
  dryRun?: boolean;
  verbose?: boolean;
  quiet?: boolean;
}

export function commandLine({ program, args }: StatusCall): string {
  return [program, ...args].join(" ");
}

/** Reports one run of sync as it goes, and sums it up. */
export class Tally implements Listener {
  readonly counts = {
    uploaded: 0,
    appended: 0,
    packed: 0,
    unchanged: 0,
    expired: 0,
    skipped: 0,
    unreadable: 0,
    failed: 0,
  };
  /** Such as files that could not be read, with the cause. */
  readonly warnings = new Set<string>();
  failedCommands = 0;
  private couldPack = 0;
  private bytesSent = 0;
  private bytesUnderWay = 0;
  private filesSeen = 0;

  /** What `earlier` warned of is not said again, or a watch would say it every minute. */
  constructor(
    private readonly verbosity: Verbosity,
    private readonly earlier?: Pick<Tally, "warnings">,
  ) {}

  readonly onOutcome = (path: string, outcome: Outcome): void => {
    const { dryRun, verbose } = this.verbosity;
    this.counts[outcome.action]++;
    this.filesSeen++;
    if (!("reason" in outcome)) {
      this.bytesSent += outcome.bytesSent;
      if (outcome.couldPack) this.couldPack++;
      const name = outcome.path ? `${path} as ${outcome.path}` : path;
      const verb = dryRun ? `would ${outcome.action.slice(0, -2)}` : outcome.action;
      if (outcome.action !== "unchanged") this.say(`${verb} ${name} (${byteSize(outcome.bytesSent)})`);
      else if (verbose) this.say(`unchanged ${path}`);
    } else if (outcome.action === "failed") warn(`cannot upload ${path}: ${outcome.reason}`);
    else if (outcome.action === "unreadable") this.warnOnce(`cannot read ${path}: ${outcome.reason}`);
    else if (verbose) this.say(`${outcome.action} ${path}: ${outcome.reason}`);
    this.onProgress(path, 0);
  };

  readonly onProgress = (path: string, bytesSent: number): void => {
    this.bytesUnderWay += bytesSent;
    showProgress(() => `${plural(this.filesSeen, "file")} done, ${byteSize(this.bytesUnderWay)} sent: ${path}`);
  };

  readonly onCommandFailure = (snapshot: StatusCall, reason: string): void => {
    this.failedCommands++;
    warn(`\`${commandLine(snapshot)}\` ${reason}`);
  };

  get sent(): number {
    return this.counts.uploaded + this.counts.appended + this.counts.packed;
  }

  say(line: string): void {
    try {
      if (!this.verbosity.quiet) print(`${printable(line)}\n`);
    } catch (error) {
      // The uploads are the result, so they go on when nobody reads about them.
      if (!(error instanceof OutputClosed)) throw error;
    }
  }

  sumUp(): void {
    const others = (["unchanged", "expired", "skipped", "unreadable", "failed"] as const)
      .filter((action) => this.counts[action] > 0)
      .map((action) => `; ${this.counts[action]} ${action}`);
    const verb = this.verbosity.dryRun ? "Would send" : "Sent";
    this.say(`${verb} ${plural(this.sent, "file")} (${byteSize(this.bytesSent)})${others.join("")}`);
    if (this.couldPack >= WORTH_PACKING)
      this.say(`${this.couldPack} of them are small: --pack would send those as one object, at a fraction of the cost`);
  }

  warnOnce(warning: string): void {
    this.warnings.add(warning);
    if (!this.earlier?.warnings.has(warning)) warn(warning);
  }
}
