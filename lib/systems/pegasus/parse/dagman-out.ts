import { type FileContext, type Format, HEAD_BYTES, type Sink } from "../../../core/format.ts";
import { DIRECTORIES } from "../entities/directory.ts";
import { NODES } from "../entities/node.ts";
import { WORKFLOWS } from "../entities/workflow.ts";
import { type DagmanLine, type NodeEvent, precedesJob, schedIdOf } from "../model/events.ts";
import type { RunMark } from "../model/runs.ts";
import { dagPathOf, directoryOf, memberId } from "../paths.ts";
import { jobOutputRedactor } from "../redact/kickstart.ts";
import { field } from "../text.ts";
import { hasNoYear, isDayFirst, isPossible, STAMP, stampTime, swapped } from "./dagman-stamp.ts";
import { LINE_BYTES, lineReader, NODE_NAME_LENGTH, reportImplausibleTime, signAt } from "./lines.ts";

const SIGN = new RegExp(String.raw`^${STAMP}.{0,120}?(?:\(CONDOR_DAGMAN\) STARTING UP| Event: ULOG_)`, "m");
const LINE_START = new RegExp(String.raw`^(${STAMP})\s+(?:[(\[]\S{0,80}[)\]]\s+)*`);
const OWN_STAMP = new RegExp(String.raw`^Event: .{0,600}?\) [{(](${STAMP})`);
/** What DAGMan may say of its own trouble before it gives up. */
const OWN_ERROR = /^(?:ERROR\b|Error:|Failed to parse|(?:Aborting(?: DAG)?|Exiting) because|\S+ \(line \d+\):)/;
const FAILED_NODES_FOLLOW = /^ERROR: the following \w+\(s\) failed/;
const MAX_STEP_BACK_SECONDS = 366 * 86_400;
const REASON_BYTES = 2048;

const NAME = String.raw`(\S{1,${NODE_NAME_LENGTH}})`;
const ID = String.raw`\((-?\d{1,15})\.(-?\d{1,15})[-.\d]*\)`;
const VERDICT = String.raw`(?:completed successfully|failed with status (-?\d{1,15})|(?:failed with|died on) signal (\d{1,15}))`;

type State = {
  /** The time of the latest stamped line. */
  now: number | null;
  /** The same, of the present run. */
  alive: number | null;
  run: string | null;
  announced: boolean;
  warnedOfYear: boolean;
  recoveries: number;
  recovering: boolean;
  submitting: string | null;
  submitErrors: string;
  held: string | null;
  /** Since the last event. Null once DAGMan has put its failure down to nodes. */
  errors?: string | null;
  /** Absent while each date could be read both ways, and so is read month first. */
  dayFirst?: boolean;
  /** Until then: the stamps of the run's start and of the line before, and whether anything else rests on that guess. */
  guessed?: { start?: string; before?: string; matters?: true };
};

const INITIAL: State = {
  now: null,
  alive: null,
  run: null,
  announced: false,
  warnedOfYear: false,
  recoveries: 0,
  recovering: false,
  submitting: null,
  submitErrors: "",
  held: null,
};

type Groups = (string | undefined)[];
type Rule = [message: RegExp, apply: (log: DagmanLog, groups: Groups, at: number) => void];
const rule = (source: string, apply: Rule[1]): Rule => [new RegExp(`^${source}`, "i"), apply];

function idOf(cluster = "-", proc = "-"): { id?: string } {
  return cluster.startsWith("-") || proc.startsWith("-") ? {} : { id: schedIdOf(cluster, proc) };
}

function verdictOf(prefix: string, status?: string, signal?: string): Pick<NodeEvent, "state" | "code"> {
  if (status === undefined && signal === undefined) return { state: `${prefix}_SUCCESS`, code: 0 };
  return { state: `${prefix}_FAILURE`, code: status === undefined ? 0 - Number(signal) : Number(status) + 0 };
}

const RULES: Rule[] = [
  rule(
    String.raw`Event: ULOG_(\w{1,100}) for (?:\S+ )?(?:Node|Job) ${NAME} ${ID}(?: [{(](${STAMP})[})]? ?(.*))?`,
    (log, [written = "", node, cluster, proc, stamp, note], lineTime) => {
      const state = written.toUpperCase();
      const at = (stamp ? log.timeOf(log.monthFirst(stamp, lineTime), lineTime) : null) ?? lineTime;
      const reason = state === "SUBMIT_FAILURE" && field(note, REASON_BYTES);
      log.state.held = state === "JOB_HELD" ? (node ?? null) : null;
      log.event(node, "event", {
        at,
        state,
        ...(!precedesJob(state) && idOf(cluster, proc)),
        ...(reason && { reason }),
      });
    },
  ),
  rule(String.raw`Running (PRE|POST) script of (?:Node|Job) ${NAME}\.\.\.`, (log, [script = "", node], at) =>
    log.event(node, "other", { at, state: `${script.toUpperCase()}_SCRIPT_STARTED` }),
  ),
  rule(`(PRE|POST) Script of (?:Node|Job) ${NAME} ${VERDICT}`, (log, [script = "", node, status, signal], at) =>
    log.event(node, "verdict", { at, ...verdictOf(`${script.toUpperCase()}_SCRIPT`, status, signal) }),
  ),
  rule(`Node ${NAME} job proc ${ID} ${VERDICT}`, (log, [node, cluster, proc, status, signal], at) =>
    log.event(node, "verdict", { at, ...verdictOf("JOB", status, signal), ...idOf(cluster, proc) }),
  ),
  rule(String.raw`Submitting (?:\S+ )?(?:Node|Job) ${NAME} job\(s\)`, (log, [node = null]) =>
    Object.assign(log.state, { submitting: node, submitErrors: "" }),
  ),
  rule(String.raw`(?:Job submit try \d+/\d+ failed|(?:Job|Node) submit failed after)`, (log, _groups, at) => {
    const reason = log.state.submitErrors.trim();
    log.event(log.state.submitting, "other", { at, state: "SUBMIT_FAILED", ...(reason && { reason }) });
    log.state.submitErrors = "";
  }),
  // "Failed to run condor_submit" says nothing more, and lines that quote the command are left out as they hold VARS.
  rule("(?:From submit: (?=ERROR)|Submit error: |(?=ERROR(?!: Failed to run condor_submit)))(.*)", (log, [text]) => {
    log.state.submitErrors = field(`${log.state.submitErrors}${text}\n`, REASON_BYTES) ?? "";
  }),
  rule(String.raw`PRE_SKIP return value \d+ indicates .{0,60} with node ${NAME}`, (log, [node], at) =>
    log.event(node, "other", { at, state: "PRESKIP" }),
  ),
  rule(String.raw`Starting service node ${NAME}\.\.\.`, (log, [node]) =>
    log.sink.fact(NODES, memberId(log.key, node), { type: "service" }),
  ),
  // From version 25 the banner may not name DAGMan's job.
  rule(String.raw`Workflow batch-id: <(\d{1,15})\.(\d{1,15})>`, (log, [cluster = "", proc = ""]) => {
    if (log.state.run !== null) return;
    log.state.run = schedIdOf(cluster, proc);
    log.mark({ type: "id", id: log.state.run });
  }),
  rule("Hold reason: (.*)", (log, [text]) =>
    log.line(log.state.held, { type: "hold-reason", reason: field(text, REASON_BYTES) ?? "" }),
  ),
  rule("Running in RECOVERY mode", ({ state }) =>
    Object.assign(state, { recovering: true, recoveries: state.recoveries + 1 }),
  ),
  rule(String.raw`\.\.\.done with RECOVERY mode`, ({ state }) => Object.assign(state, { recovering: false })),
  rule("Received SIGUSR1", (log) => log.mark({ type: "removed" })),
  rule(String.raw`\*+ .{0,300}EXITING WITH STATUS (-?\d{1,15})`, (log, [code], at) => {
    const error = Number(code) !== 0 && log.state.errors?.trim();
    log.mark({ type: "exit", at, code: Number(code) + 0, ...(error && { error }) });
  }),
  rule(String.raw`Dag contains (\d{1,15}) total`, (log, [nodes]) =>
    log.sink.fact(WORKFLOWS, log.key, { type: "size", nodes: Number(nodes) }),
  ),
  rule(String.raw`Default node log file is: <(/.{0,1000})/\./[^/]{1,255}>`, (log, [path = ""]) =>
    log.sink.fact(WORKFLOWS, log.key, { type: "submit-directory", path }),
  ),
];

class DagmanLog {
  readonly key: string;
  private offset = 0;

  constructor(
    readonly file: FileContext,
    readonly sink: Sink,
    readonly state: State,
  ) {
    this.key = dagPathOf(file.path);
  }

  read(text: string, offset: number): void {
    const [prefix = "", stamp] = LINE_START.exec(text) ?? [];
    this.offset = offset;
    const message = text.slice(prefix.length);
    if (stamp && this.state.dayFirst === undefined) this.learnOrder(stamp, message);
    const at = stamp ? this.timeOf(this.state.dayFirst ? swapped(stamp) : stamp, this.state.now) : null;
    if (at === null) {
      const message = `Skipped an event whose date is in no known format (see DEBUG_TIME_FORMAT): ${text.slice(0, 40)}`;
      if (text.includes(" Event: ULOG_")) this.sink.problem({ offset, severity: "damage", code: "bad-stamp", message });
      return;
    }
    if (stamp && hasNoYear(stamp)) this.warnOfYear(offset);
    this.state.now = at;
    if (message.endsWith("STARTING UP")) this.startRun(message, at);
    // A row of stars opens the banner of the next run, so it is no sign that the last one still lived.
    else if (/^\*+$/.test(message)) return;
    const { errors = "" } = this.state;
    if (FAILED_NODES_FOLLOW.test(message) && !errors) this.state.errors = null;
    else if (errors !== null && OWN_ERROR.test(message))
      this.state.errors = field(`${errors}${message} `, REASON_BYTES);
    for (const [pattern, apply] of RULES) {
      const match = pattern.exec(message);
      if (!match) continue;
      apply(this, match.slice(1), at);
      break;
    }
    this.state.alive = at;
  }

  private learnOrder(stamp: string, message: string): void {
    const { state, file } = this;
    const { guessed = {} } = state;
    const isBanner = /^\*+$|STARTING UP$/.test(message);
    const isPast = (text: string) => isPossible(stampTime(text, file, null) ?? 0, file);
    const isOnlyPastSwapped = state.now === null && !isPast(stamp) && isPast(swapped(stamp));
    const dayFirst =
      isOnlyPastSwapped || isDayFirst(stamp, isBanner ? undefined : guessed.before, OWN_STAMP.exec(message)?.[1]);
    if (dayFirst === undefined) {
      state.guessed = { ...guessed, before: stamp, ...(message.endsWith("STARTING UP") && { start: stamp }) };
      return;
    }
    state.dayFirst = dayFirst;
    delete state.guessed;
    if (!dayFirst) return;
    const at = guessed.start && stampTime(swapped(guessed.start), file, null);
    if (at) this.mark({ type: "redated", at });
    state.now = null;
    state.alive &&= stampTime(swapped(guessed.before ?? stamp), file, null);
    if (!guessed.matters) return;
    const text =
      "Dates put the day first, but only from here on can that be told, so earlier times are wrong. Put the year first in DEBUG_TIME_FORMAT";
    this.sink.problem({
      offset: this.offset,
      severity: "notice",
      code: "day-first",
      caveat: "ambiguous-dates",
      message: text,
    });
  }

  /** Notes that a time is kept which would be another if the day came first. */
  private restsOnGuess(): void {
    const { guessed } = this.state;
    if (guessed?.before && guessed.before !== swapped(guessed.before))
      this.state.guessed = { ...guessed, matters: true };
  }

  /** An event's own stamp, in whichever order brings it nearer to its line's if that has the day first. */
  monthFirst(stamp: string, lineTime: number): string {
    const distance = (text: string) => Math.abs((stampTime(text, this.file, lineTime) ?? Infinity) - lineTime);
    return this.state.dayFirst && distance(swapped(stamp)) < distance(stamp) ? swapped(stamp) : stamp;
  }

  timeOf(stamp: string, near: number | null): number | null {
    const at = stampTime(stamp, this.file, near);
    if (at === null || (isPossible(at, this.file) && at >= (near ?? at) - MAX_STEP_BACK_SECONDS)) return at;
    reportImplausibleTime(this.sink, this.offset, at);
    return near ?? Math.min(this.file.modified, this.file.latest);
  }

  event(node: string | null | undefined, type: "event" | "verdict" | "other", event: NodeEvent): void {
    const { run } = this.state;
    this.state.errors = "";
    this.restsOnGuess();
    this.line(node, { type, event: run === null ? event : { ...event, run } });
  }

  line(node: string | null | undefined, line: DagmanLine): void {
    if (!node) return;
    const { announced, recovering, recoveries } = this.state;
    if (!announced) this.mark({ type: "event" });
    const fact = { type: "dagman", line: recovering ? { ...line, recovery: recoveries } : line } as const;
    this.sink.fact(NODES, memberId(this.key, node), fact);
  }

  mark(mark: RunMark): void {
    if (mark.type === "exit" || mark.type === "cut") this.restsOnGuess();
    if (!this.state.announced) this.sink.fact(DIRECTORIES, directoryOf(this.key), { type: "dag", path: this.key });
    this.state.announced = true;
    this.sink.fact(WORKFLOWS, this.key, { type: "run", mark });
  }

  private startRun(banner: string, at: number): void {
    const { state } = this;
    if (state.announced && state.alive !== null) this.mark({ type: "cut", at: state.alive });
    const [, cluster, proc] = /exec\.(\d{1,15})\.(\d{1,15})/.exec(banner) ?? [];
    Object.assign(state, {
      run: idOf(cluster, proc).id ?? null,
      recovering: false,
      submitting: null,
      held: null,
      errors: "",
    });
    this.mark({ type: "start", at, id: state.run });
  }

  private warnOfYear(offset: number): void {
    if (this.state.warnedOfYear) return;
    this.state.warnedOfYear = true;
    const message = "Its dates have no year, so that was taken from the time the file was last modified";
    this.sink.problem({ offset, severity: "notice", code: "no-year", message });
  }
}

export const dagmanOutFormat: Format = {
  name: "dagman-out",
  whole: false,
  datedByFile: false,
  redact: jobOutputRedactor,
  maxHeldBytes: 2 * LINE_BYTES,
  claim: (head, path) => signAt(head, SIGN) ?? (path.endsWith(".dagman.out") ? HEAD_BYTES : null),
  open: (file, sink, saved) =>
    lineReader<State>(sink, saved, (state = { ...INITIAL }) => {
      const log = new DagmanLog(file, sink, state);
      return { state, readsUnendedLine: false, line: (text, offset) => log.read(text, offset) };
    }),
};
