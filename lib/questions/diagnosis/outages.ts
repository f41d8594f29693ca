/**
 * Trouble that comes with the time and not with the place: a bug that creeps in midway, or a server that the jobs need.
 * Without it in the model, a rise of failures everywhere is best explained by a fault at every site or machine.
 */
import type { Fault, Likelihood } from "./likelihood.ts";
import type { Machine } from "./pool.ts";

const KILLS = [0.12, 0.25, 0.4, 0.55, 0.7, 0.85, 0.96, 0.998];
/** The odds of an outage before any run is seen, shared among all its shares, starts and ends. */
const ODDS = 0.1;
/** They overlap to follow a rate that climbs or comes and goes. */
const MAX_OUTAGES = 6;
/** The logarithm of how much likelier an outage must make the runs of its witnesses. */
const LEAST_WITNESSED = 2;
/** Where fewer of the machines than this are above suspicion, all are witnesses. */
const LEAST_WITNESSES = 0.1;

export interface Outage extends Fault {
  /** The logarithm of its odds before any run is seen. */
  prior: number;
}

type Gains = ReturnType<Likelihood["gains"]>;

/** Takes the gain of a stretch as the difference of two that last to the end, which is only roughly so. */
function likeliestEnd(gains: Gains): number | undefined {
  let best: { until?: number; log: number } = { log: 0 };
  let end: Gains[number] | undefined;
  for (const gain of gains) {
    if (end && gain.log - end.log > best.log) best = { until: end.since, log: gain.log - end.log };
    if (!end || gain.log < end.log) end = gain;
  }
  return best.until;
}

/** For each share killed, the likeliest outage that lasts and the likeliest that has ended. The best come first. */
function candidatesIn(likelihood: Likelihood, pool: readonly Machine[]): Outage[] {
  const tried = KILLS.flatMap((kills) => {
    const lasting = likelihood.gains(pool, kills);
    const choice = -Math.log(lasting.length);
    const bestOf = (gains: Gains, prior: number, until?: number) => {
      const { since, log } = gains.reduce((a, b) => (b.log > a.log ? b : a), { since: 0, log: 0 });
      return log + prior > 0 ? [{ outage: { since, until, kills, prior }, odds: log + prior }] : [];
    };
    const [prior, until] = [Math.log(ODDS / KILLS.length) + choice, likeliestEnd(lasting)];
    const ended = until === undefined ? [] : likelihood.gains(pool, kills, until);
    return [...bestOf(lasting, prior), ...bestOf(ended, prior + choice, until)];
  });
  return tried.sort((a, b) => b.odds - a.odds).map(({ outage }) => outage);
}

/** An outage seldom starts on the hour, and the site that took its first few victims must not be blamed for them. */
function addOnset(likelihood: Likelihood, pool: readonly Machine[], { since: until, kills: most }: Outage): Outage[] {
  const earlier = pool.flatMap(({ steps }) => steps.findLast((step) => step.since < until)?.since ?? []);
  const since = earlier.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
  let best: { onsets: Outage[]; odds: number } = { onsets: [], odds: 0 };
  for (const kills of KILLS.filter((share) => share < most)) {
    const onset = { since, until, kills, prior: -Math.log(KILLS.length) };
    const odds = likelihood.add(pool, onset) + onset.prior;
    likelihood.remove(pool, onset);
    if (odds > best.odds) best = { onsets: [onset], odds };
  }
  for (const onset of best.onsets) likelihood.add(pool, onset);
  return best.onsets;
}

/**
 * Puts in force the outages that are likelier than not, given the faults that are in force already. Each must show away
 * from the `suspects` too. Runs count when they end, so in the hour of a submission only the black holes have any.
 */
export function addOutages(likelihood: Likelihood, pool: readonly Machine[], suspects: readonly Machine[]): Outage[] {
  const apart = new Set(pool.length - suspects.length >= LEAST_WITNESSES * pool.length ? suspects : []);
  const witnesses = pool.filter((machine) => !apart.has(machine));
  const addIfWitnessed = (outage: Outage) => {
    likelihood.add([...apart], outage);
    if (likelihood.add(witnesses, outage) >= LEAST_WITNESSED) return true;
    likelihood.remove(pool, outage);
    return false;
  };
  const outages: Outage[] = [];
  for (let found = 0; found < MAX_OUTAGES; found++) {
    const outage = candidatesIn(likelihood, pool).find(addIfWitnessed);
    if (!outage) break;
    outages.push(outage, ...addOnset(likelihood, pool, outage));
  }
  return outages;
}
