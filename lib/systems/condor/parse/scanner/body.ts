import {
  ABORTED,
  EVICTED,
  EXECUTE,
  HELD,
  IMAGE_SIZE,
  JOB_AD,
  RECONNECT_FAILED,
  SHADOW_EXCEPTION,
  SUBMIT,
  TERMINATED,
} from "../../model/codes.ts";
import { DAG_NODE_NOTE } from "../attribute-names.ts";
import { readAttributeLines, setSlot } from "./attribute-lines.ts";
import {
  AT_SIGN,
  after,
  COLON,
  DASH,
  find,
  isDigit,
  lineEnd,
  NO_NUMBER,
  readInteger,
  skipBlanks,
  textStart,
} from "./cursor.ts";
import { field, hasDetail, setAmount, setField, setText } from "./fields.ts";
import {
  CODE,
  DETAILS,
  HOLD_CODE,
  HOLD_SUBCODE,
  IMAGE_SIZE_KB,
  IS_REQUEUED,
  MEMORY_USED_MB,
  TEXT_AD_NOTE,
  TEXT_DAG_NOTE,
  TEXT_HOST,
  TEXT_REASON,
  TEXT_SCHEDD,
} from "./layout.ts";
import { byteAt, findLast, has, type Int } from "./platform.ts";
import { readRunEnd } from "./run-end.ts";

const OPEN_BRACKET = 91;
const SLOT_NAME = "SlotName:";

/** The first of lines `[first, last)` that opens with `label`, else `last`. */
function lineWith(label: string, first: Int, last: Int): Int {
  let line = first;
  while (line < last && !has(textStart(line), label)) line++;
  return line;
}

/** Where the value begins that follows a colon at or after `from`; the line's end if there is none. */
function afterColon(line: Int, from: Int): Int {
  const end = lineEnd(line);
  const colon = find(COLON, from, end);
  return colon + 1 >= end ? end : skipBlanks(colon + 1);
}

function readSubmit(header: Int, last: Int, wording: Int): void {
  setText(TEXT_SCHEDD, afterColon(header, wording), lineEnd(header));
  readAttributeLines(header + 1, last, false);
  for (let line = header + 1; line < last && !hasDetail(TEXT_AD_NOTE); line++) {
    if (byteAt(textStart(line)) === OPEN_BRACKET) setText(TEXT_AD_NOTE, textStart(line), lineEnd(line));
  }
  const note = lineWith(DAG_NODE_NOTE, header + 1, last);
  if (note < last) setText(TEXT_DAG_NOTE, afterColon(note, textStart(note)), lineEnd(note));
}

function readExecute(header: Int, last: Int, wording: Int): void {
  readAttributeLines(header + 1, last, true);
  const line = lineWith(SLOT_NAME, header + 1, last);
  if (line < last) {
    const from = afterColon(line, textStart(line));
    const to = lineEnd(line);
    setSlot(from, to);
    const atSign = findLast(AT_SIGN, from, to);
    if (atSign >= from && atSign < to - 1) return;
  }
  setText(TEXT_HOST, afterColon(header, wording), lineEnd(header));
}

function readImageSize(header: Int, last: Int, wording: Int): void {
  setAmount(IMAGE_SIZE_KB, readInteger(afterColon(header, wording)));
  for (let line = header + 1; line < last && !hasDetail(MEMORY_USED_MB); line++) {
    const amount = readInteger(textStart(line));
    const dash = skipBlanks(after);
    if (byteAt(dash) === DASH && has(skipBlanks(dash + 1), "MemoryUsage")) setAmount(MEMORY_USED_MB, amount);
  }
}

/** `Code 13 Subcode 2`, and nothing else on the line. */
function readHoldCodes(line: Int): boolean {
  if (!has(textStart(line), "Code")) return false;
  const code = readInteger(skipBlanks(textStart(line) + "Code".length));
  const label = skipBlanks(after);
  if (code === NO_NUMBER || !has(label, "Subcode")) return false;
  const subcode = readInteger(skipBlanks(label + "Subcode".length));
  if (after !== lineEnd(line)) return false;
  setAmount(HOLD_CODE, code);
  setAmount(HOLD_SUBCODE, subcode);
  return true;
}

function readHold(header: Int, last: Int): void {
  for (let line = header + 1; line < last && !readHoldCodes(line); line++) {
    const from = textStart(line);
    if (!hasDetail(TEXT_REASON) && from < lineEnd(line)) setText(TEXT_REASON, from, lineEnd(line));
  }
}

/** Without a reason, the first line is a count of bytes or the note on who ended the job. */
function readReason(line: Int, last: Int): void {
  if (line >= last) return;
  const from = textStart(line);
  if (from >= lineEnd(line) || isDigit(byteAt(from)) || has(from, "Job terminated ")) return;
  setText(TEXT_REASON, from, lineEnd(line));
}

/** Finds the details in an event's lines `[header, last)`. The header's own words begin at `wording`. */
export function readBody(header: Int, last: Int, wording: Int): void {
  const code = field(CODE);
  setField(DETAILS, 0);
  setField(IS_REQUEUED, 0);
  if (code === JOB_AD) readAttributeLines(header + 1, last, false);
  else if (code === IMAGE_SIZE) readImageSize(header, last, wording);
  else if (code === SUBMIT) readSubmit(header, last, wording);
  else if (code === EXECUTE) readExecute(header, last, wording);
  else if (code === EVICTED || code === TERMINATED) readRunEnd(header + 1, last, code === TERMINATED);
  else if (code === HELD) readHold(header, last);
  else if (code === SHADOW_EXCEPTION || code === RECONNECT_FAILED || code === ABORTED) readReason(header + 1, last);
}
