/** Byte searches and look-ups that go several bytes at a time. A loop over single bytes is too slow for a year of logs. */

let viewed: Buffer | undefined;
let view: DataView = new DataView(new ArrayBuffer(0));

export function viewOf(bytes: Buffer): DataView {
  if (bytes !== viewed) {
    viewed = bytes;
    view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }
  return view;
}

/** The lowest set bit is in the first byte of `word` that is zero. */
function zeroMarks(word: number): number {
  return ((word - 0x01010101) | 0) & ~word & 0x80808080;
}

function firstMarked(marks: number): number {
  return (31 - Math.clz32(marks & (0 - marks))) >> 3;
}

/** Where an ASCII `byte` first is, or `to`. */
export function findByte(words: DataView, from: number, to: number, byte: number): number {
  const fourTimes = Math.imul(byte, 0x01010101);
  let at = from;
  for (; at + 4 <= to; at += 4) {
    const marks = zeroMarks(words.getInt32(at, true) ^ fourTimes);
    if (marks !== 0) return at + firstMarked(marks);
  }
  while (at < to && words.getUint8(at) !== byte) at++;
  return at;
}

/** Bytes that are expected at some place. They hold no NUL, so eight of them can be compared as one float. */
export class Phrase {
  readonly length: number;
  /** Eight bytes to a number, or four in a shorter phrase. The last may overlap those before. */
  private readonly words: number[] = [];

  constructor(bytes: Buffer) {
    const { length } = bytes;
    const size = length < 8 ? 4 : 8;
    for (let at = 0; at < length && length >= size; at += size) {
      const from = Math.min(at, length - size);
      this.words.push(size === 8 ? bytes.readDoubleLE(from) : bytes.readInt32LE(from));
    }
    this.length = length;
  }

  /** A shortcut, which may miss a phrase that has under four bytes or is not ASCII. */
  isAt(view: DataView, from: number, to: number): boolean {
    const { words, length } = this;
    const last = words.length - 1;
    if (last < 0 || from + length > to) return false;
    if (length < 8)
      return view.getInt32(from, true) === words[0] && view.getInt32(from + length - 4, true) === words[last];
    if (view.getFloat64(from + length - 8, true) !== words[last]) return false;
    for (let word = 0; word < last; word++) if (view.getFloat64(from + word * 8, true) !== words[word]) return false;
    return true;
  }
}

/** The last four bytes, which may overlap the word before them, or all of fewer. */
function lastWord(words: DataView, from: number, to: number): number {
  if (to - from >= 4) return words.getInt32(to - 4, true);
  let word = 0;
  for (let at = from; at < to; at++) word = (word << 8) | words.getUint8(at);
  return word;
}

/** A slot holds a length and up to 60 bytes. */
const SLOT_WORDS = 16;

/** Remembers what `make` gave for the latest runs of bytes, one for each slot of a hash table. */
export class ByteCache<T> {
  private readonly slots: Int32Array;
  private readonly values: T[];

  constructor(
    private readonly bits: number,
    private readonly make: (bytes: Buffer, from: number, to: number) => T,
  ) {
    this.slots = new Int32Array(SLOT_WORDS << bits);
    this.values = new Array<T>(1 << bits);
  }

  /** The run must not be empty. */
  get(bytes: Buffer, words: DataView, from: number, to: number): T {
    const length = to - from;
    if (length > (SLOT_WORDS - 1) * 4) return this.make(bytes, from, to);
    const last = lastWord(words, from, to);
    let hash = last + length;
    for (let at = from; at + 4 < to; at += 4) hash = Math.imul(hash, 31) ^ words.getInt32(at, true);
    const slot = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> (32 - this.bits);

    const { slots } = this;
    const start = slot * SLOT_WORDS;
    let differences = ((slots[start] as number) ^ length) | ((slots[start + 1] as number) ^ last);
    for (let at = from, index = start + 2; at + 4 < to; at += 4) {
      differences |= (slots[index++] as number) ^ words.getInt32(at, true);
    }
    return differences === 0 ? (this.values[slot] as T) : this.fill(slot, bytes, words, from, to);
  }

  private fill(slot: number, bytes: Buffer, words: DataView, from: number, to: number): T {
    let index = slot * SLOT_WORDS;
    this.slots[index++] = to - from;
    this.slots[index++] = lastWord(words, from, to);
    for (let at = from; at + 4 < to; at += 4) this.slots[index++] = words.getInt32(at, true);
    const value = this.make(bytes, from, to);
    this.values[slot] = value;
    return value;
  }
}
