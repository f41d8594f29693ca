/**
 * The scanner is written in the part of TypeScript that is also AssemblyScript, and reaches memory and the reader
 * through this file alone. Here it runs as plain JavaScript. `npm run scanner` compiles it to WebAssembly, with
 * platform.as in the place of this file: run that after any change in this folder.
 */
import { LINE_STARTS } from "./layout.ts";

export type Int = number;
export type Real = number;

/** Positions are addresses in the scanner's memory. */
export interface ScanListener {
  /** The fields describe a whole event, whose lines before the `...` are in `[from, to)`. */
  onEvent(from: number, to: number): void;
  /** From now on, `slot` stands for the text in `[from, to)`. */
  onText(slot: number, from: number, to: number): void;
  onStrayLine(at: number): void;
  onUnfinishedEvent(at: number): void;
}

let memory: Buffer;
let listener: ScanListener;

export function attach(bytes: Buffer, to: ScanListener): void {
  memory = bytes;
  listener = to;
}

export const onEvent: ScanListener["onEvent"] = (from, to) => listener.onEvent(from, to);
export const onText: ScanListener["onText"] = (slot, from, to) => listener.onText(slot, from, to);
export const onStrayLine: ScanListener["onStrayLine"] = (at) => listener.onStrayLine(at);
export const onUnfinishedEvent: ScanListener["onUnfinishedEvent"] = (at) => listener.onUnfinishedEvent(at);

export const byteAt = (at: Int): Int => memory[at] ?? 0;
export const wordAt = (at: Int): Int => memory.readInt32LE(at);
export const setWord = (at: Int, word: Int): Int => memory.writeInt32LE(word, at);
export const setReal = (at: Int, real: Real): Int => memory.writeDoubleLE(real, at);
export const toInt = (real: Real): Int => real | 0;
export const multiply = (a: Int, b: Int): Int => Math.imul(a, b);
export const larger = (a: Int, b: Int): Int => Math.max(a, b);

/** Whether the text at `at` begins with `phrase`, in either case. */
export function has(at: Int, phrase: string): boolean {
  for (let index = 0; index < phrase.length; index++) {
    if ((byteAt(at + index) | 0x20) !== (phrase.charCodeAt(index) | 0x20)) return false;
  }
  return true;
}

/** Lists where each line in `[from, to)` starts, and where the last one ends. Returns the number of whole lines. */
export function findLines(from: Int, to: Int): Int {
  let count = 0;
  setWord(LINE_STARTS, from);
  for (let at = from; at < to; at++) if (memory[at] === 10) setWord(LINE_STARTS + 4 * ++count, at + 1);
  return count;
}

/** The last `byte` in `[from, to)`, else `from - 1`. */
export function findLast(byte: Int, from: Int, to: Int): Int {
  let at = to - 1;
  while (at >= from && memory[at] !== byte) at--;
  return at;
}

/** Whether the `length` bytes at `at`, which are 16 or more, are those at `earlier`. */
export function isRepeated(at: Int, earlier: Int, length: Int): boolean {
  return memory.compare(memory, earlier, earlier + length, at, at + length) === 0;
}
