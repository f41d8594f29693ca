import { logTime } from "./range.ts";

/** Bounds on the exponent of the power law that stands for run times longer than any seen. */
const TAIL_EXPONENT = { least: 1.5, most: 3, unknown: 1 };

const ascending = (a: number, b: number) => a - b;

/** The first place in `values` that passes a test which all later ones pass too. */
function firstWhere(values: readonly number[], test: (value: number) => boolean): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(values[middle] as number)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The more the run times vary, the heavier the tail. */
function tailExponent(ended: readonly number[]): number {
  if (ended.length === 0) return TAIL_EXPONENT.unknown;
  const logs = ended.map(logTime);
  const mean = logs.reduce((sum, value) => sum + value) / logs.length;
  const spread = Math.sqrt(logs.reduce((sum, value) => sum + (value - mean) ** 2, 0.5) / (logs.length + 1));
  return Math.min(TAIL_EXPONENT.most, Math.max(TAIL_EXPONENT.least, 1.5 / spread));
}

/** The Kaplan-Meier estimate of how long jobs take, which counts those that still run as taking at least so long. */
export class RunTimes {
  private readonly times: number[];
  private readonly survivals: number[] = [];
  private readonly longest: number;
  private readonly beyondLongest: number;
  private readonly exponent: number;
  private readonly limit: number;

  /** A `walltime` of 0 is no limit, and neither is one that a job has outlasted. */
  constructor(ended: readonly number[], unfinished: readonly number[], walltime: number) {
    this.times = ended.toSorted(ascending);
    const ages = unfinished.toSorted(ascending);
    let survival = 1;
    for (const [place, time] of this.times.entries()) {
      // One job more than there is, so that the next may take longer than all before it.
      const atRisk = 1 + this.times.length - place + ages.length - firstWhere(ages, (age) => age >= time);
      survival *= 1 - 1 / atRisk;
      this.survivals.push(survival);
    }
    this.beyondLongest = survival;
    this.longest = Math.max(1, this.times.at(-1) ?? 0, ages.at(-1) ?? 0);
    this.exponent = tailExponent(this.times);
    this.limit = this.longest < walltime * 1.02 ? walltime : Number.POSITIVE_INFINITY;
  }

  /** The share of jobs that take longer than `seconds`. */
  survival(seconds: number): number {
    if (seconds <= this.longest) return this.survivals[firstWhere(this.times, (time) => time > seconds) - 1] ?? 1;
    return seconds > this.limit ? 0 : this.beyondLongest * (this.longest / seconds) ** this.exponent;
  }

  /** The time that this share of jobs outlasts. */
  outlastedBy(share: number): number {
    const seen = this.times[firstWhere(this.survivals, (survival) => survival <= share)];
    return seen ?? Math.min(this.limit, this.longest * (this.beyondLongest / share) ** (1 / this.exponent));
  }

  mean(): number {
    const points = 20;
    let sum = 0;
    for (let point = 0; point < points; point++) sum += this.outlastedBy((point + 0.5) / points);
    return sum / points;
  }

  /** The time within which jobs of these ages have all ended, with the given chance. */
  untilAllEnd(ages: readonly number[], chance: number): number {
    if (ages.length === 0) return 0;
    const reached = ages.map((age) => Math.max(1e-9, this.survival(age)));
    let [low, high] = [0, 18];
    while (high - low > 0.002) {
      const middle = (low + high) / 2;
      const more = Math.exp(middle);
      const all = ages.reduce(
        (product, age, job) => product * (1 - this.survival(age + more) / (reached[job] ?? 1)),
        1,
      );
      if (all >= chance) high = middle;
      else low = middle;
    }
    return Math.exp(high);
  }
}
