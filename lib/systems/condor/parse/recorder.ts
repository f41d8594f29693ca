import type { Problem } from "../../../core/file-record.ts";
import type { FileContext, Format, Sink } from "../../../core/format.ts";
import { CONDOR_CLUSTERS, CONDOR_JOBS } from "../entities.ts";
import { CLUSTER_REMOVE, CLUSTER_SUBMIT, changesState, IMAGE_SIZE, JOB_AD } from "../model/codes.ts";
import { type CondorEvent, hasLabels, hasRequests, newBriefEvent, newEvent } from "../model/events.ts";
import { Clock } from "./clock.ts";
import { belongsToJob, type Heading, logEvent } from "./log-event.ts";
import { RecentJobs } from "./recent-jobs.ts";

/** The largest real events are 028s that carry a whole job ad, of some tens of kilobytes. */
export const MAX_EVENT_BYTES = 1024 * 1024;

/** Codes have three digits. */
export const CODES = 1000;

/** Part of the stored format. */
export type SavedRecorder = { previous: number | null; skipping: boolean };

function codeText(code: number): string {
  return String(code).padStart(3, "0");
}

/** What the readers of all three encodings share: it dates and counts events, and passes on facts and problems. */
export class Recorder {
  /** Damage has been reported, and no whole event has come since. */
  skipping: boolean;

  private readonly clock: Clock;
  private readonly counts = new Uint32Array(CODES);
  private readonly jobs = new RecentJobs();

  constructor(
    private readonly format: Format,
    file: FileContext,
    private readonly sink: Sink,
    saved: SavedRecorder | null,
  ) {
    this.clock = new Clock(file.zone, file.modified, saved?.previous ?? null);
    this.skipping = saved?.skipping ?? false;
  }

  get showsEvents(): boolean {
    return this.sink.record !== undefined;
  }

  private get hasSeenEvent(): boolean {
    return this.clock.previous !== null;
  }

  /** Counts a whole event and gives its time. Null, with a problem, if it cannot be dated. */
  date(heading: Heading, offset: number): number | null {
    const at = this.clock.instant(heading);
    this.skipping = false;
    if (at === null) this.problem(offset, "bad-time", "Skipped an event whose date or time cannot be read");
    else this.counts[heading.code] = (this.counts[heading.code] ?? 0) + 1;
    return at;
  }

  /** The event that was just dated, for its reader to fill in. */
  begin(heading: Heading, at: number, isBrief = false): CondorEvent {
    const event = isBrief ? newBriefEvent(heading.code, at) : newEvent(heading.code, at);
    if (this.clock.utcOffset !== 0) event.utcOffset = this.clock.utcOffset;
    if (heading.year === 0) event.yearGuessed = true;
    return event;
  }

  /** Whether a 028 that names just this site and machine would leave no fact. */
  repeatsPlace(heading: Heading, site: string | undefined, machine: string | undefined): boolean {
    if (site === undefined && machine === undefined) return true;
    if (!this.sink.takesCompacted) return false;
    return this.jobs.hasPlace(this.jobs.slotOf(heading.cluster, heading.proc), site, machine);
  }

  record(heading: Heading, event: CondorEvent): void {
    const { code, cluster, proc } = heading;
    if (code === CLUSTER_SUBMIT || code === CLUSTER_REMOVE) {
      if (cluster > 0) this.sink.fact(CONDOR_CLUSTERS, String(cluster), event);
      return;
    }
    if (!belongsToJob(heading) || !(code === JOB_AD || code === IMAGE_SIZE || changesState(code))) {
      // A log may so far hold only events that tell of no job, such as its header.
      this.sink.empty?.();
      return;
    }
    const isPlace = code === JOB_AD && !hasLabels(event) && !hasRequests(event);
    if (isPlace && this.repeatsPlace(heading, event.site, event.machine)) return;
    const slot = this.jobs.slotOf(cluster, proc);
    // As in `compact`, a 028 can repeat another only if nothing but 006s came between them.
    if (isPlace) this.jobs.setPlace(slot, event.site, event.machine);
    else if (code !== IMAGE_SIZE) this.jobs.setPlace(slot, undefined, undefined);
    this.sink.fact(CONDOR_JOBS, this.jobs.id(slot), event);
  }

  /** Hands any event, as written, to a caller that asked for the log's own records. */
  show(heading: Heading, event: CondorEvent, bytes: Buffer, offset: number): void {
    this.sink.record?.(this.format, logEvent(heading, event, bytes, offset));
  }

  problem(offset: number, code: string, message: string, severity: Problem["severity"] = "damage"): void {
    this.sink.problem({ offset, severity, code, message });
  }

  /** Reports damage, and keeps quiet about the stray text that it leaves behind. */
  skip(offset: number, code: string, message: string, severity?: Problem["severity"]): void {
    this.problem(offset, code, message, severity);
    this.skipping = true;
  }

  skipStrayText(offset: number): void {
    if (this.skipping) return;
    if (this.hasSeenEvent) this.skip(offset, "stray-line", "Skipped text that is part of no event");
    else this.skip(offset, "leading-text", "Skipped text above the first event", "notice");
  }

  skipUnfinished(offset: number): void {
    this.skip(offset, "unfinished-event", "Skipped an event that breaks off before its end");
  }

  /** The long line of an oversized event is not reported a second time. */
  skipOversized(offset: number): void {
    if (this.skipping && this.hasSeenEvent) return;
    this.skip(offset, "oversized-event", `Skipped an event or line of more than ${MAX_EVENT_BYTES / 2 ** 20} MiB`);
  }

  droppedNuls(offset: number): void {
    this.problem(offset, "nul-bytes", "Dropped NUL bytes, which may stand where events were lost");
  }

  save(): SavedRecorder {
    return { previous: this.clock.previous, skipping: this.skipping };
  }

  recordCounts(): Record<string, number> {
    const counts: Record<string, number> = {};
    for (let code = 0; code < CODES; code++) {
      const count = this.counts[code];
      if (count) counts[codeText(code)] = count;
    }
    return counts;
  }
}
