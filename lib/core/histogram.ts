import type { Sums } from "./totals.ts";

/** A percentile is within this share of the true one. */
export const RELATIVE_ERROR = 0.025;

/** A bucket ends at each of these, so the number of values up to one is exact. As seconds: a minute to three days. */
export const ROUND_BOUNDS = [60, 300, 900, 3600, 14_400, 43_200, 86_400, 259_200] as const;

const STARTS: number[] = [];

/**
 * The least value of each bucket. None is wider than a twentieth of that. Part of the stored format.
 * Worked out on first use, as most commands need no histogram.
 */
function bucketStarts(): readonly number[] {
  if (STARTS.length > 0) return STARTS;
  STARTS.push(0);
  for (let start = 0; start < Number.MAX_SAFE_INTEGER / 2; STARTS.push(start)) {
    const bound = ROUND_BOUNDS.find((round) => round >= start) ?? Number.POSITIVE_INFINITY;
    start = Math.min(start + Math.max(1, Math.floor(start / 20)), bound + 1);
  }
  return STARTS;
}

/** The name of the sum that counts `value`, a whole number, in the histogram that is named by the letter `prefix`. */
export function bucketName(prefix: string, value: number): `${string}${number}` {
  const starts = bucketStarts();
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >>> 1;
    if ((starts[middle] ?? 0) <= value) low = middle;
    else high = middle - 1;
  }
  return `${prefix}${low}`;
}

interface Bucket {
  least: number;
  most: number;
  count: number;
}

/** A histogram that is kept among a row's sums, so that adding rows merges histograms and loses nothing. */
export class Histogram {
  readonly count: number;
  private readonly buckets: Bucket[] = [];

  constructor(sums: Sums, prefix: string) {
    const starts = bucketStarts();
    for (const [name, count] of Object.entries(sums)) {
      const index = name.startsWith(prefix) ? Number(name.slice(prefix.length)) : Number.NaN;
      const least = starts[index];
      if (least !== undefined && count > 0)
        this.buckets.push({ least, most: (starts[index + 1] ?? least + 1) - 1, count });
    }
    this.buckets.sort((a, b) => a.least - b.least);
    this.count = this.countUpTo(Number.POSITIVE_INFINITY);
  }

  /** The least value that `percent` in 100 do not exceed, within `RELATIVE_ERROR`. Null if there are no values. */
  percentile(percent: number): number | null {
    const bucket = this.bucketAt(percent);
    return bucket ? Math.round((bucket.least + bucket.most) / 2) : null;
  }

  /** Never below the true percentile. */
  ceiling(percent: number): number {
    return this.bucketAt(percent)?.most ?? 0;
  }

  countUpTo(bound: number): number {
    return this.buckets.reduce((sum, { most, count }) => (most <= bound ? sum + count : sum), 0);
  }

  private bucketAt(percent: number): Bucket | undefined {
    let left = Math.ceil((percent * this.count) / 100);
    return this.buckets.find(({ count }) => {
      left -= count;
      return left <= 0;
    });
  }
}
