import { type FileContext, type Format, HEAD_BYTES, type Reader, type Sink } from "../../../core/format.ts";
import { FAILED_QUERIES, TASKS } from "../entities.ts";
import { isBrokenOff, type SummaryFact, type TaskFact } from "../model/facts.ts";
import { DISMISSAL } from "../project-directory.ts";
import { crabRedactor } from "../redact.ts";
import { FAILED_QUERY_STARTS, INVALID_DIRECTORY } from "./failed-query.ts";
import { cleanLine, recordPrefix } from "./lines.ts";
import { newScanState, Scanner, type ScanOutput, type ScanState } from "./scanner.ts";

const MEGABYTE = 1024 * 1024;

const SIGNS: readonly [needle: string, line: RegExp][] = [
  ["CRAB project directory", /^CRAB project directory:/],
  ["Status on the CRAB server", /^Status on the CRAB server:/],
  ["Task name", /^Task name:\s*\d{6}_\d{6}:/],
  ["Rucio client intialized", /^Rucio client intialized for account/],
];
const LOG_SIGNS: typeof SIGNS = [
  ["CRAB Client version", /^CRAB Client version:/],
  [" in jobtrail: ", DISMISSAL],
  ["Executing command: '", /^Executing command: '\w+'$/],
];
/** A failed query may leave nothing else in a file that is written anew each time. */
const WEAK_SIGNS: typeof SIGNS = [
  ...FAILED_QUERY_STARTS.map(([start]): [string, RegExp] => [start, new RegExp(`^${start}`)]),
  [INVALID_DIRECTORY, /^\S+ is not a valid CRAB project directory\.$/],
];
const CRAB_WORDS = ["CRAB", "crab", "Problems creating proxy", "My-proxy", ".requestcache"];

function firstSign(head: Buffer, signs: typeof SIGNS, stamped: boolean): number | null {
  let first: number | null = null;
  for (const [needle, pattern] of signs) {
    for (let at = head.indexOf(needle); at !== -1 && (first === null || at < first); ) {
      const start = head.lastIndexOf(10, at) + 1;
      const newline = head.indexOf(10, at);
      const end = newline === -1 ? head.length : newline;
      const line = cleanLine(head.subarray(start, end));
      const prefix = recordPrefix(line);
      if ((prefix !== "") === stamped && pattern.test(prefix ? line.slice(prefix.length).trimStart() : line))
        first = start;
      at = head.indexOf(needle, end);
    }
  }
  return first;
}

function claim(head: Buffer, stamped: boolean): number | null {
  const sure = firstSign(head, stamped ? [...LOG_SIGNS, ...SIGNS] : SIGNS, stamped);
  if (sure !== null) return sure;
  const weak = firstSign(head, WEAK_SIGNS, stamped);
  if (weak === null) return null;
  // Any program may fail to reach a server, so with no word of CRAB's a job's stdout or stderr comes first.
  const isOfCrab = stamped || CRAB_WORDS.some((word) => head.includes(word));
  return (isOfCrab ? 1 : 3) * HEAD_BYTES + weak;
}

function logReader(file: FileContext, sink: Sink, state: ScanState): Reader {
  const output: ScanOutput = {
    fact: (task, fact) => (task === null ? undefined : sink.fact(TASKS, task, fact)),
    takesCompacted: sink.takesCompacted,
    problem: (problem) => sink.problem(problem),
  };
  const scanner = new Scanner(file, output, state);
  return {
    read: (bytes, offset) => scanner.readLines(bytes, offset),
    save: () => structuredClone(state),
    finish(rest, offset) {
      const last = new Scanner(file, output, structuredClone(state));
      last.readToEnd(rest, offset);
      // As when the submission itself failed.
      if (last.state.named === null && rest.length === 0) sink.empty?.();
      return true;
    },
  };
}

/** The facts of one task that are worth keeping from a file whose reports all share one time. */
class SnapshotFacts {
  readonly facts = new Map<string, TaskFact>();
  private reports = 0;
  private slot = "";
  private firstOffset: number | undefined;
  private revival: string | undefined;

  add(fact: TaskFact): void {
    if (fact.type === "sighting") this.addSummary(fact);
    else if (fact.type === "report") this.keep(`report ${this.slot}`, fact, 0);
    else this.keep(fact.type, fact, 1);
  }

  private addSummary({ turn: _, ...fact }: SummaryFact): void {
    const { sighting } = fact;
    this.reports++;
    this.firstOffset ??= fact.offset;
    this.slot = isBrokenOff(sighting) ? "broken off" : (sighting.gap ?? "whole");
    if (sighting.verdict === "alive") this.revival = `${this.reports}:${sighting.finished}:${sighting.status}`;
    const revival = sighting.verdict === "failed" ? this.revival : undefined;
    this.keep(this.slot, { ...fact, offset: this.firstOffset, ...(revival && { revival }) }, 0);
  }

  private keep(slot: string, fact: TaskFact, after: 0 | 1): void {
    this.facts.set(slot, { ...fact, rank: this.reports * 2 + after, snapshot: true });
  }
}

function readSnapshot(file: FileContext, sink: Sink, bytes: Buffer, offset: number): void {
  const tasks = new Map<string, SnapshotFacts>();
  let unowned: TaskFact | undefined;
  const output: ScanOutput = {
    fact(task, fact) {
      if (fact.type === "failed-query") unowned = fact;
      if (task === null) return;
      const words = tasks.get(task) ?? new SnapshotFacts();
      tasks.set(task, words);
      words.add(fact);
    },
    problem: (problem) => sink.problem(problem),
  };
  new Scanner(file, output, newScanState()).readToEnd(bytes, offset);
  for (const [task, words] of tasks) {
    // Among several tasks, an error below one's report is as likely to be the next one's.
    if (tasks.size > 1) words.facts.delete("failed-query");
    const facts = [...words.facts.values()].sort((a, b) => a.rank - b.rank);
    for (const fact of facts) sink.fact(TASKS, task, fact);
  }
  if (unowned?.type === "failed-query") sink.fact(FAILED_QUERIES, file.path, { at: unowned.at, cause: unowned.cause });
}

/** `crab.log`, which only grows and stamps each record. */
export const logFormat: Format = {
  name: "crab-log",
  claim: (head) => claim(head, true),
  whole: false,
  datedByFile: false,
  redact: () => crabRedactor({ grows: true }),
  maxHeldBytes: 16 * MEGABYTE,
  open: (file, sink, saved) => logReader(file, sink, saved ? structuredClone(saved as ScanState) : newScanState()),
};

/** Saved output. It is read whole because its rows have a fixed width: a rewrite can look just like an append. */
export const statusFormat: Format = {
  name: "crab-status",
  claim: (head) => claim(head, false),
  whole: true,
  datedByFile: true,
  redact: () => crabRedactor({ grows: false }),
  maxHeldBytes: 32 * MEGABYTE,
  open: (file, sink) => ({
    read: () => 0,
    save: () => null,
    finish(bytes, offset) {
      readSnapshot(file, sink, bytes, offset);
      return true;
    },
  }),
};
