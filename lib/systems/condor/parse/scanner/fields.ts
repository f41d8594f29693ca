// Handing what was found to the reader.
import { AMOUNTS, DETAILS, FIELDS, FIRST_DETAIL, IN_AMOUNTS, SLOT_BITS, SLOT_BYTES, SLOTS } from "./layout.ts";
import { type Int, multiply, onText, type Real, setReal, setWord, toInt, wordAt } from "./platform.ts";

/** Amounts that no real job has would make sums inexact. */
const MAX_AMOUNT: Real = 1e13;
const MIXER = 0x2c1b3c6d;

export function field(name: Int): Int {
  return wordAt(FIELDS + 4 * name);
}

export function setField(name: Int, value: Int): void {
  setWord(FIELDS + 4 * name, value);
}

export function hasDetail(detail: Int): boolean {
  return (field(DETAILS) & (1 << detail)) !== 0;
}

function setDetail(detail: Int, value: Int): void {
  setField(DETAILS, field(DETAILS) | (1 << detail));
  setField(FIRST_DETAIL + detail, value);
}

export function setAmount(detail: Int, amount: Real): void {
  if (!(amount > -MAX_AMOUNT && amount < MAX_AMOUNT)) return;
  const whole = amount > IN_AMOUNTS && amount < -IN_AMOUNTS ? toInt(amount) : 0;
  setDetail(detail, amount - whole === 0 ? whole : IN_AMOUNTS);
  setReal(AMOUNTS + 8 * detail, amount);
}

/** A few sites and machines are named over and over, so the reader makes a string only of a text that is new. */
export function setText(detail: Int, from: Int, to: Int): void {
  const length = to - from;
  const words = length >> 2;
  // The bytes that do not fill a word.
  const tail = wordAt(from + 4 * words) & ((1 << (8 * (length & 3))) - 1);
  let hash = tail;
  for (let word = 0; word < words; word++) hash = multiply(hash ^ (hash >> 15), MIXER) ^ wordAt(from + 4 * word);
  const slot = (detail << SLOT_BITS) + (multiply(hash ^ (hash >> 15), MIXER) >>> (32 - SLOT_BITS));
  setDetail(detail, slot);

  const entry = SLOTS + slot * SLOT_BYTES;
  const fits = 8 + 4 * words <= SLOT_BYTES;
  if (fits && wordAt(entry) === length + 1 && wordAt(entry + 4) === tail) {
    let same = 0;
    while (same < words && wordAt(entry + 8 + 4 * same) === wordAt(from + 4 * same)) same++;
    if (same === words) return;
  }
  onText(slot, from, to);
  setWord(entry, length + 1);
  setWord(entry + 4, tail);
  for (let word = 0; fits && word < words; word++) setWord(entry + 8 + 4 * word, wordAt(from + 4 * word));
}
