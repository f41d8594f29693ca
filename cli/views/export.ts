import { createWriteStream, existsSync, lstatSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { Option } from "commander";
import type { Question } from "../../lib/core/question.ts";
import { type Fields, type JsonSchema, namesOf } from "../../lib/core/schema.ts";
import { causeOf } from "../../lib/offline/inputs.ts";
import {
  EXPORTED_JOB,
  EXPORTED_RUN,
  exportJobsQuestion,
  exportRunsQuestion,
  TIME_FIELDS,
} from "../../lib/questions/export.ts";
import { CommandError } from "../errors.ts";
import { choiceOption, parseName } from "../options.ts";
import { reportCaveats } from "../output/caveats.ts";
import { EXPORT_FORMATS, type ExportColumn } from "../output/export-formats.ts";
import { print } from "../output/stdout.ts";
import { queryCommand } from "../query.ts";

type Format = keyof typeof EXPORT_FORMATS;

const TABLES = new Map([
  ["jobs", { question: exportJobsQuestion, row: EXPORTED_JOB }],
  ["runs", { question: exportRunsQuestion, row: EXPORTED_RUN }],
] as [string, { question: Question; row: { fields: Fields } }][]);

const FORMAT_BY_ENDING: Record<string, Format> = {
  ".parquet": "parquet",
  ".ndjson": "ndjson",
  ".jsonl": "ndjson",
  ".json": "ndjson",
  ".csv": "csv",
};

function columnsOf(row: { fields: Fields }): ExportColumn[] {
  return namesOf(row).map((name) => {
    const json = row.fields[name]?.json ?? {};
    const [type] = [((json.anyOf as JsonSchema[] | undefined)?.[0] ?? json).type].flat();
    if (TIME_FIELDS.includes(name)) return { name, type: "TIMESTAMP" };
    return { name, type: type === "string" ? "STRING" : type === "integer" ? "INT32" : "DOUBLE" };
  });
}

/** The file appears only once it is whole, so a failed export leaves the last good one. */
async function writeWhole(file: string, chunks: AsyncIterable<string | Uint8Array>): Promise<void> {
  // A pipe, a device or a link must be written to, not replaced.
  const target = lstatSync(file, { throwIfNoEntry: false })?.isFile() === false ? file : `${file}.${process.pid}.part`;
  try {
    await pipeline(chunks, createWriteStream(target, { fd: openSync(target, "w") }));
    if (target !== file) renameSync(target, file);
  } catch (error) {
    if (target !== file) rmSync(target, { force: true });
    throw (error as NodeJS.ErrnoException).syscall
      ? new CommandError(`cannot write ${file}: ${causeOf(error)}`)
      : error;
  }
}

export const define = queryCommand<{ output?: string }>({
  description:
    "Write a row for each job or each run, for pandas, DuckDB or a spreadsheet. " +
    "The coreHours and gpuHours of the runs add up to those of `jobtrail usage --system all`.",
  asks: [exportJobsQuestion],
  argument: ["<table>", "jobs or runs"],
  options: [
    choiceOption(
      "--format <format>",
      "by default from the ending of --output, else ndjson",
      Object.keys(EXPORT_FORMATS),
    ),
    new Option("--output <file>", "write this file (default: standard output)").argParser(parseName),
  ],
  examples: [
    ["export jobs accounting/ --output jobs.parquet", "every job in some logs"],
    ["export runs --from 2025-03-01 --to 2025-04-01 --format csv", "a month's runs, from the service"],
  ],
  async run(query, name) {
    const table = TABLES.get(name);
    if (!table) throw new CommandError(`export takes jobs or runs first, not "${name}"`);
    const { output } = query.options;
    const byEnding = FORMAT_BY_ENDING[extname(output ?? "").toLowerCase()];
    const format = (query.options.format as Format | undefined) ?? byEnding ?? "ndjson";
    // As in `--output *.log`, where the first log is taken for the file to write.
    if (output && !byEnding && existsSync(output) && statSync(output).isFile() && statSync(output).size > 0) {
      throw new CommandError(`--output would overwrite ${output}; give it a name that ends in .${format}`);
    }
    if (!output && format === "parquet" && process.stdout.isTTY)
      throw new CommandError("Parquet is not text: give --output FILE");
    const rest = {};
    const chunks = EXPORT_FORMATS[format](columnsOf(table.row), query.rows(table.question, rest));
    if (output) await writeWhole(output, chunks);
    else for await (const chunk of chunks) print(chunk);
    reportCaveats(rest, format);
  },
});
