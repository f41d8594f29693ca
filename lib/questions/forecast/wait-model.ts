import { fromLogTime, logTime, type Range } from "../../core/finish/range.ts";
import { STEP_SECONDS } from "../../core/queue-events.ts";
import { type Example, Replay } from "./examples.ts";
import { type Known, usableFeatures, type Waiter } from "./features.ts";
import { Forest, growTrees, type Trees } from "./forest.ts";
import { isDescribed, type QueueWindow } from "./queue-history.ts";

/** A job that has waited this long and still waits counts as if it will have waited `TIMES_ITS_AGE` times as long. */
const LEAST_OPEN_STEPS = 120 / STEP_SECONDS;
const TIMES_ITS_AGE = 3;
const NEWEST_IN_LEAF = 40;
/** An example of this age weighs half as much as a new one. */
const HALF_WEIGHT_STEPS = (7 * 86_400) / STEP_SECONDS;
/** The trees are grown at midnight UTC, and again whenever the examples have grown by this factor since. */
const REFIT_GROWTH = 1.25;
/** Quantiles are read from a histogram of `logTime`, with bins of 4%. */
const BINS_PER_UNIT = 25;
const BINS = 400;
const NO_WAIT = logTime(0);

function quantileOf(histogram: Float64Array, weight: number): number {
  let bin = 0;
  for (let sum = histogram[0] as number; sum < weight; sum += histogram[bin] as number) bin++;
  return fromLogTime(NO_WAIT + bin / BINS_PER_UNIT);
}

/** How often the bound held for the latest jobs whose fate is known. */
interface TrackRecord {
  checked: number;
  held: number;
}

const CHECKED_EXAMPLES = 200;
/** Bounds on long waits fail more often than others, so they keep their own record. */
const LONG_WAIT_SECONDS = 600;

/** Forecasts the waits of one day. Ask in the order of time: an answer uses only the steps before its own. */
export class WaitModel {
  readonly replay: Replay;
  private readonly features: number[];
  private readonly usesRequest: boolean;
  private readonly histogram = new Float64Array(BINS);
  private fit: { forest: Forest<Example>; grownOn: number; added: number } | undefined;
  private readonly atMidnight: number;

  constructor(window: QueueWindow, known: Known, hasWaited: boolean) {
    this.replay = new Replay(window, hasWaited);
    this.features = usableFeatures(known, hasWaited);
    this.usesRequest = known.user || known.cores || known.walltime;
    this.replay.advanceTo(window.midnightStep);
    this.atMidnight = this.replay.examples.length;
  }

  /** The time that is left to wait from the start of `step`. Null with no example to go by. */
  forecast(waiter: Waiter, step: number): Range | null {
    this.replay.advanceTo(step);
    return this.quantiles(this.replay.featuresOf(waiter, step), step);
  }

  /** The examples that a forecast at `step` can learn from. */
  usable(step: number): Example[] {
    return this.replay.examples.filter((example) => !Number.isNaN(this.outcomeAt(example, step)));
  }

  /** Forecasts the latest examples again, each from the waits that were known when it was queued. */
  trackRecord({ p50 }: Range, step: number): TrackRecord {
    const record = { checked: 0, held: 0 };
    for (const example of this.replay.examples.slice(-CHECKED_EXAMPLES)) {
      if (Number.isNaN(this.outcomeAt(example, step))) continue;
      const range = this.quantiles(example.features, example.step);
      if (!range || range.p50 > LONG_WAIT_SECONDS !== p50 > LONG_WAIT_SECONDS) continue;
      const hasStarted = example.leftStep < step;
      const hasHeld = (hasStarted ? fromLogTime(example.outcome) : (step - example.step) * STEP_SECONDS) <= range.p90;
      if (hasStarted || !hasHeld) record.checked++;
      if (hasStarted && hasHeld) record.held++;
    }
    return record;
  }

  /** What was known of an example's outcome before `step`; NaN if nothing. */
  private outcomeAt(example: Example, step: number): number {
    return example.leftStep < step ? example.outcome : this.openOutcome(example, step);
  }

  private openOutcome({ waiter, step: taken }: Example, step: number): number {
    // Its user and size come from the record of its start, which is yet to be written.
    if (this.usesRequest && !isDescribed(waiter.waitsAs)) return Number.NaN;
    return step - taken < LEAST_OPEN_STEPS ? Number.NaN : logTime(TIMES_ITS_AGE * (step - taken) * STEP_SECONDS);
  }

  /** Grown on the first `count` examples, as they stood at midnight or just after the last of them. */
  private trees(count: number): Trees {
    const { examples, window } = this.replay;
    const kept = count === this.atMidnight ? window.trees : new Map<string, Trees>();
    const key = this.features.join();
    let trees = kept.get(key);
    if (!trees) {
      const step = Math.max(window.midnightStep, (examples[count - 1]?.step ?? 0) + 1);
      const usable = examples.slice(0, count).filter((example) => !Number.isNaN(this.outcomeAt(example, step)));
      trees = growTrees(
        usable,
        new Float64Array(usable.map((example) => this.outcomeAt(example, step))),
        this.features,
      );
      kept.set(key, trees);
    }
    return trees;
  }

  private forest(): Forest<Example> {
    const { examples } = this.replay;
    const grown = (count: number) => Math.ceil(count * REFIT_GROWTH) + 10;
    let grownOn = this.atMidnight;
    while (grown(grownOn) <= examples.length) grownOn = grown(grownOn);
    if (this.fit?.grownOn !== grownOn) this.fit = { forest: new Forest(this.trees(grownOn)), grownOn, added: 0 };
    const { fit } = this;
    for (; fit.added < examples.length; fit.added++) {
      const example = examples[fit.added] as Example;
      // Today's records can still tell more of a job that was waiting at midnight.
      const isSettled = example.leftStep < this.replay.window.midnightStep;
      fit.forest.add(example, isSettled ? fit.added : undefined);
    }
    return fit.forest;
  }

  private quantiles(features: readonly number[], step: number): Range | null {
    const histogram = this.histogram.fill(0);
    let total = 0;
    for (const leaf of this.forest().neighbours(features)) {
      let end = leaf.length;
      while (end > 0 && (leaf[end - 1] as Example).step >= step) end--;
      const count = Math.min(end, NEWEST_IN_LEAF);
      for (let place = end - count; place < end; place++) {
        const example = leaf[place] as Example;
        const outcome = this.outcomeAt(example, step);
        if (Number.isNaN(outcome)) continue;
        const weight = 1 / count / (1 + (step - example.step) / HALF_WEIGHT_STEPS);
        const bin = Math.min(BINS - 1, Math.ceil((outcome - NO_WAIT) * BINS_PER_UNIT));
        histogram[bin] = (histogram[bin] as number) + weight;
        total += weight;
      }
    }
    return total > 0 ? { p50: quantileOf(histogram, 0.5 * total), p90: quantileOf(histogram, 0.9 * total) } : null;
  }
}
