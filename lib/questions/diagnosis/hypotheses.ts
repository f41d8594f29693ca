import { type Group, sumOf } from "../../core/rows.ts";
import type { Fault, Likelihood } from "./likelihood.ts";
import type { Machine } from "./pool.ts";
import { logSum } from "./rates.ts";

/** The shares of its runs that a black hole may fail, each with its prior. A machine that is only a little worse is none. */
const MACHINE_FAIL_SHARES = new Map([
  [0.45, 0.05],
  [0.65, 0.15],
  [0.8, 0.15],
  [0.94, 0.25],
  [0.998, 0.4],
]);
const SITE_FAIL_SHARES = [0.2, 0.3, 0.42, 0.55, 0.67, 0.78, 0.87];
/** Tried only at larger sites: up to three machines that fail everything are better named one by one. */
export const DEAD_SITE = { failShare: [0.96, 0.998], leastMachines: 4 };
/** The priors of a site's fault that was there from the start, and of one that began at the likeliest later step. */
const SITE_START = { first: 0.5, later: 0.05 };
/** How much likelier a broken machine is taken to be at a site that is in trouble itself. */
const ODDS_AT_BAD_SITE = 6;
/** A machine with fewer failures changes the result too little to be worth testing. */
const LEAST_JOBS_TESTED = 3;
const MAX_ROUNDS = 4;

/** The likeliest fault, and the posterior log odds that there is any. */
interface Suspicion {
  fault: Fault;
  odds: number;
}

/** One way to explain the runs of a site. */
export interface Hypothesis {
  ofSite: Fault | null;
  /** Each given the site's fault and the other machines' holes. */
  suspicions: Map<Machine, Suspicion>;
  /** The faults that are likelier than not. */
  holes: Map<Machine, Fault>;
  /** Its log odds against a site where nothing is wrong. */
  odds: number;
}

/** The prior log odds of a fault. */
export interface Priors {
  machine: number;
  /** Null where the site cannot be told from the pool or from its one machine. */
  site: number | null;
}

export const holePrior = ({ machine }: Priors, ofSite: Fault | null) =>
  machine + Math.log(ofSite ? ODDS_AT_BAD_SITE : 1);

/** Half of the prior is on a fault that was there from the start, and all the steps share the other half. */
function suspicionOf(likelihood: Likelihood, machines: readonly Machine[], weights: Map<number, number>): Suspicion {
  const tried = [...weights].flatMap(([failShare, weight]) =>
    likelihood.gains(machines, failShare).map(({ since, log }, at, { length }) => ({
      fault: { since, failShare },
      odds: log + Math.log(weight * ((at === length - 1 ? 0.5 : 0) + 0.5 / length)),
    })),
  );
  const { fault } = tried.reduce((a, b) => (b.odds > a.odds ? b : a));
  return { fault, odds: logSum(tried.map(({ odds }) => odds)) };
}

export function applyFaults(
  likelihood: Likelihood,
  site: readonly Machine[],
  hypothesis: Hypothesis,
  how: "add" | "remove",
) {
  if (hypothesis.ofSite) likelihood[how](site, hypothesis.ofSite);
  for (const [machine, fault] of hypothesis.holes) likelihood[how]([machine], fault);
}

export const failedJobsOf = ({ steps }: Machine) =>
  sumOf(steps, ({ failures }) => sumOf(failures.values(), (jobs) => jobs));

/** Iterated conditional modes: tests each machine given the holes found so far, so that one cannot hide another. */
function hypothesisOf(
  likelihood: Likelihood,
  site: readonly Machine[],
  ofSite: Fault | null,
  priors: Priors,
): Hypothesis {
  const suspects = site.filter((machine) => failedJobsOf(machine) >= LEAST_JOBS_TESTED);
  suspects.sort((a, b) => failedJobsOf(b) - failedJobsOf(a));
  const hypothesis: Hypothesis = { ofSite, suspicions: new Map(), holes: new Map(), odds: 0 };
  const { suspicions, holes } = hypothesis;
  if (ofSite) hypothesis.odds += likelihood.add(site, ofSite);
  /** Each machine's marginal log likelihood over all its possible faults, less that of the one that was added. */
  const surplus = new Map<Machine, number>();
  for (let round = 0, hasChanged = true; hasChanged && round < MAX_ROUNDS; round++) {
    hasChanged = false;
    for (const machine of suspects) {
      const known = holes.get(machine);
      if (known) hypothesis.odds += likelihood.remove([machine], known);
      const suspicion = suspicionOf(likelihood, [machine], MACHINE_FAIL_SHARES);
      suspicion.odds += holePrior(priors, ofSite);
      suspicions.set(machine, suspicion);
      const isHole = suspicion.odds > 0;
      if (isHole) holes.set(machine, suspicion.fault);
      else holes.delete(machine);
      const gain = isHole ? likelihood.add([machine], suspicion.fault) : 0;
      hypothesis.odds += gain;
      surplus.set(machine, logSum([0, suspicion.odds]) - gain);
      hasChanged ||= isHole !== (known !== undefined);
    }
  }
  hypothesis.odds += sumOf(surplus.values(), (odds) => odds);
  applyFaults(likelihood, site, hypothesis, "remove");
  return hypothesis;
}

/** The hypothesis with no fault of the site, then those with one, given the present faults of the other sites. */
export function hypothesesOf(likelihood: Likelihood, site: readonly Machine[], priors: Priors): Group<Hypothesis> {
  const hypotheses: Group<Hypothesis> = [hypothesisOf(likelihood, site, null, priors)];
  if (priors.site === null) return hypotheses;
  const first = site.reduce((first, { steps }) => Math.min(first, steps[0]?.since ?? first), Number.POSITIVE_INFINITY);
  const shares = [...SITE_FAIL_SHARES, ...DEAD_SITE.failShare];
  for (const failShare of site.length >= DEAD_SITE.leastMachines ? shares : SITE_FAIL_SHARES) {
    const { fault, odds } = suspicionOf(likelihood, site, new Map([[failShare, 1]]));
    if (odds < 0) continue;
    for (const since of new Set([first, fault.since])) {
      const hypothesis = hypothesisOf(likelihood, site, { failShare, since }, priors);
      hypothesis.odds += priors.site + Math.log(SITE_START[since === first ? "first" : "later"] / shares.length);
      hypotheses.push(hypothesis);
    }
  }
  return hypotheses;
}
