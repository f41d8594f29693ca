export function withoutNuls(bytes: Buffer): Buffer {
  const kept = Buffer.allocUnsafe(bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte) kept[length++] = byte;
  }
  return kept.subarray(0, length);
}

/** Bytes with their NULs dropped, and the way back from a position in them to the bytes as written. */
export class WithoutNuls {
  readonly bytes: Buffer;
  private dropped = 0;
  private nextRun: number;

  constructor(
    private readonly written: Buffer,
    private readonly onRun: (start: number) => void,
  ) {
    this.nextRun = written.indexOf(0);
    this.bytes = this.nextRun === -1 ? written : withoutNuls(written);
  }

  /** Reports each run of NULs that it passes, so positions must be asked for in order. */
  writtenPosition(position: number): number {
    const { written } = this;
    while (this.nextRun !== -1 && this.nextRun <= position + this.dropped) {
      let end = this.nextRun;
      while (end < written.length && written[end] === 0) end++;
      this.onRun(this.nextRun);
      this.dropped += end - this.nextRun;
      this.nextRun = written.indexOf(0, end);
    }
    return position + this.dropped;
  }
}
