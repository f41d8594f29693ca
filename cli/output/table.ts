import { printable } from "../../lib/util/printable.ts";

/** An absent value is shown as a dash. */
export type Cell = string | number | null | undefined;

export interface Column<Row> {
  title: string;
  cell(row: Row): Cell;
  /** For numbers that `cell` has already turned into text. Others are aligned right by themselves. */
  right?: boolean;
  /** Leave the column out when no row has a value in it. */
  optional?: boolean;
}

/** A longer cell is shown whole, but pushes only its own row to the right. */
const WIDEST_PADDING = 60;

const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60]/g;
const COMBINING = /[\u0300-\u036f]/g;

function width(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  return text.length + (text.match(WIDE)?.length ?? 0) - (text.match(COMBINING)?.length ?? 0);
}

function layOut<Row>(column: Column<Row>, rows: readonly Row[]) {
  const values = rows.map((row) => column.cell(row) ?? null);
  if (column.optional && values.every((value) => value === null)) return [];
  const cells = [column.title, ...values].map((value) => (value === null ? "-" : printable(String(value))));
  return {
    cells,
    right: column.right ?? values.some((value) => typeof value === "number"),
    width: cells.reduce((widest, cell) => Math.max(widest, Math.min(width(cell), WIDEST_PADDING)), 0),
  };
}

/** The lines of a table, its titles first. */
export function* tableText<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): Generator<string> {
  const laidOut = columns.flatMap((column) => layOut(column, rows));
  for (let line = 0; line <= rows.length; line++) {
    const padded = laidOut.map((column) => {
      const cell = column.cells[line] ?? "";
      const padding = " ".repeat(Math.max(0, column.width - width(cell)));
      return column.right ? padding + cell : cell + padding;
    });
    yield `${padded.join("  ").trimEnd()}\n`;
  }
}
