/** What is believed of the rates at which works fail by themselves. Beliefs are logarithms of chances that add to 1. */
import { entryOf } from "../../core/rows.ts";
import type { PeerGroup } from "./peer-groups.ts";

/** The rates at which a work may fail, and how common each is taken to be. */
const RATES = [0.005, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.92, 0.99];
const RATE_WEIGHTS = [0.37, 0.25, 0.14, 0.03, 0.03, 0.03, 0.03, 0.03, 0.03, 0.06];
/**
 * The works of one owner may be unrelated, or most or all of them may run one program and fail at one rate.
 * Were they always taken as unrelated, a bug spread over many small clusters would be best explained by the sites.
 */
const KINSHIPS = [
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

/** Multiplies in, or with `sign` -1 takes out, how well a work's runs fit each kinship. */
function weighKin(byKinship: number[], byRate: readonly number[], sign: 1 | -1): void {
  KINSHIPS.forEach(({ alike, at }, kinship) => {
    const fit = Math.exp(byRate[at] ?? 0) / (RATE_WEIGHTS[at] ?? 1);
    byKinship[kinship] = (byKinship[kinship] ?? 0) + sign * Math.log(1 - alike + alike * fit);
  });
}

/** Thousands of runs can tell a rate from its neighbours in `RATES`, and faults would be found to fill the gap. */
function ratesNear({ seenRate }: PeerGroup): number[] {
  const nearest = RATES.reduce((a, b) => (Math.abs(b - seenRate) < Math.abs(a - seenRate) ? b : a));
  return RATES.map((rate) => (rate === nearest ? Math.min(0.99, Math.max(0.005, seenRate)) : rate));
}

function ratesAlone(urn: PeerGroup): number[] {
  const { failed, survived } = urn;
  const byRate = ratesNear(urn).map(
    (rate, at) => Math.log(RATE_WEIGHTS[at] ?? 0) + failed * Math.log(rate) + survived * Math.log1p(-rate),
  );
  normalize(byRate);
  return byRate;
}

function kinshipsOf(kin: readonly PeerGroup[]): number[] {
  const byKinship = KINSHIPS.map(({ weight }) => Math.log(weight));
  for (const urn of kin) weighKin(byKinship, ratesAlone(urn), 1);
  normalize(byKinship);
  return byKinship;
}

export class Rates {
  private readonly byUrn = new Map<PeerGroup, number[]>();
  private readonly byKin = new Map<readonly PeerGroup[], number[]>();
  private readonly base: Rates | undefined;

  /** With a `base`, a draft that starts from its beliefs and leaves them as they are. */
  constructor(base?: Rates) {
    this.base = base;
  }

  /**
   * Updates the beliefs for failures where faults spare the share `after` of the runs and not `before`. Gives the
   * logarithm of how much likelier that makes them.
   */
  reweigh(urn: PeerGroup, jobs: number, before: number, after: number): number {
    const byRate = this.ofUrn(urn);
    const byKinship = urn.kin.length > 1 ? this.ofKin(urn.kin) : null;
    if (byKinship) weighKin(byKinship, byRate, -1);
    ratesNear(urn).forEach((rate, at) => {
      byRate[at] = (byRate[at] ?? 0) + jobs * Math.log((1 - after * (1 - rate)) / (1 - before * (1 - rate)));
    });
    const gain = normalize(byRate);
    if (!byKinship) return gain;
    weighKin(byKinship, byRate, 1);
    return gain + normalize(byKinship);
  }

  private ofUrn(urn: PeerGroup): number[] {
    return entryOf(this.byUrn, urn, () => (this.base ? [...this.base.ofUrn(urn)] : ratesAlone(urn)));
  }

  private ofKin(kin: readonly PeerGroup[]): number[] {
    return entryOf(this.byKin, kin, () => (this.base ? [...this.base.ofKin(kin)] : kinshipsOf(kin)));
  }
}
