import type { Reader, Sink } from "../../../core/format.ts";
import { JOB_FILES, type JobFileFact } from "../entities/job-files.ts";
import { TEXTS, type TextFact } from "../entities/text.ts";
import { type Cluster, type InvocationRecord, taskFailed } from "../model/job-files.ts";
import { normalPath, stemId } from "../paths.ts";
import {
  CAPTURED_BYTES,
  decimal,
  endOf,
  integer,
  isoTime,
  printedText,
  startOf,
  TAIL_BYTES,
  unquote,
} from "../text.ts";
import { claimByName, jobStreamFormats, TEXT_WINDOW_BYTES } from "./job-stream.ts";
import { parseXmlRecord } from "./kickstart-xml.ts";
import { parseYamlRecord } from "./kickstart-yaml.ts";
import { LINE_BYTES, signAt } from "./lines.ts";

const OUTPUT_NAME = /(?<!\.(?:dagman|lib|metrics))\.out(?:\.\d{3,6})?$/;
const RECORD_START = /<invocation\s|- invocation:/;
const PART_START = /<invocation\s|- invocation:|\[(?:cluster|seqexec)-(?:summary|task) /g;
const LONGEST_START = "[cluster-summary ".length;

/** By a part's first character. What a pattern matches is not taken into the part. */
const PART_END = new Map([
  ["<", /(?<=<\/invocation>)|<invocation/g],
  ["-", /(?<=\n)(?:- |\[cluster-|\[seqexec-|<\?xml|<invocation|-+pegasus-multipart)/g],
  ["[", /\n/g],
]);

const FAILED_TASKS_KEPT = 10;
const MAX_RECORDS = 100_000;

type State = {
  begun: boolean;
  hasText: boolean;
  tasks: number;
  failedTasks: number;
  room: number;
  hasCluster: boolean;
};

function clusterOf(line: string): Cluster {
  const pairs = line.matchAll(/[\s,](\w{1,40})=("[^"]{0,1000}"|[^\s,\]]{0,1000})/g);
  const values = new Map([...pairs].map(([, key = "", value = ""]) => [key, unquote(value)]));
  return {
    tasks: integer(values.get("tasks")),
    succeeded: integer(values.get("succeeded")),
    failed: integer(values.get("failed")),
    durationSeconds: decimal(values.get("duration")),
    start: isoTime(values.get("start")),
  };
}

function labelled(task: number, stream: string, text: string): string {
  return text === "" ? "" : `--- task ${task} ${stream} ---\n${text}${text.endsWith("\n") ? "" : "\n"}`;
}

function find(pattern: RegExp, text: string, from: number): number | null {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? null;
}

class OutputReader implements Reader {
  private readonly path: string;
  private readonly state: State;

  constructor(
    path: string,
    private readonly sink: Sink,
    saved: State | null,
  ) {
    this.path = normalPath(path);
    this.state = {
      begun: false,
      hasText: false,
      tasks: 0,
      failedTasks: 0,
      room: CAPTURED_BYTES,
      hasCluster: false,
      ...saved,
    };
  }

  read(bytes: Buffer, offset: number): number {
    return this.state.begun || bytes.length >= TEXT_WINDOW_BYTES ? this.scan(bytes, offset, false) : 0;
  }

  save(): State {
    return { ...this.state };
  }

  finish(rest: Buffer, offset: number): boolean {
    new OutputReader(this.path, this.sink, this.state).scan(rest, offset, true);
    return true;
  }

  private scan(bytes: Buffer, offset: number, atEnd: boolean): number {
    // In Latin-1, a place in the text is the same place in the bytes.
    const text = bytes.toString("latin1");
    if (!this.state.begun) this.begin(bytes, text);
    let done = 0;
    for (let start = find(PART_START, text, 0); start !== null; start = find(PART_START, text, done)) {
      const end = find(PART_END.get(text.charAt(start)) ?? /\n/g, text, start + 1);
      if (end === null && !atEnd) return start;
      done = end ?? text.length;
      this.part(printedText(bytes.subarray(start, done)), offset + start);
    }
    return Math.max(done, text.lastIndexOf("\n") + 1, text.length - LONGEST_START);
  }

  private begin(bytes: Buffer, text: string): void {
    this.state.begun = true;
    this.fact({ type: "output", path: this.path });
    // A record is never kept as text, for it may hold the job's environment.
    if (text === "" || RECORD_START.test(text.slice(0, TEXT_WINDOW_BYTES))) return;
    this.text({ type: "file", ...startOf(printedText(bytes.subarray(0, TEXT_WINDOW_BYTES)), CAPTURED_BYTES) });
  }

  private part(text: string, offset: number): void {
    if (!text.startsWith("[") && this.state.tasks >= MAX_RECORDS) {
      const message = `Skipped the records after the first ${MAX_RECORDS}, which is the limit for one file`;
      if (this.state.tasks++ === MAX_RECORDS)
        this.sink.problem({ offset, severity: "damage", code: "too-many-records", message });
    } else if (text.startsWith("-")) this.record(parseYamlRecord(text));
    else if (text.startsWith("<")) {
      this.record(parseXmlRecord(text));
      if (text.endsWith("</invocation>")) return;
      const message = `The record of task ${this.state.tasks} is cut off; the fields that it has were read`;
      this.sink.problem({ offset, severity: "notice", code: "cut-record", message });
    } else if (/^\[\w+-summary/.test(text) && text.trimEnd().endsWith("]") && !this.state.hasCluster) {
      this.state.hasCluster = true;
      this.fact({ type: "cluster", cluster: clusterOf(text.slice(0, LINE_BYTES)) });
    }
  }

  private record({ invocation, stdout, stderr }: InvocationRecord): void {
    const { state } = this;
    const task = ++state.tasks;
    this.fact({ type: "invocation", invocation });
    const text = labelled(task, "stdout", stdout) + labelled(task, "stderr", stderr);
    if (text === "") return;
    if (state.room >= 0) {
      const captured = startOf(text, state.room);
      state.room = captured.truncated ? -1 : state.room - Buffer.byteLength(captured.text);
      this.text({ type: "task", ...captured });
    }
    if (!taskFailed(invocation) || state.failedTasks++ >= FAILED_TASKS_KEPT) return;
    const tail = (stream: string) => endOf(stream, TAIL_BYTES).text;
    this.text({ type: "failed-task", task, stdoutTail: tail(stdout), stderrTail: tail(stderr) });
  }

  private fact(fact: JobFileFact): void {
    this.sink.fact(JOB_FILES, stemId(this.path), fact);
  }

  private text(fact: TextFact): void {
    if (!this.state.hasText) this.fact({ type: "has-text" });
    this.state.hasText = true;
    this.sink.fact(TEXTS, this.path, fact);
  }
}

export const jobOutputFormats = jobStreamFormats({
  name: "job-stdout",
  claim: (head, path) =>
    OUTPUT_NAME.test(path)
      ? (signAt(head, RECORD_START) ?? claimByName(head))
      : signAt(head.subarray(0, 200), /^(?:<invocation xmlns|- invocation: True)/m),
  open: (file, sink, saved) => new OutputReader(file.path, sink, saved as State | null),
});
