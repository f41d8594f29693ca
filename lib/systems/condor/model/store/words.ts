const PAGE_BITS = 11;
const PAGE_WORDS = 1 << PAGE_BITS;
/** The most that one record may take. */
const RECORD_WORDS = 40;

export type Value = number | string | true | undefined;

/** Records of values, one 32-bit word each, in pages outside the heap. */
export class Words {
  private readonly pages: Int32Array[] = [];
  /** Where the next record goes. No record is at 0. */
  private free = 1;
  /** The page and word being written or read. */
  private page: Int32Array = new Int32Array(0);
  private word = 0;
  /** Whatever is not a small whole number is kept once, here. */
  private readonly values: Value[] = [undefined];
  private readonly valueNumbers = new Map<Value, number>();

  /** Returns the address of a new record, to be filled with `put` and then closed. */
  open(): number {
    if (this.free + RECORD_WORDS > this.pages.length * PAGE_WORDS) {
      this.free = Math.max(1, this.pages.length * PAGE_WORDS);
      this.pages.push(new Int32Array(PAGE_WORDS));
    }
    this.seek(this.free);
    return this.free;
  }

  close(): void {
    this.free += this.word - (this.free & (PAGE_WORDS - 1));
  }

  seek(address: number): void {
    this.page = this.pages[address >>> PAGE_BITS] ?? this.page;
    this.word = address & (PAGE_WORDS - 1);
  }

  putInteger(integer: number): void {
    this.page[this.word++] = integer;
  }

  takeInteger(): number {
    return this.page[this.word++] ?? 0;
  }

  /** An even word is twice a whole number; an odd one points into `values`. */
  put(value: Value): void {
    const isSmall = typeof value === "number" && (value << 1) >> 1 === value;
    this.putInteger(isSmall ? value << 1 : value === undefined ? 1 : (this.numberOf(value) << 1) | 1);
  }

  take<Type extends Value>(): Type {
    const word = this.takeInteger();
    return (word & 1 ? this.values[word >> 1] : word >> 1) as Type;
  }

  private numberOf(value: Value): number {
    let number = this.valueNumbers.get(value);
    if (number === undefined) {
      number = this.values.push(value) - 1;
      this.valueNumbers.set(value, number);
    }
    return number;
  }
}
