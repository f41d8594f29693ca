import type { FileContext, Format, Sink } from "../../../core/format.ts";
import { CONDOR_CLUSTERS, CONDOR_JOBS } from "../entities.ts";
import { CLUSTER_REMOVE, CLUSTER_SUBMIT, changesState, IMAGE_SIZE, JOB_AD, SUBMIT } from "../model/codes.ts";
import { type CondorEvent, hasLabels, hasRequests, newBriefEvent, newEvent, scheddMachine } from "../model/events.ts";
import { CONDOR_ROTATIONS, type LogHeader, rotationsId } from "../model/rotations.ts";
import { Clock } from "./clock.ts";
import { DamageLog } from "./damage.ts";
import { LogChecks, type SavedChecks } from "./log-checks.ts";
import { belongsToJob, type Heading, logEvent } from "./log-event.ts";
import { RecentJobs } from "./recent-jobs.ts";

/** Codes have three digits. */
export const CODES = 1000;

const GLOBAL_HEADER = /Global JobLog:(?: ctime=(\d{1,11}))?.{0,300}? sequence=(\d{1,10})/;

/** Part of the stored format. */
export type SavedRecorder = SavedChecks & { previous: number | null; skipping: boolean; header?: LogHeader };

/** Kept, as a new string is slow to use as a key, and a folder may hold thousands of logs. */
const codeTexts: string[] = [];

function codeText(code: number): string {
  codeTexts[code] ??= String(code).padStart(3, "0");
  return codeTexts[code];
}

/** What the readers of all three encodings share: it dates and counts events, and passes on facts and problems. */
export class Recorder {
  readonly damage: DamageLog;

  private readonly clock: Clock;
  private readonly checks: LogChecks;
  /** By code. */
  private readonly counts: number[] = [];
  private readonly jobs = new RecentJobs();
  /** A global log's, until a submit event has named its schedd. */
  private header: LogHeader | undefined;

  constructor(
    private readonly format: Format,
    private readonly file: FileContext,
    private readonly sink: Sink,
    saved: SavedRecorder | null,
  ) {
    this.clock = new Clock(file.zone, file, saved?.previous ?? null);
    this.damage = new DamageLog(sink, "event", saved?.skipping ?? false, this.clock.previous !== null);
    this.checks = new LogChecks(file, sink, saved ?? {});
    this.header = saved?.header;
  }

  get showsEvents(): boolean {
    return this.sink.record !== undefined;
  }

  /** Counts a whole event and gives its time. Null, with a problem, if it cannot be dated. */
  date(heading: Heading, offset: number): number | null {
    const at = this.clock.instant(heading);
    this.damage.skipping = false;
    if (at === null) {
      this.damage.report(offset, "bad-time", "Skipped an event whose date or time cannot be read");
      return null;
    }
    this.damage.hasSeenRecord = true;
    // A log may so far hold only events that give no fact, such as file transfers.
    this.sink.empty?.();
    this.counts[heading.code] = (this.counts[heading.code] ?? 0) + 1;
    this.checks.checkTime(heading, at, offset);
    return at;
  }

  /** The event that was just dated, for its reader to fill in. */
  begin(heading: Heading, at: number, isBrief = false): CondorEvent {
    const event = isBrief ? newBriefEvent(heading.code, at) : newEvent(heading.code, at);
    if (this.clock.utcOffset !== 0) event.utcOffset = this.clock.utcOffset;
    if (heading.year === 0) event.yearGuessed = true;
    const { fallbackAt } = this.checks;
    if (fallbackAt !== undefined) event.fallbackAt = fallbackAt;
    return event;
  }

  /** Whether a 028 that names just this site and machine would leave no fact. */
  repeatsPlace(heading: Heading, site: string | undefined, machine: string | undefined): boolean {
    if (site === undefined && machine === undefined) return true;
    if (!this.sink.takesCompacted) return false;
    return this.jobs.hasPlace(this.jobs.slotOf(heading.cluster, heading.proc), site, machine);
  }

  /** Takes the text of a 008, which may be the header of a global log. */
  recordHeader(text: string): void {
    const [, created, sequence] = GLOBAL_HEADER.exec(text) ?? [];
    if (sequence === undefined) return;
    this.header = { sequence: Number(sequence), created: Number(created ?? 0) };
    this.sink.fact(CONDOR_ROTATIONS, rotationsId(this.file.path, this.header), this.header);
  }

  private nameSchedd(header: LogHeader, schedd: string | undefined): void {
    if (schedd) this.sink.fact(CONDOR_ROTATIONS, rotationsId(this.file.path, header), { ...header, schedd });
    this.header = undefined;
  }

  record(heading: Heading, event: CondorEvent, offset: number): void {
    const { code, cluster, proc } = heading;
    if (code === CLUSTER_SUBMIT || code === CLUSTER_REMOVE) {
      if (cluster > 0) this.sink.fact(CONDOR_CLUSTERS, String(cluster), event);
      return;
    }
    if (!belongsToJob(heading) || !(code === JOB_AD || code === IMAGE_SIZE || changesState(code))) return;
    if (code === SUBMIT) this.checks.checkSubmit(cluster, event.schedd, offset);
    if (code === SUBMIT && this.header) this.nameSchedd(this.header, scheddMachine(event.schedd));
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

  save(): SavedRecorder {
    const { clock, damage, checks, header } = this;
    return { previous: clock.previous, skipping: damage.skipping, ...checks.save(), ...(header && { header }) };
  }

  recordCounts(): Record<string, number> {
    const counts: Record<string, number> = {};
    this.counts.forEach((count, code) => {
      counts[codeText(code)] = count;
    });
    return counts;
  }
}
