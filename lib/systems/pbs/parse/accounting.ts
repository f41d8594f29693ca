import type { FileContext, Format, Reader, Sink } from "../../../core/format.ts";
import { decodeText } from "../../../parse/text.ts";
import type { Json } from "../../../util/json.ts";
import { DAY } from "../../../util/time.ts";
import { type DayFact, isoDate } from "../model/days.ts";
import { blankRecord, HOLDING_CHECKPOINT, isMain, type JobRecord } from "../model/facts.ts";
import { pbsJobs } from "../model/job-type.ts";
import { DayRecorder } from "./day-recorder.ts";
import { isPlausible, mendTimes } from "./implausible-time.ts";
import { RecordHead } from "./record-head.ts";
import { readValues } from "./record-values.ts";
import { ownName, pooled, pooledBytes } from "./text.ts";
import { isDigit } from "./values.ts";
import { ZoneCheck } from "./zone-check.ts";

const NEWLINE = 10;
const RETURN = 13;
const NOT_OF_JOBS = "UYBFKkL";
/** `exec_host` of a job on ten thousand nodes is under 1 MB. */
const MAX_LINE_BYTES = 16 * 1024 * 1024;

/** PBS ends every line, so one without an ending is cut, unless it has the last thing that is read of an E record. */
const WHOLE_WITHOUT_NEWLINE = / resources_used\.walltime=(?:\d+:\d\d:\d\d|\S+ )|\r$/;

/** A record of any type, with what it says of a job if it is a job's. */
export interface AccountingLine {
  at: number;
  type: string;
  id: string;
  message: string;
  record: JobRecord | null;
}

type Saved = { fileStart: number | null; zoneChecked: boolean; day?: DayFact | null };

class AccountingReader implements Reader {
  private fileStart: number | null;
  private readonly zoneCheck: ZoneCheck;
  private readonly days: DayRecorder;
  /** By the letter's code. */
  private readonly counts = new Float64Array(128);
  private readonly head = new RecordHead();

  constructor(
    private readonly file: FileContext,
    private readonly sink: Sink,
    saved: Json,
  ) {
    const state = saved as Saved | null;
    this.fileStart = state?.fileStart ?? null;
    this.zoneCheck = new ZoneCheck(file.zone, sink, state?.zoneChecked ?? false);
    this.days = new DayRecorder(sink, structuredClone(state?.day ?? null));
  }

  read(bytes: Buffer, offset: number): number {
    let from = 0;
    for (let to = bytes.indexOf(NEWLINE); to !== -1; to = bytes.indexOf(NEWLINE, from)) {
      if (!this.readLine(bytes, from, to, offset + from, false)) this.skip(bytes, from, to, offset + from);
      from = to + 1;
    }
    return from;
  }

  finish(rest: Buffer, offset: number): boolean {
    if (this.head.find(rest, rest.indexOf(RETURN) + 1 || rest.length, rest.length)) {
      const message = "Lines end in a carriage return alone: convert them to newlines";
      this.sink.problem({ offset, severity: "damage", code: "line-endings", message });
      return false;
    }
    const line = rest.toString("latin1");
    const isRecord = this.readLine(rest, 0, rest.length, offset, true);
    this.days.flush();
    return line.trim() === "" || (isRecord && WHOLE_WITHOUT_NEWLINE.test(line));
  }

  save(): Saved {
    return { fileStart: this.fileStart, zoneChecked: this.zoneCheck.done, day: structuredClone(this.days.current) };
  }

  recordCounts(): Record<string, number> {
    const counts = Array.from(this.counts, (count, code) => [String.fromCharCode(code), count] as const);
    return Object.fromEntries(counts.filter(([, count]) => count > 0));
  }

  private skip(bytes: Buffer, from: number, to: number, offset: number): void {
    const line = bytes.toString("latin1", from, to);
    if (line.trim() === "") return;
    const isTitle = this.fileStart === null && !/[;=]/.test(line);
    const [code, message] = this.head.find(bytes, from, to)
      ? ["impossible-date", "Skipped a record whose date or time does not exist"]
      : ["stray-line", "Skipped a line that is not a PBS accounting record"];
    this.sink.problem({ offset, severity: isTitle ? "notice" : "damage", code, message });
  }

  private readLine(bytes: Buffer, from: number, lineEnd: number, offset: number, unended: boolean): boolean {
    const { head } = this;
    const to = lineEnd > from && bytes[lineEnd - 1] === RETURN ? lineEnd - 1 : lineEnd;
    let wall = head.find(bytes, from, to) ? head.wallTime(bytes) : null;
    if (wall === null) return false;
    const { letter, idFrom, entityIdTo, idTo } = head;
    const { zone, latest } = this.file;
    const type = String.fromCharCode(letter);
    const isOfJob = isDigit(bytes[idFrom]) && (isMain(type) || !NOT_OF_JOBS.includes(type));
    let record = isOfJob ? recordOf(type, bytes, idTo + 1, to) : null;
    let at = zone.earlierInstant(wall);
    this.counts[letter] = (this.counts[letter] ?? 0) + 1;
    // A number that is cut short is no wrong time, so the record is read up to the attribute before it.
    if (unended && !isPlausible(at, record, latest) && record)
      record = recordOf(type, bytes, idTo + 1, Math.max(idTo + 1, bytes.lastIndexOf(" ", to)));
    if (!isPlausible(at, record, latest)) {
      const mended = mendTimes(at, record, this.days.current?.last, latest);
      const outcome = mended === undefined ? "was skipped" : "is dated by what else is known";
      const message = `A record stamped ${isoDate(wall / DAY)} has a time that cannot be true, and ${outcome}`;
      this.sink.problem({ offset, severity: "notice", code: "implausible-time", message, caveat: "implausible-time" });
      if (mended === undefined) return true;
      [at, wall] = [mended, mended + zone.offsetAt(mended)];
    }
    this.fileStart ??= wall;
    this.days.add(bytes, head, at, wall);

    if (record) {
      record.at = at;
      record.fileStart = this.fileStart;
      if (wall !== at) record.utcOffset = wall - at;
      record.domain = pooledBytes(bytes, entityIdTo, idTo);
      if (unended) record.unended = true;
      else if (!this.zoneCheck.done) this.zoneCheck.examine(record, wall, offset);
      this.sink.fact(pbsJobs, ownName(bytes, idFrom, entityIdTo) ?? "", record);
    }
    if (this.sink.record) {
      const id = ownName(bytes, idFrom, idTo) ?? "";
      const line: AccountingLine = { at, type, id, message: decodeText(bytes, idTo + 1, to), record };
      this.sink.record(accountingFormat, line);
    }
    return true;
  }
}

/** What the message in `[from, to)` says. The caller sets the times. */
function recordOf(type: string, bytes: Buffer, from: number, to: number): JobRecord {
  const record = blankRecord(type);
  if (isMain(type)) readValues(bytes, from, to, record);
  else if (type === "C" && decodeText(bytes, from, to).trimEnd() !== "Checkpointed") record.type = HOLDING_CHECKPOINT;
  else if (type === "D" || type === "A") record.reason = removalReason(type, decodeText(bytes, from, to));
  return record;
}

/** A D record names who asked, and an A record may give the server's reason. */
function removalReason(type: string, message: string): string | undefined {
  const requestor = /^requestor=([^@\s]+)/.exec(message)?.[1];
  return pooled(type === "A" ? message.trim() || "Aborted by the server" : requestor && `Deleted by ${requestor}`);
}

export const accountingFormat: Format = {
  name: "pbs-accounting",
  claim(bytes) {
    const head = new RecordHead();
    return bytes.includes(";") && head.find(bytes, 0, bytes.length) ? head.from : null;
  },
  whole: false,
  datedByFile: false,
  redact: "no-secrets",
  maxHeldBytes: MAX_LINE_BYTES,
  open: (file, sink, saved) => new AccountingReader(file, sink, saved),
};
