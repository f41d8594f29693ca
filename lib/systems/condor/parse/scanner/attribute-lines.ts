// The `Name = value` lines of a 000, 001 or 028. Expressions are never evaluated.
import {
  ACCOUNT,
  DAG_NODE,
  GROUP,
  JOB_NAME,
  OWNER,
  REQUEST_CPUS,
  REQUEST_GPUS,
  REQUEST_MEMORY,
  SITE_1,
  SITE_2,
  SITE_3,
  SITE_4,
  SITE_5,
  SLOT,
  SLOT_CPUS,
  SLOT_GPUS,
  TRIGGER,
} from "../attribute-names.ts";
import { AT_SIGN, after, lineEnd, lowerCase, QUOTE, readNumber, skipBlanks, textStart } from "./cursor.ts";
import { setAmount, setText } from "./fields.ts";
import {
  CORES,
  CPUS_REQUESTED,
  GPUS,
  GPUS_REQUESTED,
  MEMORY_REQUESTED_MB,
  TEXT_ACCOUNT,
  TEXT_DAG_NODE,
  TEXT_DETAILS,
  TEXT_GROUP,
  TEXT_NAME,
  TEXT_SITE_1,
  TEXT_SITE_2,
  TEXT_SITE_3,
  TEXT_SITE_4,
  TEXT_SITE_5,
  TEXT_SLOT,
  TEXT_USER,
  TRIGGER_CODE,
} from "./layout.ts";
import { byteAt, findLast, has, type Int } from "./platform.ts";

const EQUALS = 61;

// The initials of the attributes that matter, in lower case.
const A = 97;
const C = 99;
const D = 100;
const G = 103;
const J = 106;
const M = 109;
const O = 111;
const P = 112;
const R = 114;
const T = 116;

/** Only what follows the last `@` is handed on: the rest differs from one run to the next. */
export function setSlot(from: Int, to: Int): void {
  setText(TEXT_SLOT, findLast(AT_SIGN, from, to) + 1, to);
}

function readValue(line: Int, nameEnd: Int, detail: Int): void {
  const equals = skipBlanks(nameEnd);
  if (byteAt(equals) !== EQUALS) return;
  const from = skipBlanks(equals + 1);
  const to = lineEnd(line);
  if (detail >= TEXT_DETAILS) {
    const amount = readNumber(from);
    if (after === to) setAmount(detail, amount);
  } else if (to - from >= 2 && byteAt(from) === QUOTE && byteAt(to - 1) === QUOTE) {
    if (detail === TEXT_SLOT) setSlot(from + 1, to - 1);
    else setText(detail, from + 1, to - 1);
  }
}

/** Reads lines `[first, last)`. Only a 001 describes the slot. */
export function readAttributeLines(first: Int, last: Int, isOfSlot: boolean): void {
  for (let line = first; line < last; line++) {
    const at = textStart(line);
    const initial = lowerCase(byteAt(at));
    if (initial === M) {
      if (has(at, SITE_1)) readValue(line, at + SITE_1.length, TEXT_SITE_1);
      else if (has(at, SLOT)) readValue(line, at + SLOT.length, TEXT_SLOT);
      else if (has(at, SITE_4)) readValue(line, at + SITE_4.length, TEXT_SITE_4);
    } else if (initial === T) {
      if (has(at, TRIGGER)) readValue(line, at + TRIGGER.length, TRIGGER_CODE);
    } else if (initial === G) {
      if (has(at, SITE_2)) readValue(line, at + SITE_2.length, TEXT_SITE_2);
      else if (has(at, SITE_5)) readValue(line, at + SITE_5.length, TEXT_SITE_5);
      else if (isOfSlot && has(at, SLOT_GPUS)) readValue(line, at + SLOT_GPUS.length, GPUS);
    } else if (initial === C) {
      if (isOfSlot && has(at, SLOT_CPUS)) readValue(line, at + SLOT_CPUS.length, CORES);
    } else if (initial === J) {
      if (has(at, SITE_3)) readValue(line, at + SITE_3.length, TEXT_SITE_3);
      else if (has(at, JOB_NAME)) readValue(line, at + JOB_NAME.length, TEXT_NAME);
    } else if (initial === R) {
      if (has(at, REQUEST_MEMORY)) readValue(line, at + REQUEST_MEMORY.length, MEMORY_REQUESTED_MB);
      else if (has(at, REQUEST_CPUS)) readValue(line, at + REQUEST_CPUS.length, CPUS_REQUESTED);
      else if (has(at, REQUEST_GPUS)) readValue(line, at + REQUEST_GPUS.length, GPUS_REQUESTED);
    } else if (initial === O) {
      if (has(at, OWNER)) readValue(line, at + OWNER.length, TEXT_USER);
    } else if (initial === A) {
      if (has(at, GROUP)) readValue(line, at + GROUP.length, TEXT_GROUP);
    } else if (initial === P) {
      if (has(at, ACCOUNT)) readValue(line, at + ACCOUNT.length, TEXT_ACCOUNT);
    } else if (initial === D) {
      if (has(at, DAG_NODE)) readValue(line, at + DAG_NODE.length, TEXT_DAG_NODE);
    }
  }
}
