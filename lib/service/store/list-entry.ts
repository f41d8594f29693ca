import { BLANK_ROW, LISTED_FIELDS } from "../../core/job-type.ts";
import { firstOfEachLog } from "../../core/rotation.ts";
import { pack, unpack } from "./pack.ts";
import type { Value } from "./table.ts";

/** What lists show of one entity. */
export interface ListEntry {
  id: string;
  rows: unknown[];
  states: (string | null)[];
}

const IS_JOB_FIELD = new Set(LISTED_FIELDS);

type Row = Record<string, unknown>;
/** Bit n of `present` says that field n is not what `blankOf` has, and so is among the values. */
type ShortRow = [present: number, others: Row, ...values: unknown[]];

/** Whose entry it is. */
interface Owner {
  host: string;
  system: string;
}

/** What a job's row need not repeat. */
function blankOf({ host, system }: Owner, id: string, state: unknown): Row {
  return { ...BLANK_ROW, host, system, id, state };
}

function shortened(row: Row, blank: Row): ShortRow {
  const short: ShortRow = [0, {}];
  for (const [place, field] of LISTED_FIELDS.entries()) {
    if (row[field] === blank[field]) continue;
    short[0] |= 1 << place;
    short.push(row[field]);
  }
  for (const field in row)
    if (!IS_JOB_FIELD.has(field) && row[field] !== BLANK_ROW[field]) short[1][field] = row[field];
  return short;
}

function restored(short: ShortRow, row: Row): Row {
  let next = 2;
  for (const [place, field] of LISTED_FIELDS.entries()) if (short[0] & (1 << place)) row[field] = short[next++];
  return Object.assign(row, short[1]);
}

/** Jobs are written and listed by the million, so they skip deflate. Leaving out field names saves as much. */
export function encodeEntry(entry: ListEntry, owner: Owner, areJobs: boolean): string | Buffer {
  if (!areJobs) return pack(entry);
  const { id, states, rows } = entry;
  return JSON.stringify([id, states, ...rows.map((row, at) => shortened(row as Row, blankOf(owner, id, states[at])))]);
}

/** What a running job reports again and again. */
const USAGE_FIELDS = ["imageSizeKb", "memoryUsedMb", "cpusUsed", "cpuSeconds", "runningSeconds"];

/**
 * Takes a running job's usage out of its entry, so that a report of it does not cost a write to the index too.
 * So with the later files of a rotating log, in which such a report may come.
 */
export function splitUsage(entry: ListEntry): [entry: ListEntry, usage?: string] {
  const [row] = entry.rows as Row[];
  if (!row || entry.rows.length > 1 || entry.states[0] !== "Running") return [entry];
  const files = row.files as string[];
  const rest: Row & { files: string[] } = { ...row, files: firstOfEachLog(files) };
  for (const field of USAGE_FIELDS) rest[field] = null;
  const values = USAGE_FIELDS.map((field) => row[field]);
  return [{ ...entry, rows: [rest] }, JSON.stringify(rest.files.length < files.length ? [...values, files] : values)];
}

export function decodeEntry(stored: Value, owner: Owner, usage?: Value): ListEntry {
  if (typeof stored !== "string") return unpack(stored as Uint8Array);
  const [id, states, ...short] = JSON.parse(stored) as [string, ListEntry["states"], ...ShortRow[]];
  const rows = short.map((row, at) => restored(row, blankOf(owner, id, states[at])));
  if (rows[0] && typeof usage === "string") {
    const values = JSON.parse(usage) as unknown[];
    for (const [at, field] of USAGE_FIELDS.entries()) rows[0][field] = values[at];
    rows[0].files = values[USAGE_FIELDS.length] ?? rows[0].files;
  }
  return { id, states, rows };
}
