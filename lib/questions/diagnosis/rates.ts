/** The posterior of each peer group's own failure rate, on a grid of rates, as log probabilities. */
import { entryOf } from "../../core/rows.ts";
import type { PeerGroup } from "./peer-groups.ts";

/** The grid, and the prior on it. */
const RATES = [0.005, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.92, 0.99];
const RATE_WEIGHTS = [0.37, 0.25, 0.14, 0.03, 0.03, 0.03, 0.03, 0.03, 0.03, 0.06];
/**
 * A hierarchical prior: the groups of one owner may be unrelated, or a share of them (`alike`) may run one program and
 * fail at one rate, `RATES[at]`. Were they always taken as unrelated,
 * a bug spread over many small clusters would be best explained by the sites.
 */
const SHARED_RATES = [
  { alike: 0, weight: 0.6 },
  { alike: 0.8, weight: 0.2 },
  { alike: 0.999, weight: 0.2 },
].flatMap(({ alike, weight }) =>
  alike === 0 ? { alike, at: 0, weight } : RATE_WEIGHTS.map((ofRate, at) => ({ alike, at, weight: weight * ofRate })),
);

export function logSum(logs: readonly number[]): number {
  let [highest, sum] = [Number.NEGATIVE_INFINITY, 0];
  for (const log of logs) if (log > highest) highest = log;
  for (const log of logs) if (log > highest - 30) sum += Math.exp(log - highest);
  return highest + Math.log(sum);
}

function normalize(logs: number[]): number {
  const total = logSum(logs);
  for (let at = 0; at < logs.length; at++) logs[at] = (logs[at] ?? 0) - total;
  return total;
}

/** Adds one group's likelihood to the posterior over `SHARED_RATES`, or with `sign` -1 removes it. */
function updateSharedRates(bySharedRate: number[], byRate: readonly number[], sign: 1 | -1): void {
  SHARED_RATES.forEach(({ alike, at }, place) => {
    const fit = Math.exp(byRate[at] ?? 0) / (RATE_WEIGHTS[at] ?? 1);
    bySharedRate[place] = (bySharedRate[place] ?? 0) + sign * Math.log(1 - alike + alike * fit);
  });
}

/** Moves the nearest grid point to the observed rate. With thousands of runs, a fault would else be fitted to the gap. */
function ratesNear({ seenRate }: PeerGroup): number[] {
  const nearest = RATES.reduce((a, b) => (Math.abs(b - seenRate) < Math.abs(a - seenRate) ? b : a));
  return RATES.map((rate) => (rate === nearest ? Math.min(0.99, Math.max(0.005, seenRate)) : rate));
}

function posteriorAlone(peers: PeerGroup): number[] {
  const { failed, survived } = peers;
  const byRate = ratesNear(peers).map(
    (rate, at) => Math.log(RATE_WEIGHTS[at] ?? 0) + failed * Math.log(rate) + survived * Math.log1p(-rate),
  );
  normalize(byRate);
  return byRate;
}

function sharedRatesOf(siblings: readonly PeerGroup[]): number[] {
  const bySharedRate = SHARED_RATES.map(({ weight }) => Math.log(weight));
  for (const peers of siblings) updateSharedRates(bySharedRate, posteriorAlone(peers), 1);
  normalize(bySharedRate);
  return bySharedRate;
}

export class FailureRates {
  private readonly byGroup = new Map<PeerGroup, number[]>();
  private readonly bySiblings = new Map<readonly PeerGroup[], number[]>();
  private readonly base: FailureRates | undefined;

  /** With a `base`, this is a copy of it that is made as it is changed. */
  constructor(base?: FailureRates) {
    this.base = base;
  }

  /**
   * Updates the posterior for failed jobs at a place where faults now spare the share `after` of the runs and not
   * `before`. Returns the change in log likelihood.
   */
  update(peers: PeerGroup, jobs: number, before: number, after: number): number {
    const byRate = this.ofGroup(peers);
    const bySharedRate = peers.siblings.length > 1 ? this.ofSiblings(peers.siblings) : null;
    if (bySharedRate) updateSharedRates(bySharedRate, byRate, -1);
    ratesNear(peers).forEach((rate, at) => {
      byRate[at] = (byRate[at] ?? 0) + jobs * Math.log((1 - after * (1 - rate)) / (1 - before * (1 - rate)));
    });
    const gain = normalize(byRate);
    if (!bySharedRate) return gain;
    updateSharedRates(bySharedRate, byRate, 1);
    return gain + normalize(bySharedRate);
  }

  private ofGroup(peers: PeerGroup): number[] {
    return entryOf(this.byGroup, peers, () => (this.base ? [...this.base.ofGroup(peers)] : posteriorAlone(peers)));
  }

  private ofSiblings(siblings: readonly PeerGroup[]): number[] {
    return entryOf(this.bySiblings, siblings, () =>
      this.base ? [...this.base.ofSiblings(siblings)] : sharedRatesOf(siblings),
    );
  }
}
