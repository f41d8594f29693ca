import { quoteMore } from "../advice/quote.ts";
import type { Publication, RunSummary, Spread } from "../model/report.ts";
import type { Draft, Section } from "./draft.ts";
import { isIndentedOrEmpty } from "./lines.ts";
import { extendMessage } from "./messages.ts";

/** Each list of a report holds at most this many entries. CRAB knows about 150 exit codes, and a task meets a few. */
export const LIST_LIMIT = 200;
const MESSAGES_KEPT = 12;
export const MESSAGE_CHARS = 400;

/** Rows and counts are short, so a longer line is never tried against their patterns. */
function compactRow(line: string): string {
  return line.length > 400 ? "" : line.replace(/\s+/g, " ").trim();
}

export function addCount(counts: [string, number][], key: string, count: number): void {
  const known = counts.find(([name]) => name === key);
  if (known) known[1] += count;
  else if (counts.length < LIST_LIMIT) counts.push([key, count]);
}

function countRow(line: string): { state: string; count: number; total: number } | null {
  const match = /^([^:%]*?) ?[\d.]{1,8} ?% ?\( ?(\d{1,9}) ?\/ ?(\d{1,9}) ?\)$/.exec(compactRow(line));
  return match && { state: match[1] || "unknown", count: Number(match[2]), total: Number(match[3]) };
}

function readJobRow(draft: Draft, line: string): boolean {
  const row = countRow(line);
  const block = draft.jobBlocks.at(-1);
  if (!row || !block) return false;
  block.total ??= row.total;
  addCount(block.counts, row.state === "rescheduled as tail jobs" ? "rescheduled" : row.state, row.count);
  return true;
}

export function publicationOf(draft: Draft): Publication {
  draft.publication ??= { state: "reported", fileCounts: {}, filesTotal: null, errors: [], datasets: [] };
  return draft.publication;
}

function readPublicationRow(draft: Draft, line: string): boolean {
  const row = countRow(line);
  if (!row) return line.startsWith("(from CRAB");
  const publication = publicationOf(draft);
  const counts = Object.entries(publication.fileCounts);
  addCount(counts, row.state, row.count);
  publication.fileCounts = Object.fromEntries(counts);
  publication.filesTotal ??= row.total;
  return true;
}

function readPublicationError(draft: Draft, line: string): boolean {
  const { errors } = publicationOf(draft);
  const heading = /^(\d{1,9}) files? failed to publish/.exec(compactRow(line));
  const open = errors.at(-1);
  if (heading) return errors.length < MESSAGES_KEPT && errors.push({ files: Number(heading[1]), message: "" }) > 0;
  if (!isIndentedOrEmpty(line)) return false;
  if (open) open.message = quoteMore(open.message, line, MESSAGE_CHARS);
  return true;
}

function errorCount(row: string): [code: string, count: number] | null {
  const coded = /^(\d{1,9}) jobs failed (?:with exit code (-?\d{1,9})|in postprocessing step):?$/.exec(row);
  if (coded) return [coded[2] ?? "90000", Number(coded[1])];
  const unknown = /^Could not find exit code details for (\d{1,9}) jobs\.$/.exec(row);
  return unknown && ["Unknown", Number(unknown[1])];
}

/** The error summary outlasts the lines that it does not know, so it is followed apart from the other sections. */
export function readErrorLine(draft: Draft, line: string): void {
  const row = compactRow(line);
  const counted = errorCount(row);
  const example = /^(\d{1,9}) jobs failed with following error message: \(for example, job ([\d-]{1,12})\)$/.exec(row);
  if (row.startsWith("Have a look at")) draft.inErrors = false;
  if (counted) {
    addCount(draft.errorCounts, ...counted);
    draft.errorCode = counted[0];
  }
  if (counted || example || row.startsWith("For the error messages of the other")) draft.section = null;
  if (example?.[2] && draft.errorCode !== null && draft.errorMessages.length < MESSAGES_KEPT) {
    draft.errorMessages.push({ code: draft.errorCode, jobs: Number(example[1]), exampleJob: example[2], message: "" });
    draft.section = "errorMessage";
  }
}

function readErrorMessage(draft: Draft, line: string): boolean {
  const open = draft.errorMessages.at(-1);
  if (!open || !isIndentedOrEmpty(line)) return false;
  const known = draft.errorMessages.length;
  readErrorLine(draft, line);
  if (draft.section === "errorMessage" && draft.errorMessages.length === known) {
    open.message = quoteMore(open.message, line, MESSAGE_CHARS);
  }
  return true;
}

/** The sign belongs to the hours alone, as Python prints it: -1:59:55 is five seconds below zero. */
function clockSeconds(text: string | undefined): number | null {
  const match = /^(-?\d{1,9}):(\d\d):(\d\d)$/.exec(text ?? "");
  return match && Number(match[1]) * 3600 + Number(match[2]) * 60 + Number(match[3]);
}

function amount(text: string | undefined): number | null {
  const match = /^(-?\d{1,12}(?:\.\d{1,6})?)(?:MB|%)$/.exec(text ?? "");
  return match && Number(match[1]) + 0;
}

function spread(text: string, value: (text: string | undefined) => number | null): Spread | null {
  const match = /^(\S+) min, (\S+) max, (\S+) ave$/.exec(text);
  return match && { min: value(match[1]), max: value(match[2]), ave: value(match[3]) };
}

function summaryPart(name: string | undefined, text: string): Partial<RunSummary> {
  if (name === "Memory") return { memoryMb: spread(text, amount) };
  if (name === "Runtime") return { runtimeSeconds: spread(text, clockSeconds) };
  if (name === "CPU eff") return { cpuPercent: spread(text, amount) };
  const waste = name === "Waste" ? /^(\S+) \((\S+) of total\)$/.exec(text) : null;
  return waste ? { wasteSeconds: clockSeconds(waste[1]), wastePercent: amount(waste[2]) } : {};
}

const NO_SUMMARY = { memoryMb: null, runtimeSeconds: null, cpuPercent: null, wasteSeconds: null, wastePercent: null };

function readSummaryLine(draft: Draft, line: string): boolean {
  const match = /^\* ([\w ]+): ?(.*)$/.exec(compactRow(line));
  if (!match) return false;
  const part = summaryPart(match[1], match[2] ?? "");
  if (Object.values(part).some((value) => value !== null)) {
    draft.runSummary = { ...NO_SUMMARY, ...draft.runSummary, ...part };
  }
  return true;
}

function readMessageLine(message: Draft["failure"] | undefined, line: string): boolean {
  if (!message || !isIndentedOrEmpty(line)) return false;
  extendMessage(message, line);
  return true;
}

/** Each takes a line, or returns false and is over. */
export const SECTIONS: Record<Section, (draft: Draft, line: string) => boolean> = {
  jobs: readJobRow,
  publication: readPublicationRow,
  publicationErrors: readPublicationError,
  errorMessage: readErrorMessage,
  summary: readSummaryLine,
  warning: (draft, line) => readMessageLine(draft.warnings.at(-1), line),
  failure: (draft, line) => readMessageLine(draft.failure, line),
};
