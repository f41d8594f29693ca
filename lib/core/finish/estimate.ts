import { fromLogTime, logTime, type Range } from "./range.ts";
import { RunTimes } from "./run-times.ts";
import { type Stage, WEIGHTS } from "./weights.ts";

/** One job of a batch, as far as it had got. From its first start to its end counts as running, evictions and all. */
export interface Member {
  started: number | null;
  ended: number | null;
}

/** Jobs that are submitted together, as they stood at `at`. */
export interface Batch {
  at: number;
  submitted: number;
  members: readonly Member[];
  /** The longest that a job may run; 0 if it is not known. */
  walltime: number;
}

/** A first estimate, as a `logTime`, and the terms by which it is corrected. */
export interface Terms {
  stage: Stage;
  estimate: number;
  terms: Record<string, number>;
}

/** Times are compared with this one, two and a quarter hours, to tell long batches from short ones. */
const MIDDLING = 9;

const times = (values: readonly (number | null)[]) => values.filter((value) => value !== null).sort((a, b) => a - b);

/** How long `jobs` more events would take at the pace of the latest `recent` of those that have happened. */
function atPace({ at, submitted }: Batch, happened: readonly number[], recent: number, jobs: number): number {
  const counted = Math.max(1, Math.min(happened.length, Math.ceil(recent)));
  return ((at - (happened[happened.length - counted - 1] ?? submitted)) * jobs) / counted;
}

export function termsOf(batch: Batch): Terms {
  const { at, submitted, members, walltime } = batch;
  const [starts, ends] = [times(members.map(({ started }) => started)), times(members.map(({ ended }) => ended))];
  const ran = times(members.map(({ started, ended }) => (started === null || ended === null ? null : ended - started)));
  const ages = times(members.map(({ started, ended }) => (started === null || ended !== null ? null : at - started)));
  const waiting = members.length - ends.length - ages.length;
  const elapsed = logTime(at - submitted);
  if (starts.length === 0) {
    const limit = logTime(walltime || 86_400) - elapsed;
    const terms = { one: 1, length: elapsed - MIDDLING, jobs: Math.log(1 + waiting), limit };
    return { stage: "queued", estimate: elapsed, terms };
  }

  const runTimes = new RunTimes(ran, ages, walltime);
  const meanRunning = [...ran, ...ages].reduce((sum, seconds) => sum + seconds) / Math.max(1, at - (starts[0] ?? at));
  const slots = Math.max(1, (ages.length + meanRunning) / 2);
  // The last jobs to start run side by side, and the batch ends with the slowest of them.
  const lastWave = runTimes.outlastedBy(1 - 0.5 ** (1 / Math.max(1, Math.min(waiting, slots))));
  const seconds = Math.max(runTimes.untilAllEnd(ages, 0.5), waiting && (waiting * runTimes.mean()) / slots + lastWave);
  const estimate = logTime(seconds);
  const versus = (other: number) => logTime(other) - estimate;
  const common = { one: 1, elapsed: elapsed - estimate };
  if (ends.length === 0) {
    const allowed = walltime - (waiting ? 0 : (ages[0] ?? 0));
    const limit = versus(walltime ? Math.min(allowed, 30 * (seconds + at - submitted)) : 3 * seconds + at - submitted);
    return { stage: "started", estimate, terms: { ...common, waiting: waiting / members.length, limit } };
  }
  const quiet = versus(at - (ends.at(-1) ?? at));
  if (waiting > 0) {
    const startPace = versus(atPace(batch, starts, slots, waiting) + lastWave);
    return { stage: "draining", estimate, terms: { ...common, quiet, startPace } };
  }
  const endPace = versus(atPace(batch, ends, ends.length / 2, ages.length));
  const slowest = versus(runTimes.untilAllEnd(ages, 0.9));
  return { stage: "ending", estimate, terms: { one: 1, length: estimate - MIDDLING, quiet, endPace, slowest } };
}

/** The time until the last member has ended. At least one must not have. */
export function timeLeft(batch: Batch): Range {
  const { stage, estimate, terms } = termsOf(batch);
  const corrected = (byTerm: Record<string, number>) =>
    fromLogTime(Object.entries(terms).reduce((sum, [name, term]) => sum + term * (byTerm[name] ?? 0), estimate));
  const p50 = corrected(WEIGHTS[stage].p50);
  // The traces' batches tend to speed up. The bound must also hold for one that only keeps its pace.
  const steady = stage === "draining" ? fromLogTime(estimate + (terms.startPace ?? 0)) : 0;
  return { p50, p90: Math.max(p50, steady, corrected(WEIGHTS[stage].p90)) };
}
