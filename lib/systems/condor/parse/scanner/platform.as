// What platform.ts is for JavaScript, in AssemblyScript. That file says what each function does.
import { LINE_STARTS } from "./layout";

export type Int = i32;
export type Real = f64;

@external("reader", "onEvent") export declare function onEvent(from: i32, to: i32): void;
@external("reader", "onText") export declare function onText(slot: i32, from: i32, to: i32): void;
@external("reader", "onStrayLine") export declare function onStrayLine(at: i32): void;
@external("reader", "onUnfinishedEvent") export declare function onUnfinishedEvent(at: i32): void;

@inline export function byteAt(at: i32): i32 { return load<u8>(at); }
@inline export function wordAt(at: i32): i32 { return load<i32>(at); }
@inline export function setWord(at: i32, word: i32): void { store<i32>(at, word); }
@inline export function setReal(at: i32, real: f64): void { store<f64>(at, real); }
@inline export function toInt(real: f64): i32 { return <i32>real; }
@inline export function multiply(a: i32, b: i32): i32 { return a * b; }
@inline export function larger(a: i32, b: i32): i32 { return max(a, b); }

// Compares eight characters at once. The phrase is UTF-16, so the bytes are widened.
@inline function hasEight(at: i32, phrase: string, index: i32): bool {
  const differences = v128.xor(v128.load8x8_u(at + index), v128.load(changetype<usize>(phrase) + 2 * index));
  return !v128.any_true(v128.andnot(differences, i16x8.splat(0x20)));
}

@inline export function has(at: i32, phrase: string): bool {
  const length = phrase.length;
  let same = true;
  if (length < 8) {
    for (let index = 0; same && index < length; index++) {
      same = (byteAt(at + index) | 0x20) == (load<u16>(changetype<usize>(phrase) + 2 * index) | 0x20);
    }
  } else {
    same = hasEight(at, phrase, length - 8);
    for (let index = 0; same && index < length - 8; index += 8) same = hasEight(at, phrase, index);
  }
  return same;
}

@inline function newlinesAt(at: i32): u64 {
  return <u64>i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(10)));
}

// Takes 64 bytes at a time and writes four entries for them whether or not there are that many, which spares the
// processor a branch that it could not predict. Those that are too many are overwritten.
export function findLines(from: i32, to: i32): i32 {
  store<i32>(LINE_STARTS, from);
  let next = LINE_STARTS + 4;
  for (let at = from; at < to; at += 64) {
    let newlines = newlinesAt(at) | (newlinesAt(at + 16) << 16) | (newlinesAt(at + 32) << 32) | (newlinesAt(at + 48) << 48);
    if (to - at < 64) newlines &= (<u64>1 << <u64>(to - at)) - 1;
    let entry = next;
    next += 4 * <i32>popcnt(newlines);
    do {
      store<i32>(entry, at + 1 + <i32>ctz(newlines));
      newlines &= newlines - 1;
      store<i32>(entry, at + 1 + <i32>ctz(newlines), 4);
      newlines &= newlines - 1;
      store<i32>(entry, at + 1 + <i32>ctz(newlines), 8);
      newlines &= newlines - 1;
      store<i32>(entry, at + 1 + <i32>ctz(newlines), 12);
      newlines &= newlines - 1;
      entry += 16;
    } while (newlines != 0);
  }
  return (next - LINE_STARTS) / 4 - 1;
}

export function findLast(byte: i32, from: i32, to: i32): i32 {
  for (let end = to; end > from; end -= 16) {
    const found = i8x16.bitmask(i8x16.eq(v128.load(end - 16), i8x16.splat(<i8>byte)));
    if (found != 0) return max(from - 1, end + 15 - clz(found));
  }
  return from - 1;
}

@inline function differ(a: i32, b: i32): bool { return v128.any_true(v128.xor(v128.load(a), v128.load(b))); }

@inline export function isRepeated(at: i32, earlier: i32, length: i32): bool {
  let same = !differ(at + length - 16, earlier + length - 16);
  for (let index = 0; same && index < length - 16; index += 16) same = !differ(at + index, earlier + index);
  return same;
}
