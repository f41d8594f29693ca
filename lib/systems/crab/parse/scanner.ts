import type { Problem } from "../../../core/file-record.ts";
import type { FileContext } from "../../../core/format.ts";
import { plain } from "../advice/quote.ts";
import { spanOf, summaryOf, type TaskFact } from "../model/facts.ts";
import type { Report } from "../model/report.ts";
import { nameParts } from "../model/task-name.ts";
import { type Draft, newDraft, PATH_CHARS, readReportLine } from "./draft.ts";
import { failedQueryCause, STALE_CAUSES, type StaleCause } from "./failed-query.ts";
import { type Ending, finishReport } from "./finish.ts";
import { readJobDetails } from "./job-details.ts";
import { after, cleanLine, PREFIX_BYTES, recordStart } from "./lines.ts";

/** CRAB's own limit is 255. */
const TASK_NAME_CHARS = 300;
/** How often a file may switch from one task to another. A group has hundreds of tasks. */
const MAX_TASK_SWITCHES = 20_000;
const RANKS_PER_REPORT = 1_000_000;

type OpenReport = { draft: Draft; offset: number; lines: number; error: StaleCause | null; commandEnded: boolean };

/** The task that the file named last, and when. */
type Named = { name: string; at: number; repeat: number; status: string | null };

export type ScanState = {
  inDebug: boolean;
  /** The stamp of the record being read; null in plain output. */
  stamp: number | null;
  account: string | null;
  projectDirectory: string | null;
  named: Named | null;
  taskTurns: number;
  open: OpenReport | null;
  /** One failed command prints several errors, of which the first tells the cause. */
  failureSeen: boolean;
};

export function newScanState(): ScanState {
  const unset = { stamp: null, account: null, projectDirectory: null, named: null, open: null };
  return { ...unset, inDebug: false, taskTurns: 0, failureSeen: false };
}

export interface ScanOutput {
  /** A failed query that comes before any task is named has no task. */
  fact(task: string | null, fact: TaskFact): void;
  problem(problem: Problem): void;
}

function gapOf(report: Report, open: OpenReport, ending: Ending): StaleCause | null {
  if (report.status === "Unknown" && open.draft.noData !== null) return open.draft.noData;
  const noScheduler = report.status === "InProgress" && report.statusOnScheduler === null;
  const halfAWord = ending === "mid-line" && (report.status === "Unknown" || report.status === "InProgress");
  return noScheduler || (halfAWord && report.jobsTotal === null) ? (open.error ?? "incomplete") : null;
}

/** Cuts the lines of `crab status` output, or of a `crab.log`, into reports and failed queries. */
export class Scanner {
  constructor(
    private readonly file: FileContext,
    private readonly output: ScanOutput,
    readonly state: ScanState,
  ) {}

  /** Reads the lines that have their newline, and returns their length. */
  readLines(bytes: Buffer, offset: number): number {
    let start = 0;
    for (let end = bytes.indexOf(10); end !== -1; end = bytes.indexOf(10, start)) {
      this.readLine(bytes, start, end, offset + start);
      start = end + 1;
    }
    return start;
  }

  readToEnd(bytes: Buffer, offset: number): void {
    const read = this.readLines(bytes, offset);
    if (bytes.includes("\r", read) && bytes.includes("Task name:", bytes.indexOf("\r", read))) {
      this.skip(offset + read, "line-endings", "Lines end in a bare carriage return: convert them to LF");
    }
    if (read < bytes.length) this.readLine(bytes, read, bytes.length, offset + read);
    this.close(read < bytes.length ? "mid-line" : "end-of-file");
  }

  private readLine(bytes: Buffer, start: number, end: number, offset: number): void {
    const { state } = this;
    // Most of a log is DEBUG records, which are passed over without being decoded.
    const head = bytes.toString("latin1", start, Math.min(end, start + PREFIX_BYTES + 24));
    const peek = recordStart(head);
    // The client logs this at DEBUG level, and `jobtrail sync`, which sends no DEBUG record, at INFO.
    const startsCommand = peek?.text.startsWith("Executing command:") ?? false;
    if (startsCommand) this.startCommand();
    if (peek) state.inDebug = peek.debug || startsCommand;
    if (state.inDebug && (peek || !head.includes("\u001b"))) return;
    const line = cleanLine(bytes.subarray(start, end));
    const record = recordStart(line);
    if (record) {
      state.inDebug = record.debug;
      state.stamp = record.time(this.file.zone) ?? state.stamp;
    }
    if (!state.inDebug) this.readText(record ? record.text : line, offset);
  }

  private time(): number {
    return this.state.stamp ?? this.file.modified + (this.file.modifiedFraction ?? 0);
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
      state.open.draft.projectDirectory ??= plain(logFile.slice(0, -"/crab.log".length), PATH_CHARS);
    }
    if ((name ?? directory ?? logFile) !== null) this.close("closed");
    if (directory !== null) state.projectDirectory = plain(directory, PATH_CHARS) || null;
    if (account !== null) state.account = plain(account, 80) || null;
    if (name !== null) this.openReport(name, offset);
    else if (state.open && line.startsWith('{"')) this.readJobs(state.open, line, offset);
    else if (state.open) readReportLine(state.open.draft, line);
    if (state.open) state.open.lines++;
    if (state.open?.draft.statusOnServer === null && line.startsWith("Task status:")) {
      this.skip(offset, "old-client", "A report was skipped: its client is too old to print the server's status");
    }
    const cause = failedQueryCause(line);
    if (cause !== null) this.failQuery(cause, offset);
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
    const previous = state.named?.name === name ? state.named : null;
    if (!previous && ++state.taskTurns > MAX_TASK_SWITCHES) {
      const message = `The file turns from task to task more than ${MAX_TASK_SWITCHES} times: later reports are skipped`;
      if (state.taskTurns === MAX_TASK_SWITCHES + 1) this.skip(offset, "too-many-tasks", message);
      return;
    }
    // Clocks differ between login nodes, and old clients log local time, so within a file the order decides.
    const at = Math.max(this.time(), previous?.at ?? 0);
    state.named = { name, at, repeat: previous?.at === at ? previous.repeat + 1 : 0, status: previous?.status ?? null };
    state.open = { draft, offset, lines: 0, error: null, commandEnded: false };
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
    const showsOnTask = state.stamp !== null && named?.status;
    if (!showsOnTask) this.output.problem({ offset, severity: "notice", code: "failed-query", message });
    const at = Math.max(this.time(), named?.at ?? 0);
    const fact = { type: "failed-query", at, rank: ((named?.repeat ?? 0) + 1) * RANKS_PER_REPORT - 1, cause } as const;
    if (!open || open.commandEnded) this.output.fact(named?.name ?? null, fact);
    else {
      open.error ??= cause;
      // Plain output of many tasks does not mark where one ends, so this may also be the next task's error.
      if (state.stamp === null) this.output.fact(null, fact);
    }
  }

  private close(ending: Ending): void {
    const { state } = this;
    const { named, open } = state;
    state.open = null;
    state.failureSeen = false;
    if (!open || !named) return;
    const report = finishReport(open.draft, open.commandEnded ? "closed" : ending);
    if (!report) return;
    const sighting = summaryOf(report, gapOf(report, open, ending));
    const turn = sighting.gap === undefined && named.status !== `${sighting.status} ${sighting.verdict}`;
    if (turn) named.status = `${sighting.status} ${sighting.verdict}`;
    const lines = Math.min(open.lines * 2 - (ending === "mid-line" ? 1 : 0), RANKS_PER_REPORT - 2);
    const rank = named.repeat * RANKS_PER_REPORT + lines;
    const { name, at } = named;
    const span = spanOf(at, nameParts(name).submitted);
    this.output.fact(name, { type: "sighting", at, rank, span, offset: open.offset, sighting, ...(turn && { turn }) });
    this.output.fact(name, { type: "report", at, rank, report });
  }
}
