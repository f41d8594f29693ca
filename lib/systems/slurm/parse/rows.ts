import { Columns } from "./columns.ts";

/** A script given to `sbatch --wrap` makes a row of many lines. */
const MAX_ROW_LINES = 200;

/** What `sync` sends in place of a line that is no row, since it could be part of a secret. */
export const WITHHELD = "sacct: a line that is not a row was left out";

/** What some lines of a table turned out to be. A `note` is blank or one of sacct's own messages. */
export type Entry = { lines: number } & (
  | { kind: "row"; values: string[]; columns: Columns }
  | { kind: "header" | "note" | "stray"; text: string }
);

const isNote = (line: string) => line !== WITHHELD && (line.startsWith("sacct: ") || line.trim() === "");

function pipesIn(line: string): number {
  let pipes = 0;
  for (let at = line.indexOf("|"); at !== -1; at = line.indexOf("|", at + 1)) pipes++;
  return pipes;
}

/** Tells the rows of a table from its lines, for the reader and the redactor alike. */
export class RowFinder {
  columns: Columns | null;
  /** A line that was split to see whether it goes on with the row above. */
  private peeked: [line: string, values: string[] | null] = ["", null];

  constructor(header: string | null = null) {
    this.columns = header === null ? null : new Columns(header);
  }

  /** The entry that starts at `lines[first]`. Null if that depends on lines that are still to come. */
  next(lines: readonly string[], first: number, isEnd: boolean): Entry | null {
    const text = lines[first];
    if (text === undefined) return null;
    const { columns } = this;
    const values = this.valuesOf(text);
    if (columns && values) return this.row(columns, values, lines, first, first + 1, isEnd);
    if (Columns.isHeader(text)) {
      [this.columns, this.peeked] = [new Columns(text), ["", null]];
      return { kind: "header", text, lines: 1 };
    }
    if (isNote(text)) return { kind: "note", text, lines: 1 };
    let pipes = pipesIn(text);
    const canBreak = columns?.free.slice(0, pipes + 1).includes(true) && text !== WITHHELD;
    for (let last = first + 1; columns && canBreak && last < first + MAX_ROW_LINES; last++) {
      const line = lines[last];
      if (line === undefined && !isEnd) return null;
      if (line === undefined || this.startsEntry(line)) break;
      const added = pipesIn(line);
      pipes += added;
      if (added === 0 || pipes < columns.names.length - 1) continue;
      const joined = columns.split(lines.slice(first, last + 1).join("\n"));
      if (joined) return this.row(columns, joined, lines, first, last + 1, isEnd);
      if (pipes > 2 * columns.names.length + 100) break;
    }
    return { kind: "stray", text, lines: 1 };
  }

  private valuesOf(line: string): string[] | null {
    if (this.peeked[0] !== line) this.peeked = [line, this.columns?.split(line) ?? null];
    return this.peeked[1];
  }

  private startsEntry(line: string): boolean {
    return this.valuesOf(line) !== null || Columns.isHeader(line) || line.startsWith("sacct: ");
  }

  /** Free text in the last column goes on over the lines that follow, unless they look like the start of a row. */
  private row(
    columns: Columns,
    values: string[],
    lines: readonly string[],
    first: number,
    end: number,
    isEnd: boolean,
  ) {
    let last = end;
    for (; columns.lastGoesOn && last < first + MAX_ROW_LINES; last++) {
      const line = lines[last];
      if (line === undefined && !isEnd) return null;
      if (line === undefined || this.startsEntry(line)) break;
      if (/^\d+[^\s|]*\|/.test(line) || pipesIn(line) * 2 >= values.length) break;
    }
    const joined = last > end && columns.split(lines.slice(first, last).join("\n").replace(/\n+$/, ""));
    return { kind: "row", values: joined || values, columns, lines: last - first } as const;
  }
}
