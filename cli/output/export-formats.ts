import { ByteWriter, ParquetWriter, schemaFromColumnData } from "hyparquet-writer";
import { csvLine } from "../../lib/util/csv.ts";
import { jsonLine } from "./json.ts";

export interface ExportColumn {
  name: string;
  /** A TIMESTAMP's value is in epoch seconds. */
  type: "STRING" | "INT32" | "DOUBLE" | "TIMESTAMP";
}

type Row = Record<string, unknown>;
type Encoder = (columns: readonly ExportColumn[], pages: AsyncIterable<Row[]>) => AsyncGenerator<string | Uint8Array>;

const ROW_GROUP_ROWS = 20_000;

function cellOf(row: Row, { name, type }: ExportColumn): unknown {
  const value = row[name] ?? null;
  if (type !== "TIMESTAMP" || value === null) return value;
  const date = new Date(Math.round(Number(value) * 1000));
  return Number.isNaN(date.getTime()) ? null : date;
}

/** Times are to the second, in UTC. */
function textCellOf(row: Row, column: ExportColumn): unknown {
  const cell = cellOf(row, column);
  return cell instanceof Date ? `${cell.toISOString().slice(0, -5)}Z` : cell;
}

const ndjson: Encoder = async function* (columns, pages) {
  const line = (row: Row) =>
    jsonLine(Object.fromEntries(columns.map((column) => [column.name, textCellOf(row, column)])));
  for await (const rows of pages) yield rows.map((row) => `${line(row)}\n`).join("");
};

const csv: Encoder = async function* (columns, pages) {
  let header = csvLine(columns.map(({ name }) => name));
  for await (const rows of pages) {
    yield header + rows.map((row) => csvLine(columns.map((column) => textCellOf(row, column)))).join("");
    header = "";
  }
};

/** Holds one row group at a time. */
const parquet: Encoder = async function* (columns, pages) {
  const writer = new ByteWriter();
  const file = new ParquetWriter({
    writer,
    schema: schemaFromColumnData({ columnData: columns.map((column) => ({ ...column, data: [] })) }),
  });
  // As the library's own file writer does: `offset` goes on counting, and the buffer is used again.
  const drain = () => {
    const bytes = new Uint8Array(writer.buffer.slice(0, writer.index));
    writer.index = 0;
    return bytes;
  };
  let group: Row[] = [];
  const writeGroup = async () => {
    const columnData = columns.map((column) => ({ name: column.name, data: group.map((row) => cellOf(row, column)) }));
    await file.write({ columnData, rowGroupSize: Math.max(1, group.length) });
    group = [];
  };
  for await (const rows of pages) {
    if (group.push(...rows) < ROW_GROUP_ROWS) continue;
    await writeGroup();
    yield drain();
  }
  await writeGroup();
  await file.finish();
  yield drain();
};

export const EXPORT_FORMATS = { parquet, ndjson, csv };
