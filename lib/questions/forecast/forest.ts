const TREES = 24;
/** Each tree grows on this share of the examples. */
const SAMPLE_SHARE = 0.5;
const SPLITS_TRIED = 7;
const LEAST_IN_LEAF = 4;

interface Example {
  features: readonly number[];
}

/**
 * A node is the place in `splits` of its feature, threshold, low node and high node, or else the complement of a leaf's
 * number. One flat array is walked several times faster than objects are.
 */
export interface Trees {
  roots: number[];
  splits: Float64Array;
  leaves: number;
  /** The leaves of examples that have been added before, by their `number`. */
  placed: number[][];
}

/** A linear congruential generator: the same examples must give the same forest everywhere. */
function seededRandom(): () => number {
  let seed = 1;
  return () => {
    seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0;
    return seed / 2 ** 32;
  };
}

/** How much of the outcomes' variance a split explains, up to a constant. 0 if one side is too small. */
function splitScore(rows: Int32Array, column: Float64Array, threshold: number, outcomes: Float64Array, total: number) {
  let sum = 0;
  let count = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    // No branch, as the processor could not predict it.
    const isLow = +((column[row] as number) <= threshold);
    sum += isLow * (outcomes[row] as number);
    count += isLow;
  }
  const rest = rows.length - count;
  return count < LEAST_IN_LEAF || rest < LEAST_IN_LEAF
    ? 0
    : (sum * sum) / count + ((total - sum) * (total - sum)) / rest;
}

/** Moves the rows that are at most `threshold` to the front, and returns their number. */
function partition(rows: Int32Array, column: Float64Array, threshold: number): number {
  let low = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    if (!((column[row] as number) <= threshold)) continue;
    rows[at] = rows[low] as number;
    rows[low++] = row;
  }
  return low;
}

/** Extremely randomized trees, which split the examples by `features` so that like outcomes come together. */
export function growTrees(examples: readonly Example[], outcomes: Float64Array, features: readonly number[]): Trees {
  const random = seededRandom();
  const columns = features.map(() => new Float64Array(examples.length));
  for (const [place, column] of columns.entries()) {
    const feature = features[place] as number;
    for (let row = 0; row < column.length; row++) column[row] = (examples[row] as Example).features[feature] as number;
  }
  let leaves = 0;
  const splits: number[] = [];
  const grow = (rows: Int32Array): number => {
    if (rows.length < 2 * LEAST_IN_LEAF) return ~leaves++;
    let total = 0;
    for (let at = 0; at < rows.length; at++) total += outcomes[rows[at] as number] as number;
    let best = { score: (total * total) / rows.length + 0.001, place: -1, threshold: 0 };
    for (let tries = 0; tries < SPLITS_TRIED; tries++) {
      const place = Math.floor(random() * columns.length);
      const column = columns[place] as Float64Array;
      const threshold = column[rows[Math.floor(random() * rows.length)] as number] as number;
      const score = splitScore(rows, column, threshold, outcomes, total);
      if (score > best.score) best = { score, place, threshold };
    }
    const { place, threshold } = best;
    if (place < 0) return ~leaves++;
    const middle = partition(rows, columns[place] as Float64Array, threshold);
    const [low, high] = [grow(rows.subarray(0, middle)), grow(rows.subarray(middle))];
    return splits.push(features[place] as number, threshold, low, high) - 4;
  };
  const rows = new Int32Array(examples.length);
  const roots = Array.from({ length: TREES }, () => {
    let count = 0;
    for (let row = 0; row < rows.length; row++) if (random() < SAMPLE_SHARE) rows[count++] = row;
    return grow(rows.subarray(0, count));
  });
  return { roots, splits: new Float64Array(splits), leaves, placed: [] };
}

function leafOf({ splits }: Trees, root: number, features: readonly number[]): number {
  let node = root;
  while (node >= 0) {
    const isHigh = +((features[(splits[node] as number) | 0] as number) > (splits[node + 1] as number));
    node = (splits[node + 2 + isHigh] as number) | 0;
  }
  return ~node;
}

/**
 * A quantile regression forest: the examples that share a leaf with a question are its neighbours. Examples are added
 * after the trees have grown, so that newer ones can join without a new fit.
 */
export class Forest<E extends Example> {
  private readonly members: E[][];

  constructor(private readonly trees: Trees) {
    this.members = Array.from({ length: trees.leaves }, () => []);
  }

  /** Give a `number` only to an example that has the same features in every forest of these trees. */
  add(example: E, number?: number): void {
    const { placed } = this.trees;
    const leaves = placed[number ?? placed.length] ?? this.leavesOf(example.features);
    if (number !== undefined) placed[number] = leaves;
    for (const leaf of leaves) this.members[leaf]?.push(example);
  }

  /** For each tree, in the order in which they were added. */
  neighbours(features: readonly number[]): E[][] {
    return this.leavesOf(features).map((leaf) => this.members[leaf] ?? []);
  }

  private leavesOf(features: readonly number[]): number[] {
    return this.trees.roots.map((root) => leafOf(this.trees, root, features));
  }
}
