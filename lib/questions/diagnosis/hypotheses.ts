import { type Group, sumOf } from "../../core/rows.ts";
import type { Fault, Likelihood } from "./likelihood.ts";
import type { Machine } from "./pool.ts";
import { logSum } from "./rates.ts";

/** Shares of its runs that a black hole may kill, by weight. A machine that is only a little worse is none. */
const MACHINE_KILLS = new Map([
  [0.45, 0.05],
  [0.65, 0.15],
  [0.8, 0.15],
  [0.94, 0.25],
  [0.998, 0.4],
]);
const SITE_KILLS = [0.2, 0.3, 0.42, 0.55, 0.67, 0.78, 0.87];
/** Tried only at larger sites: up to three machines that fail everything are better named one by one. */
export const DEAD_SITE = { kills: [0.96, 0.998], leastMachines: 4 };
/** The weights of a site's fault that was there from the start, and of one that began at the likeliest later step. */
const SITE_START = { first: 0.5, later: 0.05 };
/** How much likelier a broken machine is taken to be at a site that is in trouble itself. */
const ODDS_AT_BAD_SITE = 6;
/** Fewer failures move the others' evidence too little to be worth weighing. */
const LEAST_JOBS_WEIGHED = 3;
const MAX_ROUNDS = 4;

/** The likeliest fault, and the logarithm of the odds that there is any. */
export interface Suspicion {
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
  /** The logarithm of its odds against a site where nothing is wrong. */
  odds: number;
}

/** The logarithms of the odds of a fault before any run is seen. */
export interface Priors {
  machine: number;
  /** Null where the site cannot be told from the pool or from its one machine. */
  site: number | null;
}

export const holePrior = ({ machine }: Priors, ofSite: Fault | null) =>
  machine + Math.log(ofSite ? ODDS_AT_BAD_SITE : 1);

/** Half of the weight is on a fault that was there from the start, and all the steps share the other half. */
function suspicionOf(likelihood: Likelihood, machines: readonly Machine[], weights: Map<number, number>): Suspicion {
  const tried = [...weights].flatMap(([kills, weight]) =>
    likelihood.gains(machines, kills).map(({ since, log }, at, { length }) => ({
      fault: { since, kills },
      odds: log + Math.log(weight * ((at === length - 1 ? 0.5 : 0) + 0.5 / length)),
    })),
  );
  const { fault } = tried.reduce((a, b) => (b.odds > a.odds ? b : a));
  return { fault, odds: logSum(tried.map(({ odds }) => odds)) };
}

export function enforce(likelihood: Likelihood, site: readonly Machine[], account: Hypothesis, how: "add" | "remove") {
  if (account.ofSite) likelihood[how](site, account.ofSite);
  for (const [machine, fault] of account.holes) likelihood[how]([machine], fault);
}

export const weighedJobsOf = ({ steps }: Machine) =>
  sumOf(steps, ({ failures }) => sumOf(failures.values(), (jobs) => jobs));

/** Tries each machine given the holes found so far, until nothing changes, so that one hole cannot hide another. */
function accountOf(likelihood: Likelihood, site: readonly Machine[], ofSite: Fault | null, priors: Priors): Hypothesis {
  const suspects = site.filter((machine) => weighedJobsOf(machine) >= LEAST_JOBS_WEIGHED);
  suspects.sort((a, b) => weighedJobsOf(b) - weighedJobsOf(a));
  const account: Hypothesis = { ofSite, suspicions: new Map(), holes: new Map(), odds: 0 };
  const { suspicions, holes } = account;
  if (ofSite) account.odds += likelihood.add(site, ofSite);
  /** What each machine gains from all of the faults that it may have, beyond the one that is in force. */
  const surplus = new Map<Machine, number>();
  for (let round = 0, hasChanged = true; hasChanged && round < MAX_ROUNDS; round++) {
    hasChanged = false;
    for (const machine of suspects) {
      const known = holes.get(machine);
      if (known) account.odds += likelihood.remove([machine], known);
      const suspicion = suspicionOf(likelihood, [machine], MACHINE_KILLS);
      suspicion.odds += holePrior(priors, ofSite);
      suspicions.set(machine, suspicion);
      const isHole = suspicion.odds > 0;
      if (isHole) holes.set(machine, suspicion.fault);
      else holes.delete(machine);
      const gain = isHole ? likelihood.add([machine], suspicion.fault) : 0;
      account.odds += gain;
      surplus.set(machine, logSum([0, suspicion.odds]) - gain);
      hasChanged ||= isHole !== (known !== undefined);
    }
  }
  account.odds += sumOf(surplus.values(), (odds) => odds);
  enforce(likelihood, site, account, "remove");
  return account;
}

/** The account without a fault of the site, then those with one, given what is in force at the other sites. */
export function hypothesesOf(likelihood: Likelihood, site: readonly Machine[], priors: Priors): Group<Hypothesis> {
  const accounts: Group<Hypothesis> = [accountOf(likelihood, site, null, priors)];
  if (priors.site === null) return accounts;
  const first = site.reduce((first, { steps }) => Math.min(first, steps[0]?.since ?? first), Number.POSITIVE_INFINITY);
  const shares = [...SITE_KILLS, ...DEAD_SITE.kills];
  for (const kills of site.length >= DEAD_SITE.leastMachines ? shares : SITE_KILLS) {
    const { fault, odds } = suspicionOf(likelihood, site, new Map([[kills, 1]]));
    if (odds < 0) continue;
    for (const since of new Set([first, fault.since])) {
      const account = accountOf(likelihood, site, { kills, since }, priors);
      account.odds += priors.site + Math.log(SITE_START[since === first ? "first" : "later"] / shares.length);
      accounts.push(account);
    }
  }
  return accounts;
}
