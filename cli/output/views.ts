import { csvLine, csvRows } from "../../lib/util/csv.ts";
import { reportCaveats } from "./caveats.ts";
import { jsonLine, jsonText } from "./json.ts";
import { print, printAll } from "./stdout.ts";
import { type Cell, type Column, tableText } from "./table.ts";

export const OUTPUT_FORMATS = ["table", "json", "csv"] as const;
export type OutputFormat = (typeof OUTPUT_FORMATS)[number];

/**
 * How one answer looks as a table and as CSV; its JSON is the answer itself. `tableText` and `csvText` make log text
 * harmless. Any that a view writes by itself must go through `printable`.
 */
export interface View<Answer> {
  table(answer: Answer): Iterable<string>;
  csv(answer: Answer): Iterable<string>;
}

export function printAnswer<Answer>(format: OutputFormat, answer: Answer, view: View<Answer>): void {
  printAll(format === "json" ? jsonText(answer) : view[format](answer));
  reportCaveats(answer, format);
}

export interface ListView<Row> {
  /** The JSON is `{[name]: rows}`. */
  name: string;
  columns: readonly Column<Row>[];
  /** The CSV columns, which hold the JSON's values. */
  fields: readonly (keyof Row & string)[];
}

type Pages<Row> = AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>;

/**
 * JSON and CSV are printed page by page. Nothing is printed until the first page has come.
 * `rest` holds the answer's other fields, and is read after the last page.
 */
export async function printList<Row>(
  format: OutputFormat,
  pages: Pages<Row>,
  view: ListView<Row>,
  rest: object = {},
): Promise<void> {
  if (format === "table") {
    // Widths are known only at the end. Until then just the cells are kept, which are a small part of each row.
    const rows: Cell[][] = [];
    for await (const page of pages) for (const row of page) rows.push(view.columns.map((column) => column.cell(row)));
    const columns = view.columns.map((column, index): Column<Cell[]> => ({ ...column, cell: (row) => row[index] }));
    printAll(tableText(columns, rows));
    return reportCaveats(rest, format);
  }
  const opening = format === "csv" ? csvLine(view.fields) : `{${jsonLine(view.name)}: [`;
  let count = 0;
  for await (const page of pages) {
    if (count === 0 && page.length > 0) print(opening);
    if (format === "csv") printAll(csvRows(view.fields, page));
    else printAll(page.map((row, index) => `${count + index > 0 ? "," : ""}\n  ${jsonLine(row)}`));
    count += page.length;
  }
  if (count === 0) print(opening);
  const others = Object.entries(rest).map(([name, value]) => `, ${jsonLine(name)}: ${jsonLine(value)}`);
  if (format === "json") print(`${count === 0 ? "" : "\n"}]${others.join("")}}\n`);
  reportCaveats(rest, format);
}
