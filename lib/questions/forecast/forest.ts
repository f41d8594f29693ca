const TREES = 24;
/** Each tree grows on this share of the examples. */
const SAMPLE_SHARE = 0.5;
const SPLITS_TRIED = 7;
const LEAST_IN_LEAF = 4;

interface Example {
  features: readonly number[];
}

type Tree<E> = { members: E[] } | { members: null; feature: number; threshold: number; low: Tree<E>; high: Tree<E> };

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

/**
 * Extremely randomized trees, used as a quantile regression forest: the examples that share a leaf with a question are
 * its neighbours. Examples are added after the trees have grown, so that newer ones can join without a new fit.
 */
export class Forest<E extends Example> {
  private readonly trees: Tree<E>[];

  constructor(examples: readonly E[], outcomes: Float64Array, features: readonly number[]) {
    const random = seededRandom();
    const columns = features.map(() => new Float64Array(examples.length));
    for (const [place, column] of columns.entries()) {
      const feature = features[place] as number;
      for (let row = 0; row < column.length; row++) column[row] = (examples[row] as E).features[feature] as number;
    }
    const grow = (rows: Int32Array): Tree<E> => {
      if (rows.length < 2 * LEAST_IN_LEAF) return { members: [] };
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
      if (place < 0) return { members: [] };
      const middle = partition(rows, columns[place] as Float64Array, threshold);
      const [low, high] = [grow(rows.subarray(0, middle)), grow(rows.subarray(middle))];
      return { members: null, feature: features[place] as number, threshold, low, high };
    };
    const rows = new Int32Array(examples.length);
    this.trees = Array.from({ length: TREES }, () => {
      let count = 0;
      for (let row = 0; row < rows.length; row++) if (random() < SAMPLE_SHARE) rows[count++] = row;
      return grow(rows.subarray(0, count));
    });
  }

  add(example: E): void {
    for (const tree of this.trees) leafOf(tree, example.features).push(example);
  }

  /** For each tree, in the order in which they were added. */
  neighbours(features: readonly number[]): E[][] {
    return this.trees.map((tree) => leafOf(tree, features));
  }
}

function leafOf<E>(root: Tree<E>, features: readonly number[]): E[] {
  let tree = root;
  while (tree.members === null) tree = (features[tree.feature] as number) <= tree.threshold ? tree.low : tree.high;
  return tree.members;
}
