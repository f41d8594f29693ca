const LIST_START = /"jobs"\s{0,20}:\s{0,20}\[/g;
const LONGEST_LIST_START = 50;
const BETWEEN_JOBS = /[{\]]/g;
const IN_JOB = /[{}"]/g;
const IN_STRING = /["\\\n]/g;

/** Cuts the objects out of `"jobs": [...]` as its text arrives, since a month of them is too large to parse whole. */
export class JobList {
  /** Latin-1, so that its length is in bytes: a job that is not whole yet, or what may begin the list. */
  held = "";
  private scanned = 0;
  private depth = 0;
  private inString = false;

  constructor(public isOpen = false) {}

  /** Each job that `text` completes, and how far before the end of `text` it starts. */
  *push(text: string): Generator<[job: Buffer, fromEnd: number]> {
    const all = this.held + text;
    let [start, at] = [0, this.scanned];
    for (;;) {
      const next = !this.isOpen ? LIST_START : this.depth === 0 ? BETWEEN_JOBS : this.inString ? IN_STRING : IN_JOB;
      next.lastIndex = at;
      const mark = next.exec(all)?.[0];
      if (mark === undefined) break;
      at = next.lastIndex;
      if (this.depth === 0) {
        [this.isOpen, this.depth] = [mark !== "]", mark === "{" ? 1 : 0];
        start = at - this.depth;
      } else if (mark === "\\") at++;
      // A newline ends a string too, so that a lost quote costs one job and not all that follow.
      else if (mark === '"' || mark === "\n") this.inString = !this.inString;
      else if (mark === "{") this.depth++;
      else if (--this.depth === 0) {
        yield [Buffer.from(all.slice(start, at), "latin1"), all.length - start];
        start = at;
      }
    }
    if (this.depth === 0) start = this.isOpen ? all.length : Math.max(start, all.length - LONGEST_LIST_START);
    this.held = all.slice(start);
    this.scanned = this.depth === 0 ? 0 : Math.max(at, all.length) - start;
  }
}
