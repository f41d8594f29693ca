const ZERO = 48;
const NONE = -1;

/** Ids that differ only in their leading number get neighbouring hashes. */
function hashOf(id: string): number {
  let number = 0;
  let at = 0;
  for (; at < id.length; at++) {
    const digit = id.charCodeAt(at) - ZERO;
    if (digit < 0 || digit > 9) break;
    number = (Math.imul(number, 10) + digit) | 0;
  }
  let rest = 0;
  for (; at < id.length; at++) rest = Math.imul(rest ^ id.charCodeAt(at), 0x01000193);
  return (number + rest) | 0;
}

/**
 * Numbers job ids from 0, as they come. The jobs that a log has in hand at once lie side by side in its table, where a
 * Map would scatter them and miss the processor's cache several times for each record.
 */
export class IdNumbers {
  readonly ids: string[] = [];
  /** For each hash the latest id's number, and for each number the one before it with that hash. */
  private latest = new Int32Array(16).fill(NONE);
  private earlier = new Int32Array(16);

  /** -1 for an id that was never added. */
  find(id: string): number {
    let number = this.latest[hashOf(id) & (this.latest.length - 1)] as number;
    while (number !== NONE && this.ids[number] !== id) number = this.earlier[number] as number;
    return number;
  }

  add(id: string): number {
    const known = this.find(id);
    if (known !== NONE) return known;
    const number = this.ids.push(id) - 1;
    if (number < this.latest.length) this.link(number);
    else {
      this.latest = new Int32Array(4 * number).fill(NONE);
      this.earlier = new Int32Array(4 * number);
      for (let each = 0; each <= number; each++) this.link(each);
    }
    return number;
  }

  private link(number: number): void {
    const slot = hashOf(this.ids[number] as string) & (this.latest.length - 1);
    this.earlier[number] = this.latest[slot] as number;
    this.latest[slot] = number;
  }
}
