/** Nothing has started; nothing has ended; some have ended and some wait; none waits. */
export type Stage = "queued" | "started" | "draining" | "ending";

type Weights = Record<Stage, Record<"p50" | "p90", Record<string, number>>>;

/** Quantile regression on the batches of real traces. scripts/forecast/fit-finish.ts prints these. */
export const WEIGHTS: Weights = {
  queued: {
    p50: { one: 3.22, length: -0.32, jobs: -0.14, limit: 0.23 },
    p90: { one: 6.24, length: -0.42, jobs: -0.51, limit: 0.27 },
  },
  started: {
    p50: { one: 0.01, elapsed: 0.29, waiting: 0.6, limit: 0.03 },
    p90: { one: 0.7, elapsed: -0.04, waiting: 0.46, limit: 0.36 },
  },
  draining: {
    p50: { one: 0.01, elapsed: 0.08, quiet: 0.02, startPace: 0.39 },
    p90: { one: 1.71, elapsed: 0.3, quiet: 0.13, startPace: 0.24 },
  },
  ending: {
    p50: { one: 0.13, length: 0.02, quiet: 0.13, endPace: 0.28, slowest: -0.05 },
    p90: { one: 1.33, length: 0.24, quiet: 0.21, endPace: 0.1, slowest: 0.36 },
  },
};
