import { printable } from "./printable.ts";

/** A spreadsheet runs a cell that starts so, even after spaces, as a formula. */
const FORMULA = /^\s*[=+\-@\uff1d\uff0b\uff0d\uff20]/;

function csvCell(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  const isWords = Array.isArray(value) && value.every((entry) => typeof entry !== "object");
  const text = printable(typeof value === "string" ? value : isWords ? value.join(" ") : JSON.stringify(value));
  const inert = FORMULA.test(text) ? `'${text}` : text;
  // Some locales split on semicolons, which would start a new cell in the middle of this one.
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Each record is one line: a line break in a cell is written as `\n`. */
export function csvLine(cells: readonly unknown[]): string {
  return `${cells.map(csvCell).join(",")}\n`;
}

export function* csvRows<Row>(fields: readonly (keyof Row & string)[], rows: Iterable<Row>): Generator<string> {
  for (const row of rows) yield csvLine(fields.map((field) => row[field]));
}

export function* csvText<Row>(fields: readonly (keyof Row & string)[], rows: Iterable<Row>): Generator<string> {
  yield csvLine(fields);
  yield* csvRows(fields, rows);
}
