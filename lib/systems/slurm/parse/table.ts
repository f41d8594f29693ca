import {
  type FileContext,
  type Format,
  HEAD_BYTES,
  type Reader,
  type Redactor,
  type Sink,
} from "../../../core/format.ts";
import { dayOf, polledDays, spanIn } from "../model/polls.ts";
import { Columns } from "./columns.ts";
import { linesOf, MAX_RECORD_BYTES, withoutEnding } from "./lines.ts";
import { type Fields, type Parent, READ_COLUMNS, Records } from "./record.ts";
import { type Entry, RowFinder, WITHHELD } from "./rows.ts";

/** A shell prompt or a warning may come before the header. */
const HEADER_WITHIN_LINES = 10;
const PADDED = /^ *(?:\w+ +)*JobID\w* .*\r?\n-{3,} -[ -]+\r?$/m;
const HEADERLESS = /^\d+(?:[_+][^|\n]+)?\|(?:[^|\n]*\|){0,150}(?:COMPLETED|FAILED|CANCELLED|TIMEOUT|RUNNING|PENDING)\b/;

/** What cannot be worked out without one of these columns. */
const NEEDED: [lost: string, ...anyOf: string[]][] = [
  ["usage by user", "User"],
  ["any usage", "End", "Start"],
  ["the length of runs", "ElapsedRaw", "Elapsed", "Start"],
  ["core-hours", "AllocCPUS", "NCPUS", "AllocTRES"],
  ["GPU-hours", "AllocTRES", "ReqTRES"],
];

/** V8 turns an object into a slow dictionary when this many fields are added to it one by one. */
const NO_FIELDS: Fields = Object.fromEntries(READ_COLUMNS.map((name) => [name, undefined]));

type Saved = { header: string | null; parent: Parent; hasWarned: boolean };

class TableReader implements Reader {
  private readonly finder: RowFinder;
  private readonly records: Records;
  private hasWarned: boolean;
  private places: [Columns, [name: keyof Fields, place: number][]] | undefined;

  constructor(
    private readonly file: FileContext,
    private readonly sink: Sink,
    saved: Saved | null,
  ) {
    this.finder = new RowFinder(saved?.header);
    this.records = new Records("sacct", file, sink, saved?.parent);
    this.hasWarned = saved?.hasWarned ?? false;
  }

  read(bytes: Buffer, offset: number): number {
    return this.readLines(bytes.subarray(0, bytes.lastIndexOf(10) + 1), offset, false);
  }

  finish(rest: Buffer, offset: number): boolean {
    const ended = rest.lastIndexOf(10) + 1;
    const unended = withoutEnding(rest.toString("latin1", ended));
    const isWhole = unended.trim() === "" || Columns.isHeader(unended) || Boolean(this.finder.columns?.split(unended));
    this.readLines(isWhole ? rest : rest.subarray(0, ended), offset, true);
    return isWhole;
  }

  save(): Saved {
    return { header: this.finder.columns?.header ?? null, parent: this.records.parent, hasWarned: this.hasWarned };
  }

  private readLines(bytes: Buffer, offset: number, isEnd: boolean): number {
    const { lines, starts } = linesOf(bytes);
    let first = 0;
    for (let entry = this.finder.next(lines, 0, isEnd); entry; entry = this.finder.next(lines, first, isEnd)) {
      this.take(entry, offset + (starts[first] ?? 0));
      first += entry.lines;
    }
    return starts[first] ?? bytes.length;
  }

  private take(entry: Entry, offset: number): void {
    if (entry.kind === "row") this.records.add(this.fieldsOf(entry.columns, entry.values), offset);
    else if (entry.kind === "header") this.checkColumns(entry.text, offset);
    else if (entry.kind === "note") this.takeNote(entry.text, offset);
    else if (this.finder.columns)
      this.records.skip(offset, "Skipped a line that does not fit the columns of its header");
    else if (!this.hasWarned) {
      this.hasWarned = true;
      this.records.skip(
        offset,
        "Skipped lines that have no header above them: save sacct's output with -P and without -n",
      );
    }
  }

  private fieldsOf(columns: Columns, values: readonly string[]): Fields {
    if (this.places?.[0] !== columns) {
      const present = READ_COLUMNS.filter((name) => columns.names.includes(name));
      this.places = [columns, present.map((name) => [name, columns.names.indexOf(name)])];
    }
    const fields = { ...NO_FIELDS };
    for (const [name, place] of this.places[1]) fields[name] = values[place];
    return fields;
  }

  private checkColumns(header: string, offset: number): void {
    this.sink.empty?.();
    const { names } = new Columns(header);
    if (names.includes("submit_time")) return;
    const missing = NEEDED.filter(([, ...anyOf]) => !anyOf.some((name) => names.includes(name.toLowerCase())));
    if (missing.length === 0) return;
    const [lost, cure] = [missing.map(([what]) => what).join(", "), missing.map(([, name]) => name).join(",")];
    const message = `The table lacks the columns for ${lost}: add ${cure} to sacct's -o`;
    this.sink.problem({ offset, severity: "notice", code: "missing-columns", message, caveat: "missing-columns" });
  }

  private takeNote(text: string, offset: number): void {
    const [from = 0, to = 0] = spanIn(text) ?? [];
    if (from < to && to <= this.file.latest) this.sink.fact(polledDays, dayOf(to), [from, to]);
    else if (/^sacct: (error|fatal)/.test(text))
      this.records.skip(offset, "sacct reported an error, so jobs may be missing");
  }
}

/** Empties the secret columns. Every line is written anew from its row, so what was not understood is not sent. */
function tableRedactor(): Redactor {
  const finder = new RowFinder();
  const held: string[] = [];
  let unended = "";
  const textOf = (entry: Entry) => {
    if (entry.kind === "row")
      return entry.values.map((value, place) => (entry.columns.secret[place] ? "" : value)).join("|");
    if (entry.kind === "stray") return WITHHELD;
    return entry.kind === "header" || spanIn(entry.text) ? entry.text : (/^sacct: \w+/.exec(entry.text)?.[0] ?? "");
  };
  const flush = (isEnd: boolean) => {
    let text = "";
    for (let entry = finder.next(held, 0, isEnd); entry; entry = finder.next(held, 0, isEnd)) {
      held.splice(0, entry.lines);
      text += `${textOf(entry)}\n`;
    }
    return text;
  };
  return {
    line(line) {
      if (line.endsWith("\n")) held.push(withoutEnding(line));
      else unended = withoutEnding(line);
      return flush(false);
    },
    end() {
      if (unended.trim() === "") return flush(true);
      if (!Columns.isHeader(unended) && !finder.columns?.split(unended)) return flush(true) + WITHHELD;
      held.push(unended);
      return flush(true).slice(0, -1);
    },
  };
}

export const tableFormat: Format = {
  name: "slurm-sacct",
  claim(head) {
    const text = head.toString("latin1", 0, 8192);
    let offset = 0;
    for (const line of text.split("\n", HEADER_WITHIN_LINES)) {
      if (Columns.isHeader(withoutEnding(line)) || line === WITHHELD) return offset;
      offset += line.length + 1;
    }
    const start = text.slice(0, offset);
    return PADDED.test(start) || HEADERLESS.test(start) || start.startsWith("sacct: ") ? 2 * HEAD_BYTES : null;
  },
  whole: false,
  datedByFile: false,
  redact: tableRedactor,
  maxHeldBytes: MAX_RECORD_BYTES,
  open: (file, sink, saved) => new TableReader(file, sink, saved as Saved | null),
};
