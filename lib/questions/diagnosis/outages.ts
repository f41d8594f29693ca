/**
 * Trouble that comes with the time and not with the place: a bug that creeps in midway, or a server that the jobs need.
 * Without it in the model, a rise of failures everywhere is best explained by a fault at every site or machine.
 */
import type { Fault, Likelihood } from "./likelihood.ts";
import type { Machine } from "./pool.ts";

const FAIL_SHARES = [0.12, 0.25, 0.4, 0.55, 0.7, 0.85, 0.96, 0.998];
/** The prior odds of an outage, divided among all its shares, starts and ends. */
const ODDS = 0.1;
/** They overlap to follow a rate that climbs or comes and goes. */
const MAX_OUTAGES = 6;
/** The log likelihood ratio that an outage must reach on the machines that are not suspected. */
const LEAST_LOG_RATIO = 2;
/** If a smaller share of the machines is not suspected, it is tested on all of them. */
const LEAST_UNSUSPECTED = 0.1;

export interface Outage extends Fault {
  /** Its prior log odds. */
  prior: number;
}

type Gains = ReturnType<Likelihood["gains"]>;

/** Approximates a period's log likelihood ratio by the difference of those of two periods that last to the end. */
function likeliestEnd(gains: Gains): number | undefined {
  let best: { until?: number; log: number } = { log: 0 };
  let end: Gains[number] | undefined;
  for (const gain of gains) {
    if (end && gain.log - end.log > best.log) best = { until: end.since, log: gain.log - end.log };
    if (!end || gain.log < end.log) end = gain;
  }
  return best.until;
}

/** For each share of runs failed, the likeliest outage that lasts and the likeliest that has ended. The best come first. */
function candidatesIn(likelihood: Likelihood, pool: readonly Machine[]): Outage[] {
  const tried = FAIL_SHARES.flatMap((failShare) => {
    const lasting = likelihood.gains(pool, failShare);
    const choice = -Math.log(lasting.length);
    const bestOf = (gains: Gains, prior: number, until?: number) => {
      const { since, log } = gains.reduce((a, b) => (b.log > a.log ? b : a), { since: 0, log: 0 });
      return log + prior > 0 ? [{ outage: { since, until, failShare, prior }, odds: log + prior }] : [];
    };
    const [prior, until] = [Math.log(ODDS / FAIL_SHARES.length) + choice, likeliestEnd(lasting)];
    const ended = until === undefined ? [] : likelihood.gains(pool, failShare, until);
    return [...bestOf(lasting, prior), ...bestOf(ended, prior + choice, until)];
  });
  return tried.sort((a, b) => b.odds - a.odds).map(({ outage }) => outage);
}

/** An outage seldom starts on the hour, and the site that took its first few victims must not be blamed for them. */
function addOnset(
  likelihood: Likelihood,
  pool: readonly Machine[],
  { since: until, failShare: most }: Outage,
): Outage[] {
  const earlier = pool.flatMap(({ steps }) => steps.findLast((step) => step.since < until)?.since ?? []);
  const since = earlier.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
  let best: { onsets: Outage[]; odds: number } = { onsets: [], odds: 0 };
  for (const failShare of FAIL_SHARES.filter((share) => share < most)) {
    const onset = { since, until, failShare, prior: -Math.log(FAIL_SHARES.length) };
    const odds = likelihood.add(pool, onset) + onset.prior;
    likelihood.remove(pool, onset);
    if (odds > best.odds) best = { onsets: [onset], odds };
  }
  for (const onset of best.onsets) likelihood.add(pool, onset);
  return best.onsets;
}

/**
 * Adds the outages that are likelier than not, given the present faults. Each must show away
 * from the `suspects` too. Runs count when they end, so in the hour of a submission only the black holes have any.
 */
export function addOutages(likelihood: Likelihood, pool: readonly Machine[], suspects: readonly Machine[]): Outage[] {
  const apart = new Set(pool.length - suspects.length >= LEAST_UNSUSPECTED * pool.length ? suspects : []);
  const unsuspected = pool.filter((machine) => !apart.has(machine));
  const addIfConfirmed = (outage: Outage) => {
    likelihood.add([...apart], outage);
    if (likelihood.add(unsuspected, outage) >= LEAST_LOG_RATIO) return true;
    likelihood.remove(pool, outage);
    return false;
  };
  const outages: Outage[] = [];
  for (let found = 0; found < MAX_OUTAGES; found++) {
    const outage = candidatesIn(likelihood, pool).find(addIfConfirmed);
    if (!outage) break;
    outages.push(outage, ...addOnset(likelihood, pool, outage));
  }
  return outages;
}
