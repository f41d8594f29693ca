import { compareText } from "../../../core/entity.ts";
import { groupBy, sumOf } from "../../../core/rows.ts";
import type { SiteCounts } from "../model/job-failures.ts";
import { aboutCode, type CodeCause } from "./exit-codes.ts";

/** Of a task's jobs that ended at a site, how many failed for one cause. */
export interface SiteRate {
  site: string;
  failed: number;
  ended: number;
}

/** A site whose jobs fail far more often than the same tasks' jobs do elsewhere. */
export interface BadSite extends SiteRate {
  failedElsewhere: number;
  endedElsewhere: number;
  /** How many tasks had failures there. */
  tasks: number;
}

/**
 * The chance that is accepted of blaming some healthy site of a task. It takes stronger evidence where the exit code
 * points elsewhere. A limit that was too low, or a full destination, is never a site's fault.
 */
const SIGNIFICANCE: Partial<Record<CodeCause, number>> = { site: 1e-4, transient: 1e-5, crash: 1e-5, code: 1e-6 };
const SIGNIFICANCE_ACROSS_TASKS = 1e-6;
/** With many jobs even a small difference is significant, and is no reason to give up a site. */
const LEAST = { share: 0.1, timesUsual: 4, timesExpected: 1.5 };
/** The client refuses any other name. */
const SITE_NAME = /^T[0-3]_[A-Z]{2}(_[A-Za-z0-9]+)+$/;

export function siteRates(sites: readonly SiteCounts[], cause: CodeCause): SiteRate[] {
  return sites.map(({ site, finished, errorCounts }) => {
    const counts = Object.entries(errorCounts);
    const failed = sumOf(counts, ([code, jobs]) => (aboutCode(code).cause === cause ? jobs : 0));
    return { site, failed, ended: finished + sumOf(counts, ([, jobs]) => jobs) };
  });
}

function againstOthers(rate: SiteRate, all: readonly SiteRate[]): BadSite {
  const failedElsewhere = sumOf(all, ({ failed }) => failed) - rate.failed;
  return { ...rate, failedElsewhere, endedElsewhere: sumOf(all, ({ ended }) => ended) - rate.ended, tasks: 1 };
}

function logChoose(n: number, k: number): number {
  let sum = 0;
  for (let i = 1; i <= Math.min(k, n - k); i++) sum += Math.log((n + 1 - i) / i);
  return sum;
}

/** Fisher's exact test, one-sided: the chance of this many of the failures at one site, if sites made no difference. */
function fisherP({ failed, ended, failedElsewhere: others, endedElsewhere: rest }: BadSite): number {
  let term = Math.exp(logChoose(ended, failed) + logChoose(rest, others) - logChoose(ended + rest, failed + others));
  let sum = 0;
  for (let more = 0; term > 0; more++) {
    sum += term;
    term *= ((ended - failed - more) * (others - more)) / ((failed + more + 1) * (rest - others + more + 1));
  }
  return sum;
}

/** The sites that stand out in one task's failures of one cause. */
export function badSitesInTask(sites: readonly SiteCounts[], cause: CodeCause): BadSite[] {
  const rates = siteRates(sites, cause);
  const shareOf = ({ failed, ended }: SiteRate) => failed / ended;
  return rates.flatMap((rate) => {
    // The median, so that one bad site does not hide another.
    const others = rates.filter((other) => other !== rate).map(shareOf);
    const usual = others.sort((a, b) => a - b)[Math.floor((others.length - 1) / 2)] ?? 1;
    if (shareOf(rate) < Math.max(LEAST.share, LEAST.timesUsual * usual) || !SITE_NAME.test(rate.site)) return [];
    const site = againstOthers(rate, rates);
    const isWorse = site.failed * site.endedElsewhere > site.failedElsewhere * site.ended;
    return isWorse && fisherP(site) * rates.length < (SIGNIFICANCE[cause] ?? 0) ? site : [];
  });
}

/**
 * The sites that stand out over many tasks, where each task alone has too few failures to tell. A site is compared
 * only with the same task's other sites, so a broken task does not count against the sites that hold its data.
 */
export function badSitesAcrossTasks(tasks: readonly (readonly SiteRate[])[]): BadSite[] {
  const compared = tasks.flatMap((rates) => (rates.length > 1 ? rates.map((rate) => againstOthers(rate, rates)) : []));
  const bySite = groupBy(compared, ({ site }) => site);
  const bad = bySite.flatMap((group) => {
    const total = (field: Exclude<keyof BadSite, "site">) => sumOf(group, (entry) => entry[field]);
    const [{ site }, failed, ended] = [group[0], total("failed"), total("ended")];
    const expected = sumOf(group, (s) => ((s.failed + s.failedElsewhere) * s.ended) / (s.ended + s.endedElsewhere));
    const tasks = group.filter((entry) => entry.failed > 0).length;
    if (tasks < 2 || failed < Math.max(LEAST.share * ended, LEAST.timesExpected * expected)) return [];
    // The Chernoff bound on the chance of this many failures.
    const chance = Math.exp(failed - expected - failed * Math.log(failed / expected));
    if (chance * bySite.length >= SIGNIFICANCE_ACROSS_TASKS || !SITE_NAME.test(site)) return [];
    const elsewhere = { failedElsewhere: total("failedElsewhere"), endedElsewhere: total("endedElsewhere") };
    return { site, failed, ended, ...elsewhere, tasks };
  });
  return bad.sort((a, b) => b.failed - a.failed || compareText(a.site, b.site));
}

export function siteEvidence({ site, failed, ended, failedElsewhere, endedElsewhere, tasks }: BadSite): string {
  const where = tasks > 1 ? `${site}, over ${tasks} tasks,` : site;
  return `At ${where} ${failed} of ${ended} jobs failed, against ${failedElsewhere} of ${endedElsewhere} elsewhere.`;
}
