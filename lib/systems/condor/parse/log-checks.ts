import type { FileContext, Sink } from "../../../core/format.ts";
import { GENERIC, isSubmit } from "../model/codes.ts";
import { scheddMachine } from "../model/events.ts";
import { MAX_GAP_SECONDS, MAX_STEP_BACK_SECONDS } from "../model/plausible-times.ts";
import type { Heading } from "./log-event.ts";

/** The lowest and highest cluster that one schedd has submitted into the file. */
type Clusters = { schedd: string; lowest: number; highest: number };

/** Part of the stored format. Release 0.1.0 saved none of it. */
export type SavedChecks = { lastPast?: number | null; inFuture?: boolean; clusters?: Clusters[] | null };

const MAX_SCHEDDS = 16;

export function reportImplausibleTime(sink: Sink, offset: number, at: number, why: string): void {
  const date = new Date(Math.min(Math.max(at, 0), 2e11) * 1000).toISOString().slice(0, 10);
  const message = `A record is dated ${date}, ${why}, so its run adds no time`;
  sink.problem({ offset, severity: "notice", code: "implausible-time", caveat: "implausible-time", message });
}

/** Finds what makes an undamaged log misleading: times that cannot be true, and ids that two schedds both use. */
export class LogChecks {
  /** The time of the last event that was not in the future. */
  private lastPast: number | null;
  private inFuture: boolean;
  /** Null once an overlap has been reported. */
  private clusters: Clusters[] | null;
  private lastCluster = -1;
  private lastSchedd: string | undefined;

  constructor(
    private readonly file: FileContext,
    private readonly sink: Sink,
    { lastPast = null, inFuture = false, clusters = [] }: SavedChecks,
  ) {
    this.lastPast = lastPast;
    this.inFuture = inFuture;
    this.clusters = clusters?.map((each) => ({ ...each })) ?? null;
  }

  /** The time to use for the event just checked, if its own is in the future. */
  get fallbackAt(): number | undefined {
    return this.inFuture ? (this.lastPast ?? Math.floor(Math.min(this.file.modified, this.file.latest))) : undefined;
  }

  checkTime({ code, year }: Heading, at: number, offset: number): void {
    // A global log's header is dated again when the file rotates.
    if (code === GENERIC) return;
    const wasInFuture = this.inFuture;
    this.inFuture = at > this.file.latest;
    if (this.inFuture) {
      if (!wasInFuture) reportImplausibleTime(this.sink, offset, at, "which is in the future");
      return;
    }
    const step = year === 0 ? 0 : at - (this.lastPast ?? at);
    this.lastPast = at;
    // Where logs were joined into one file, an older one may begin with a submit.
    if (step > MAX_GAP_SECONDS || step < -(isSubmit(code) ? MAX_GAP_SECONDS : MAX_STEP_BACK_SECONDS)) {
      reportImplausibleTime(this.sink, offset, at, `${Math.round(Math.abs(step) / 86_400)} days from the one before`);
    }
  }

  checkSubmit(cluster: number, address: string | undefined, offset: number): void {
    if (cluster === this.lastCluster && address === this.lastSchedd) return;
    this.lastCluster = cluster;
    this.lastSchedd = address;
    const schedd = scheddMachine(address);
    if (schedd === undefined || this.clusters === null) return;
    const own = this.clusters.find((each) => each.schedd === schedd) ?? { schedd, lowest: cluster, highest: cluster };
    own.lowest = Math.min(own.lowest, cluster);
    own.highest = Math.max(own.highest, cluster);
    const others = this.clusters.filter((each) => each !== own);
    const rival = others.find(({ lowest, highest }) => cluster >= lowest && cluster <= highest);
    this.clusters = rival ? null : [own, ...others].slice(0, MAX_SCHEDDS);
    if (!rival) return;
    const message = `The schedds at ${rival.schedd} and ${schedd} both write here and use the same job ids, so their events cannot be told apart. Give each schedd a log of its own`;
    this.sink.problem({ offset, severity: "notice", code: "mixed-schedds", caveat: "mixed-schedds", message });
  }

  save(): SavedChecks {
    return { lastPast: this.lastPast, inFuture: this.inFuture, clusters: structuredClone(this.clusters) };
  }
}
