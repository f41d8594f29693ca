import { JOB_ID } from "../model/ids.ts";

/** Columns that may hold a token or a password. Like the other free text, they may also hold `|` and newlines. */
const SECRET = /^(submitline|\w*comment|extra|workdir|std\w+|container)$/;
const OTHER_FREE_TEXT = /^(jobname|constraints|wckey)$/;

/** Nothing is quoted, so the shapes of these columns are all that shows where a `|` is part of a value. */
const SHAPES: [names: RegExp, value: RegExp][] = [
  [/^jobid(raw)?$/, JOB_ID],
  [/^state$/, /^[A-Z_]{2,20}( by \w+)?$/],
  [/^(derived)?exitcode$/, /^(-?\d+:\d+)?$/],
  [/^(submit|eligible|start|end)(_time)?$/, /^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d|\d+|Unknown|None|N\/A)?$/],
  [
    /^(elapsed|suspended|cputime|(total|user|system)cpu|timelimit)(raw)?$/,
    /^([\d:.-]+|INVALID|UNLIMITED|Partition_Limit)?$/,
  ],
  [/^(uid|gid|(alloc|req|n)(cpus|nodes)|ntasks)$/, /^(-?[\d.]+[KMG]?)?$/],
  // `sacct -p` ends each line with a `|`.
  [/^$/, /^$/],
];

const MAX_SURPLUS_PIPES = 1000;

/**
 * Within each stretch of columns that have no shape, one takes all the surplus pipes. That is the job's name only if it
 * can be no other, since the name is kept and the others' text may be secret.
 */
function takersOf(names: readonly string[], shapes: readonly unknown[]): Set<number> {
  const rank = (name = "") => (name === "submitline" ? 3 : name === "jobname" ? 1 : isFreeText(name) ? 2 : 0);
  const takers = new Set<number>();
  let best = -1;
  for (const [place, name] of names.entries()) {
    if (shapes[place]) best = -1;
    else if (rank(name) > 0 && rank(name) >= rank(names[best])) {
      takers.delete(best);
      takers.add(place);
      best = place;
    }
  }
  return takers;
}

const isFreeText = (name: string) => SECRET.test(name) || OTHER_FREE_TEXT.test(name);

/** The header of a table that `sacct -P` printed. */
export class Columns {
  readonly names: string[];
  readonly secret: boolean[];
  readonly free: boolean[];
  /** A stray line may be the rest of the row above, and could not be a piece of a secret that is taken for a name. */
  readonly lastGoesOn: boolean;
  private readonly shapes: (RegExp | undefined)[];
  private readonly takers: Set<number>;

  static isHeader(line: string): boolean {
    return /(^|\|)jobid(raw)?(\||$)/i.test(line) && /(^|\|)state(\||$)/i.test(line) && /^[\w|]{1,4000}$/.test(line);
  }

  constructor(readonly header: string) {
    this.names = header.toLowerCase().split("|");
    this.secret = this.names.map((name) => SECRET.test(name));
    this.free = this.names.map(isFreeText);
    this.shapes = this.names.map((name) => SHAPES.find(([names]) => names.test(name))?.[1]);
    this.takers = takersOf(this.names, this.shapes);
    const lastTaker = Math.max(...this.takers);
    this.lastGoesOn = Boolean(this.free.at(-1) && (this.secret[lastTaker] || !this.secret.includes(true)));
  }

  /** The values of a row, with surplus pipes as late as leaves every column well formed. Null if it is no row. */
  split(text: string): string[] | null {
    const parts = text.split("|");
    const surplus = parts.length - this.names.length;
    if (surplus === 0) return parts.every((part, place) => this.fits(place, part)) ? parts : null;
    if (surplus < 0 || surplus > MAX_SURPLUS_PIPES) return null;
    const deadEnds = new Set<number>();
    const from = (place: number, taken: number): string[] | null => {
      if (place === this.names.length) return taken === surplus ? [] : null;
      const at = place + taken;
      if (!this.takers.has(place)) {
        const rest = this.fits(place, parts[at] ?? "") ? from(place + 1, taken) : null;
        return rest && [parts[at] ?? "", ...rest];
      }
      for (let total = taken; total <= surplus; total++) {
        const choice = place * (surplus + 1) + total;
        // Every greater total has then been tried too.
        if (deadEnds.has(choice)) break;
        deadEnds.add(choice);
        const rest = from(place + 1, total);
        if (rest) return [parts.slice(at, place + total + 1).join("|"), ...rest];
      }
      return null;
    };
    return from(0, 0);
  }

  private fits(place: number, value: string): boolean {
    return this.shapes[place]?.test(value) ?? (this.free[place] || !value.includes("\n"));
  }
}
