// The body of a 004 or 005.
import {
  after,
  COLON,
  find,
  isDigit,
  lineEnd,
  NO_NUMBER,
  OPEN,
  readInteger,
  readNumber,
  SPACE,
  skipBlanks,
  textStart,
} from "./cursor.ts";
import { field, hasDetail, setAmount, setField, setText } from "./fields.ts";
import {
  CORES,
  CPU_SECONDS,
  CPUS_REQUESTED,
  CPUS_USED,
  EXIT_CODE,
  EXIT_SIGNAL,
  GPUS,
  GPUS_REQUESTED,
  IS_REQUEUED,
  MEMORY_REQUESTED_MB,
  MEMORY_USED_MB,
  TEXT_REASON,
  UNUSED,
} from "./layout.ts";
import { byteAt, has, type Int, larger, type Real } from "./platform.ts";

const NORMAL = "Normal termination (return value";
const ABNORMAL = "Abnormal termination (signal";
const TABLE = "Partitionable Resources";
const USAGE = "Usage";
const REQUEST = "Request";
const ALLOCATED = "Allocated";
const REASON = "Reason:";

function readExit(at: Int): void {
  if (hasDetail(EXIT_CODE) || hasDetail(EXIT_SIGNAL)) return;
  if (has(at, NORMAL)) setAmount(EXIT_CODE, readInteger(skipBlanks(at + NORMAL.length)));
  else if (has(at, ABNORMAL)) setAmount(EXIT_SIGNAL, readInteger(skipBlanks(at + ABNORMAL.length)));
}

/** `days HH:MM:SS` */
function readSpan(from: Int): Real {
  let seconds = readInteger(skipBlanks(from));
  seconds = seconds * 24 + readInteger(skipBlanks(after));
  if (byteAt(after) !== COLON) return NO_NUMBER;
  seconds = seconds * 60 + readInteger(after + 1);
  return byteAt(after) === COLON ? seconds * 60 + readInteger(after + 1) : NO_NUMBER;
}

/** `Usr 0 00:10:02, Sys 0 00:00:03` */
function readCpuSeconds(at: Int): void {
  const user = readSpan(at + "Usr".length);
  if (has(after, ", Sys")) setAmount(CPU_SECONDS, user + readSpan(after + ", Sys".length));
}

/** Reads the cell that starts in `[from, to)`, if one does, and returns where it ends. */
function readCell(detail: Int, from: Int, to: Int): Int {
  const at = skipBlanks(from);
  if (at >= to) return from;
  const amount = readNumber(at);
  let end = after;
  while (byteAt(end) > SPACE) end++;
  if (end === after && detail !== UNUSED) setAmount(detail, amount);
  return end;
}

/** Cells are right-aligned under their headings and may be blank, so they are told by their distance from the colon. */
function readResources(heading: Int, last: Int): void {
  const colon = find(COLON, textStart(heading) + TABLE.length, lineEnd(heading));
  const firstColumn = skipBlanks(colon + 1);
  const usageEnd = has(firstColumn, USAGE) ? firstColumn + USAGE.length : colon + 1;
  const request = skipBlanks(usageEnd);
  const requestWidth = has(request, REQUEST) ? request + REQUEST.length - usageEnd : 0;
  const allocated = skipBlanks(usageEnd + requestWidth);
  const allocatedWidth = has(allocated, ALLOCATED) ? allocated + ALLOCATED.length - usageEnd - requestWidth : 0;
  for (let line = heading + 1; line < last; line++) {
    const at = textStart(line);
    const isCpus = has(at, "Cpus ");
    const isMemory = has(at, "Memory ");
    if (!isCpus && !isMemory && !has(at, "GPUs ")) continue;
    const end = lineEnd(line);
    const rowColon = find(COLON, at, end);
    if (rowColon === end) continue;
    const rowUsageEnd = rowColon + usageEnd - colon;
    const used = readCell(isCpus ? CPUS_USED : isMemory ? MEMORY_USED_MB : UNUSED, rowColon + 1, rowUsageEnd);
    // A wide cell pushes the later ones to the right.
    const requestEnd = larger(used, rowUsageEnd) + requestWidth;
    const asked = readCell(isCpus ? CPUS_REQUESTED : isMemory ? MEMORY_REQUESTED_MB : GPUS_REQUESTED, used, requestEnd);
    if (!isMemory) readCell(isCpus ? CORES : GPUS, asked, larger(asked, requestEnd) + allocatedWidth);
  }
}

/** Reads lines `[first, last)`. The exit of a 004 counts only if the job was requeued. */
export function readRunEnd(first: Int, last: Int, isFinal: boolean): void {
  const usage = isFinal ? "Total Remote Usage" : "Run Remote Usage";
  for (let line = first; line < last; line++) {
    const at = textStart(line);
    if (byteAt(at) === OPEN) {
      const words = at + "(0) ".length;
      if (isFinal || field(IS_REQUEUED) !== 0) readExit(words);
      else if (has(words, "Job terminated and was requeued")) setField(IS_REQUEUED, 1);
    } else if (has(at, "Usr ")) {
      if (has(lineEnd(line) - usage.length, usage)) readCpuSeconds(at);
    } else if (has(at, TABLE)) {
      readResources(line, last);
      return;
    } else if (!isFinal && !hasDetail(TEXT_REASON) && at < lineEnd(line) && !isDigit(byteAt(at))) {
      const from = has(at, REASON) ? at + REASON.length : at;
      setText(TEXT_REASON, from, larger(from, lineEnd(line)));
    }
  }
}
