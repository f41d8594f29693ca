import { UNNAMED_SITE } from "../../core/job.ts";
import { type Group, groupBy, sumOf } from "../../core/rows.ts";
import {
  applyFaults,
  DEAD_SITE,
  failedJobsOf,
  type Hypothesis,
  holePrior,
  hypothesesOf,
  type Priors,
} from "./hypotheses.ts";
import { Likelihood } from "./likelihood.ts";
import { addOutages, type Outage } from "./outages.ts";
import { jobsIn, type Machine, recordOf } from "./pool.ts";
import { logSum } from "./rates.ts";

const LEAST_JOBS = 5;
/** To be blamed: the highest posterior probability of being healthy, and the least share of runs that failed fast. */
const THRESHOLDS = {
  machine: { pHealthy: 0.1, failedShare: 1 / 3 },
  site: { pHealthy: 0.01, failedShare: 0.15 },
};
/** Two bad machines say little about their site. */
const ODDS_OF_PAIR = 0.2;
/** The odds at which a site is taken to be at fault. Below even, as the other choice blames its machines. */
const SITE_AT_FAULT = 1 / 3;
/** The second sees each site with the faults of all the others known. */
const PASSES = 2;

/** Machines that, taken as one, have failed too much from the step `since` on. */
export interface Culprit {
  machines: Group<Machine>;
  since: number;
  /** One over the likelihood ratio, which bounds the chance of such evidence where nothing is wrong. */
  pValue: number;
}

interface Culprits {
  machines: Culprit[];
  sites: Culprit[];
}

export const membersOf = (culprits: readonly Culprit[]) => culprits.flatMap(({ machines }) => machines);

const likeliest = (hypotheses: Group<Hypothesis>) => hypotheses.reduce((a, b) => (b.odds > a.odds ? b : a));
const oddsOf = (hypotheses: readonly Hypothesis[]) => logSum(hypotheses.map(({ odds }) => odds));

/** The odds shrink as the pool grows, since among many machines some healthy one is bound to be unlucky. */
function priorsOf(site: Group<Machine>, machines: number, sites: number): Priors {
  const isFewDead = site.length < DEAD_SITE.leastMachines && recordOf(site).share >= 1;
  const canBeTold = site[0].site !== UNNAMED_SITE && sites > 1 && site.length > 1 && !isFewDead;
  return {
    machine: Math.log(2 / (machines + 8)),
    site:
      canBeTold && sumOf(site, failedJobsOf) >= LEAST_JOBS
        ? Math.log((site.length === 2 ? ODDS_OF_PAIR : 1) / (3 * sites))
        : null,
  };
}

function blameIfClear(
  kind: keyof typeof THRESHOLDS,
  machines: Group<Machine>,
  since: number,
  pHealthy: number,
  prior: number,
) {
  const { failures, share } = recordOf(machines, since);
  const isClear =
    pHealthy <= THRESHOLDS[kind].pHealthy && share >= THRESHOLDS[kind].failedShare && jobsIn(failures) >= LEAST_JOBS;
  return isClear ? [{ machines, since, pValue: (pHealthy / (1 - pHealthy)) * Math.exp(prior) }] : [];
}

/** Whether the site is at fault is settled first, or a close call between it and its machines would blame neither. */
function culpritsAt(site: Group<Machine>, hypotheses: Group<Hypothesis>, priors: Priors): Culprits {
  const [sound, firstFaulty, ...faulty] = hypotheses;
  const isAtFault = firstFaulty && oddsOf(hypotheses.slice(1)) > sound.odds + Math.log(SITE_AT_FAULT);
  const held: Group<Hypothesis> = isAtFault ? [firstFaulty, ...faulty] : [sound];
  const [{ suspicions, ofSite }, total] = [likeliest(held), oddsOf(held)];
  const machines = [...suspicions].flatMap(([machine, { fault }]) => {
    const pHealthy = sumOf(held, (each) =>
      Math.exp(each.odds - total - logSum([0, each.suspicions.get(machine)?.odds ?? 0])),
    );
    return blameIfClear("machine", [machine], fault.since, pHealthy, holePrior(priors, ofSite));
  });
  const named = new Set(membersOf(machines));
  const [first, ...rest] = site.filter((machine) => !named.has(machine));
  if (!ofSite || !first) return { machines, sites: [] };
  const ofRest = sumOf(sound.suspicions, ([machine, { odds }]) => (named.has(machine) ? 0 : logSum([0, odds])));
  const pHealthy = Math.exp(sound.odds - ofRest - oddsOf(hypotheses));
  return { machines, sites: blameIfClear("site", [first, ...rest], ofSite.since, pHealthy, priors.site ?? 0) };
}

/**
 * The culprits, and the log odds of that explanation. Given the `suspects` of an explanation without
 * outages, it allows for them, and is null if it finds none.
 */
function explain(pool: readonly Machine[], sites: readonly Group<Machine>[], suspects?: readonly Machine[]) {
  const priors = (site: Group<Machine>) => priorsOf(site, pool.length, sites.length);
  const likelihood = new Likelihood();
  const hypotheses = new Map<Group<Machine>, Group<Hypothesis>>();
  /** Each site's marginal log odds over all its hypotheses, less the gain of the faults that were added. */
  const surplus = new Map<Group<Machine>, number>();
  let outages: Outage[] = [];
  for (let pass = 0; pass < PASSES; pass++) {
    if (suspects) {
      for (const outage of outages) likelihood.remove(pool, outage);
      outages = addOutages(likelihood, pool, suspects);
      if (outages.length === 0) return null;
    }
    for (const site of sites) {
      const known = hypotheses.get(site);
      if (known) applyFaults(likelihood, site, likeliest(known), "remove");
      const latest = hypothesesOf(likelihood, site, priors(site));
      const before = likelihood.total;
      applyFaults(likelihood, site, likeliest(latest), "add");
      hypotheses.set(site, latest);
      surplus.set(site, oddsOf(latest) - (likelihood.total - before));
    }
  }
  const found = [...hypotheses].map(([site, ofSite]) => culpritsAt(site, ofSite, priors(site)));
  return {
    machines: found.flatMap(({ machines }) => machines),
    sites: found.flatMap(({ sites }) => sites),
    odds: likelihood.total + sumOf(surplus.values(), (odds) => odds) + sumOf(outages, ({ prior }) => prior),
  };
}

/** Where a whole site fails its jobs, the site is the culprit: draining machine after machine would mend nothing. */
export function findCulprits(pool: readonly Machine[]): Culprits {
  const sites = groupBy(pool.length > 1 ? pool : [], ({ site }) => site);
  const shares = new Map(sites.map((site) => [site, recordOf(site).share || 0]));
  sites.sort((a, b) => (shares.get(b) ?? 0) - (shares.get(a) ?? 0));
  const plain = explain(pool, sites);
  if (!plain || plain.machines.length + plain.sites.length === 0) return { machines: [], sites: [] };
  // Searched afresh, since faults that already explain an outage leave it nothing to gain.
  const other = explain(pool, sites, membersOf([...plain.machines, ...plain.sites]));
  const { pHealthy } = THRESHOLDS[plain.sites.length > 0 ? "site" : "machine"];
  return other && other.odds > plain.odds + Math.log(pHealthy) ? other : plain;
}
