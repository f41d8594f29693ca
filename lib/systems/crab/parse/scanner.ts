import { isAscii } from "node:buffer";
import type { Problem } from "../../../core/file-record.ts";
import type { FileContext } from "../../../core/format.ts";
import { utcTime } from "../../../util/wording.ts";
import { plain } from "../advice/quote.ts";
import { type Summary, type SummaryFact, spanOf, summaryOf, type TaskFact } from "../model/facts.ts";
import type { Report } from "../model/report.ts";
import { nameParts } from "../model/task-name.ts";
import { DISMISSAL } from "../project-directory.ts";
import { type Draft, newDraft } from "./draft.ts";
import { FAILED_QUERY_STARTS, failedQueryCause, STALE_CAUSES, type StaleCause } from "./failed-query.ts";
import { type Ending, finishReport } from "./finish.ts";
import { readJobDetails } from "./job-details.ts";
import { PATH_CHARS, readReportLine } from "./labels.ts";
import { after, cleanLine, recordPrefix, recordTime, withoutColour } from "./lines.ts";
import { type Request, requestSetting } from "./request.ts";
import { routineReportAt } from "./routine-report.ts";

/** CRAB's own limit is 255. */
const TASK_NAME_CHARS = 300;
/** How often a file may switch from one task to another. A group has hundreds of tasks. */
const MAX_TASK_SWITCHES = 20_000;
const RANKS_PER_REPORT = 1_000_000;
/** Above that of any part of the report, and below that of a failed query after it. */
const WHOLE_RANK = RANKS_PER_REPORT - 2;

/** The lines that may be more than a part of the open report. Most are not, and are spared the tests for each. */
const OWN_LINES = new RegExp(
  `^(?:Task (?:name|status|dis|res)|CRAB p|Log file|Rucio|Success|\\{"|Unhandled|${FAILED_QUERY_STARTS.map(([start]) => start).join("|")})|directory\\.$`,
);

type OpenReport = { draft: Draft; offset: number; lines: number; error: StaleCause | null; commandEnded: boolean };

/** The task that the file named last, and when. */
type Named = { name: string; at: number; repeat: number; status: string | null };

export type ScanState = {
  inDebug: boolean;
  /** The prefix of the record being read. Its time is worked out only where it is needed. */
  record?: string;
  /** The last time that was worked out; null in plain output. */
  stamp: number | null;
  account: string | null;
  projectDirectory: string | null;
  named: Named | null;
  taskTurns: number;
  open: OpenReport | null;
  /** One failed command prints several errors, of which the first tells the cause. */
  failureSeen: boolean;
  /** The settings that the present command has logged. */
  request?: Request;
  /** The present command has submitted a task. */
  submitted?: boolean;
};

export function newScanState(): ScanState {
  const unset = { stamp: null, account: null, projectDirectory: null, named: null, open: null };
  return { ...unset, inDebug: false, taskTurns: 0, failureSeen: false };
}

export interface ScanOutput {
  /** A failed query that comes before any task is named has no task. */
  fact(task: string | null, fact: TaskFact): void;
  problem(problem: Problem): void;
  /** As for a `Sink`. */
  takesCompacted?: boolean;
}

function gapOf(report: Report, open: OpenReport, ending: Ending): StaleCause | null {
  if (report.status === "Unknown" && open.draft.noData !== null) return open.draft.noData;
  const noScheduler = report.status === "InProgress" && report.statusOnScheduler === null;
  const halfAWord = ending === "mid-line" && (report.status === "Unknown" || report.status === "InProgress");
  return noScheduler || (halfAWord && report.jobsTotal === null) ? (open.error ?? "incomplete") : null;
}

/** Cuts the lines of `crab status` output, or of a `crab.log`, into reports and failed queries. */
export class Scanner {
  /** Of the task that was named last. */
  private submission?: { name: string; at: number | null };

  constructor(
    private readonly file: FileContext,
    private readonly output: ScanOutput,
    readonly state: ScanState,
  ) {}

  /** Reads the lines that have their newline, and returns their length. */
  readLines(bytes: Buffer, offset: number): number {
    const length = bytes.lastIndexOf(10) + 1;
    // ASCII is decoded in one piece, as its characters have the offsets of their bytes.
    const text = isAscii(bytes) ? bytes.toString("latin1", 0, length) : null;
    for (let start = 0, end = 0; start < length; start = end + 1) {
      end = text?.indexOf("\n", start) ?? bytes.indexOf(10, start);
      const line =
        text === null ? cleanLine(bytes.subarray(start, end)) : withoutColour(text.slice(start, end)).trimEnd();
      const wasOpen = this.state.open !== null;
      this.readLine(line, offset + start);
      const hasClosed = wasOpen && this.state.open === null;
      if (hasClosed && text !== null && this.output.takesCompacted)
        end = this.readSuperseded(text, end + 1, offset) - 1;
    }
    return length;
  }

  /** Takes only the summaries of routine reports that another follows, and returns where they end. */
  private readSuperseded(text: string, from: number, offset: number): number {
    const { state } = this;
    let end = from;
    for (let report = routineReportAt(text, from); report && report.name === state.named?.name; ) {
      const next = routineReportAt(text, report.end);
      if (next?.name !== report.name) break;
      state.record = report.record;
      state.account = state.projectDirectory = null;
      const named = this.name(state.named.name, offset + report.start);
      this.addSummary(named, report.summary, WHOLE_RANK, offset + report.start);
      [end, report] = [report.end, next];
    }
    return end;
  }

  readToEnd(bytes: Buffer, offset: number): void {
    const read = this.readLines(bytes, offset);
    if (bytes.includes("\r", read) && bytes.includes("Task name:", bytes.indexOf("\r", read))) {
      this.skip(offset + read, "line-endings", "Lines end in a bare carriage return: convert them to LF");
    }
    if (read < bytes.length) this.readLine(cleanLine(bytes.subarray(read)), offset + read);
    this.close(read < bytes.length ? "mid-line" : "end-of-file");
  }

  private readLine(line: string, offset: number): void {
    const { state } = this;
    const prefix = recordPrefix(line);
    const text = prefix ? line.slice(prefix.length).trimStart() : line;
    if (prefix) {
      // The client logs this at DEBUG level, and `jobtrail sync`, which sends no DEBUG record, at INFO.
      const startsCommand = text.startsWith("Executing command:");
      if (startsCommand) this.startCommand();
      state.inDebug = startsCommand || prefix.startsWith("DEBUG");
      if (!state.inDebug) state.record = prefix;
    } else if (text.startsWith("config.")) this.readSetting(text);
    if (state.inDebug) return;
    if (OWN_LINES.test(text)) this.readText(text, offset);
    else if (state.open) {
      readReportLine(state.open.draft, text);
      state.open.lines++;
    }
  }

  /** The time of the present line. One that cannot be true is reported, and gives way to `earliest`. */
  private time(earliest: number, offset: number): number {
    const { state } = this;
    if (state.record) state.stamp = recordTime(state.record, this.file.zone) ?? state.stamp;
    const time = state.stamp ?? this.file.modified + (this.file.modifiedFraction ?? 0);
    if (time > this.file.latest) {
      const message = `A status is dated ${utcTime(time)}, in the future. It counts only as newer than those above it`;
      this.output.problem({ offset, severity: "notice", code: "future-time", message, caveat: "implausible-time" });
      return earliest;
    }
    // Clocks differ between login nodes, and old clients log local time, so within a file the order decides.
    return Math.max(time, earliest);
  }

  private readSetting(line: string): void {
    const setting = requestSetting(line);
    if (setting) this.state.request = { ...this.state.request, ...setting };
  }

  private skip(offset: number, code: string, message: string): void {
    this.output.problem({ offset, severity: "damage", code, message });
  }

  private startCommand(): void {
    this.state.failureSeen = false;
    if (this.state.open) this.state.open.commandEnded = true;
  }

  private readText(line: string, offset: number): void {
    const { state } = this;
    const name = after(line, "Task name:");
    const directory = after(line, "CRAB project directory:");
    const logFile = after(line, "Log file is");
    const account = after(line, "Rucio client intialized for account");
    if (logFile?.endsWith("/crab.log") && state.open) {
      const { draft } = state.open;
      // The directory that `crab submit` names is relative.
      if (draft.statusOnServer === null) draft.projectDirectory = null;
      draft.projectDirectory ??= plain(logFile.slice(0, -"/crab.log".length), PATH_CHARS);
    }
    if ((name ?? directory ?? logFile) !== null) this.close("closed");
    if (directory !== null) state.projectDirectory = plain(directory, PATH_CHARS) || null;
    if (account !== null) state.account = plain(account, 80) || null;
    if (line.startsWith("Success: Your task has been delivered")) state.submitted = true;
    const dismissal = state.record && DISMISSAL.exec(line);
    if (dismissal) this.readDismissal(dismissal[2] ?? "", dismissal[1] === "dismissed", offset);
    else if (name !== null) this.openReport(name, offset);
    else if (state.open && line.startsWith('{"')) this.readJobs(state.open, line, offset);
    else if (state.open) readReportLine(state.open.draft, line);
    if (state.open) state.open.lines++;
    if (state.open?.draft.statusOnServer === null && line.startsWith("Task status:")) {
      this.skip(offset, "old-client", "A report was skipped: its client is too old to print the server's status");
    }
    const cause = failedQueryCause(line);
    if (cause !== null) this.failQuery(cause, offset);
  }

  private readDismissal(name: string, dismissed: boolean, offset: number): void {
    const fact = { type: "dismissal", at: this.time(0, offset), rank: offset, dismissed } as const;
    this.output.fact(plain(name, TASK_NAME_CHARS), fact);
  }

  private openReport(text: string, offset: number): void {
    const { state } = this;
    const draft = newDraft({ account: state.account, projectDirectory: state.projectDirectory });
    state.account = state.projectDirectory = null;
    if (text === "" || text.length > TASK_NAME_CHARS) {
      const message = `A report was skipped: its task name is empty, or over ${TASK_NAME_CHARS} characters`;
      if (text !== "") this.skip(offset, "bad-task-name", message);
      return;
    }
    const name = plain(text, TASK_NAME_CHARS);
    if (state.named?.name !== name && ++state.taskTurns > MAX_TASK_SWITCHES) {
      const message = `The file turns from task to task more than ${MAX_TASK_SWITCHES} times: later reports are skipped`;
      if (state.taskTurns === MAX_TASK_SWITCHES + 1) this.skip(offset, "too-many-tasks", message);
      return;
    }
    this.name(name, offset);
    state.open = { draft, offset, lines: 0, error: null, commandEnded: false };
  }

  private name(name: string, offset: number): Named {
    const previous = this.state.named?.name === name ? this.state.named : null;
    const at = this.time(previous?.at ?? 0, offset) || (nameParts(name).submitted ?? 0);
    this.state.named = {
      name,
      at,
      repeat: previous?.at === at ? previous.repeat + 1 : 0,
      status: previous?.status ?? null,
    };
    return this.state.named;
  }

  private readJobs(open: OpenReport, line: string, offset: number): void {
    const { named } = this.state;
    open.draft.section = null;
    const jobs = readJobDetails(line);
    if (jobs === null) {
      const message = "The per-job details of a report are damaged or too large, and were skipped";
      this.skip(offset, "bad-job-details", message);
    } else if (named && jobs.length > 0) {
      this.output.fact(named.name, { type: "jobs", at: named.at, rank: named.repeat * RANKS_PER_REPORT, jobs });
    }
  }

  private failQuery(cause: StaleCause, offset: number): void {
    const { state } = this;
    const { named, open } = state;
    if (state.failureSeen) return;
    state.failureSeen = true;
    const message = `A query failed: ${STALE_CAUSES[cause]}`;
    // In a log it shows on its task, and weeks of them would crowd out the file's real problems.
    const showsOnTask = state.record && named?.status;
    if (!showsOnTask) this.output.problem({ offset, severity: "notice", code: "failed-query", message });
    const at = this.time(named?.at ?? 0, offset);
    const fact = { type: "failed-query", at, rank: ((named?.repeat ?? 0) + 1) * RANKS_PER_REPORT - 1, cause } as const;
    if (!open || open.commandEnded) this.output.fact(named?.name ?? null, fact);
    else {
      open.error ??= cause;
      // Plain output of many tasks does not mark where one ends, so this may also be the next task's error.
      if (!state.record) this.output.fact(null, fact);
    }
  }

  private closeSubmission({ name, at, repeat }: Named, open: OpenReport, ending: Ending): void {
    const { request = {}, submitted } = this.state;
    if (!submitted || (ending === "mid-line" && open.lines === 1)) return;
    Object.assign(this.state, { request: {}, submitted: false });
    const { projectDirectory } = open.draft;
    const rank = repeat * RANKS_PER_REPORT + Math.min(open.lines, WHOLE_RANK);
    this.output.fact(name, { type: "submission", at, rank, request, projectDirectory });
  }

  private close(ending: Ending): void {
    const { state } = this;
    const { named, open } = state;
    state.open = null;
    state.failureSeen = false;
    if (!open || !named) return;
    const report = finishReport(open.draft, open.commandEnded ? "closed" : ending);
    if (!report) {
      this.closeSubmission(named, open, ending);
      return;
    }
    const lines =
      ending === "closed" ? WHOLE_RANK : Math.min(open.lines * 2 - (ending === "mid-line" ? 1 : 0), WHOLE_RANK);
    const rank = this.addSummary(named, summaryOf(report, gapOf(report, open, ending)), lines, open.offset);
    this.output.fact(named.name, { type: "report", at: named.at, rank, report });
  }

  /** Returns its rank. */
  private addSummary(named: Named, sighting: Summary, rankInReport: number, offset: number): number {
    const { name, at } = named;
    const rank = named.repeat * RANKS_PER_REPORT + rankInReport;
    if (this.submission?.name !== name) this.submission = { name, at: nameParts(name).submitted };
    const fact: SummaryFact = { type: "sighting", at, rank, span: spanOf(at, this.submission.at), offset, sighting };
    const status = `${sighting.status} ${sighting.verdict} ${sighting.finished}`;
    if (sighting.gap === undefined && named.status !== status) [fact.turn, named.status] = [true, status];
    this.output.fact(name, fact);
    return rank;
  }
}
