import { FAST_FAILURES } from "../../core/evidence/aggregates.ts";
import { type Finding, finding, rounded } from "../../core/finding.ts";
import { endedRuns, type RUNS_BY_MACHINE, RUNS_BY_SITE, type RunMeasures } from "../../core/job-aggregates.ts";
import { type Group, groupBy, newestOfOneHost, sumOf } from "../../core/rows.ts";
import { type SumsOf, totalOf } from "../../core/totals.ts";
import { DAY } from "../../util/time.ts";
import { count, figure, percent, utcTime } from "../../util/wording.ts";
import type { DatedRow } from "./peer-groups.ts";
import type { Machine } from "./pool.ts";

/** Strict, and backed by a least size of jump, because runs fail in bursts and not one by one. */
const SIGNIFICANCE = 0.001;
const LEAST = { runs: 20, lostRuns: 10, rise: 0.15, factor: 2, steadyRuns: 100 };

interface Tally {
  runs: number;
  lost: number;
  seconds: number;
}

type SiteRow = Omit<DatedRow<typeof RUNS_BY_MACHINE>, "machine">;
type FailureSums = SumsOf<typeof FAST_FAILURES>;
type Tallies = ReadonlyMap<number, Tally>;

const MEASURES = [
  {
    kind: "site-failure-jump",
    verb: "failed",
    lost: ({ badRuns }: RunMeasures) => badRuns,
    seconds: ({ badSeconds }: RunMeasures) => badSeconds,
    explained: ({ runs, aborted }: FailureSums) => runs - aborted,
    advice: "Read the error output of a sample job. Unless the jobs changed then, ask the site's operators what did.",
  },
  {
    kind: "site-preemption-jump",
    verb: "were evicted",
    lost: ({ evictedRuns }: RunMeasures) => evictedRuns,
    seconds: ({ evictedSeconds }: RunMeasures) => evictedSeconds,
    explained: ({ aborted }: FailureSums) => aborted,
    advice:
      "Ask the site's operators what changed. Meanwhile send long jobs elsewhere, or have them write checkpoints.",
  },
] as const;
type Measure = (typeof MEASURES)[number];

const rateOf = ({ runs, lost }: Tally) => (runs > 0 ? lost / runs : 0);
const plus = (a: Tally, b: Tally, sign = 1): Tally => ({
  runs: a.runs + sign * b.runs,
  lost: a.lost + sign * b.lost,
  seconds: a.seconds + sign * b.seconds,
});
const NOTHING: Tally = { runs: 0, lost: 0, seconds: 0 };

function logLikelihood({ runs, lost }: Tally): number {
  return sumOf([lost, runs - lost], (part) => (part > 0 ? part * Math.log(part / runs) : 0));
}

/** By the start of each step, leaving out the fast failures that another finding explains. */
function talliesOf(steps: readonly SiteRow[], measure: Measure, explained: readonly Machine[]): Map<number, Tally> {
  const failures = groupBy(
    explained.flatMap(({ failures }) => failures),
    ({ step }) => step,
  );
  const knownAt = new Map(failures.map((rows) => [rows[0].step, totalOf(FAST_FAILURES, rows)]));
  const tallies = new Map<number, Tally>();
  for (const group of groupBy(steps, ({ step }) => step)) {
    const known = knownAt.get(group[0].step) ?? totalOf(FAST_FAILURES);
    tallies.set(group[0].step, {
      runs: sumOf(group, ({ sums }) => endedRuns(sums)) - known.runs,
      lost: sumOf(group, ({ sums }) => measure.lost(sums)) - measure.explained(known),
      seconds: sumOf(group, ({ sums }) => measure.seconds(sums)),
    });
  }
  return tallies;
}

function split(tallies: Tallies, at: number): [before: Tally, after: Tally] {
  const parts: [Tally, Tally] = [NOTHING, NOTHING];
  for (const [from, tally] of tallies) parts[from < at ? 0 : 1] = plus(parts[from < at ? 0 : 1], tally);
  return parts;
}

/** The log likelihood ratio of a tally's own rate against the lower `rate`. */
function gainOver(tally: Tally, rate: number): number {
  if (rateOf(tally) <= rate) return 0;
  return logLikelihood(tally) - tally.lost * Math.log(rate) - (tally.runs - tally.lost) * Math.log1p(-rate);
}

/** The change point from `earliest` on, by a binomial likelihood ratio test with a Bonferroni correction. */
function riseIn(tallies: Tallies, earliest: number, tests: number) {
  const moments = [...tallies.keys()].filter((from) => from >= earliest).sort((a, b) => a - b);
  const candidates = moments.flatMap((since) => {
    const [before, after] = split(tallies, since);
    if (Math.min(before.runs, after.runs) < LEAST.runs || after.lost < LEAST.lostRuns) return [];
    if (rateOf(after) <= rateOf(before)) return [];
    const gain = logLikelihood(before) + logLikelihood(after) - logLikelihood(plus(before, after));
    return [{ since, before, after, gain }];
  });
  const [best] = candidates.sort((a, b) => b.gain - a.gain);
  const leastGain = Math.log((tests * moments.length) / SIGNIFICANCE);
  return best && best.gain >= leastGain ? { ...best, leastGain } : null;
}
type Rise = NonNullable<ReturnType<typeof riseIn>>;

/**
 * The rates of both sides in the steps that they share, with Mantel-Haenszel weights. Plain sums would compare
 * different times wherever the load moves.
 */
function sideBySide(tallies: Tallies, otherAt: (step: number) => Tally | undefined) {
  const pairs = [...tallies].flatMap(([step, own]) => {
    const other = otherAt(step) ?? NOTHING;
    return own.runs > 0 && other.runs > 0 ? { own, other, weight: 1 / (1 / own.runs + 1 / other.runs) } : [];
  });
  const weights = sumOf(pairs, ({ weight }) => weight);
  const mean = (side: "own" | "other") => sumOf(pairs, (pair) => (pair.weight / weights) * rateOf(pair[side]));
  return { own: mean("own"), other: mean("other"), otherRuns: sumOf(pairs, ({ other }) => other.runs) };
}

/** Desktops, say, evict their jobs every morning. So a rise of under a day must also beat those hours a day earlier. */
function usualRate(tallies: Tallies, { since, before }: Rise): number {
  if (Math.max(...tallies.keys()) >= since + DAY) return rateOf(before);
  const dayBefore = sideBySide(tallies, (step) => (step >= since ? tallies.get(step - DAY) : undefined));
  return Math.max(rateOf(before), dayBefore.otherRuns >= LEAST.lostRuns ? dayBefore.other : 0);
}

/** Null unless the rise stands out from what the `others` did at the same time. */
function jumpOf(tallies: Tallies, rise: Rise, others: readonly Tallies[]) {
  const { since, after, leastGain } = rise;
  const othersAt = (step: number) => others.reduce((sum, other) => plus(sum, other.get(step) ?? NOTHING), NOTHING);
  const then = sideBySide(tallies, (step) => (step < since ? othersAt(step) : undefined));
  const now = sideBySide(tallies, (step) => (step >= since ? othersAt(step) : undefined));
  const rate = rateOf(after);
  // Difference in differences: a rise that the other sites share is put down to the jobs.
  const ofJobs = now.otherRuns > 0 ? rate - (now.own - now.other) + (then.own - then.other) : 0;
  const expected = Math.max(usualRate(tallies, rise), ofJobs);
  if (rate < Math.max(expected + LEAST.rise, expected * LEAST.factor)) return null;
  // The others may have been lucky, by two standard errors.
  const luck = 2 * Math.sqrt(Math.max(0, now.other * (1 - now.other)) / Math.max(1, now.otherRuns));
  if (ofJobs + luck > 0 && gainOver(after, ofJobs + luck) < leastGain) return null;
  return { ...rise, expected, otherRuns: now.otherRuns, otherRate: now.otherRuns >= LEAST.runs ? now.other : null };
}

/** The totals do not split core time by outcome, so lost runs are taken to be as wide as the site's others. */
function meanCores(rows: readonly DatedRow<typeof RUNS_BY_SITE>[]): number {
  const sums = totalOf(RUNS_BY_SITE, rows);
  return (
    sums.coreSeconds /
      (sums.goodSeconds + sums.badSeconds + sums.evictedSeconds + sums.heldSeconds + sums.removedSeconds) || 1
  );
}

interface SiteHistory {
  /** They reach back before `from`, the earliest moment at which a jump is looked for. */
  steps: readonly DatedRow<typeof RUNS_BY_SITE>[];
  from: number;
  machines: readonly SiteRow[];
  blamed: readonly Machine[];
}

export function findSiteJumps(system: string, { steps, from, machines, blamed }: SiteHistory): Finding[] {
  const sites = groupBy(steps, ({ site }) => site);
  return MEASURES.flatMap((measure) => {
    const tallied = sites.map((rows) => {
      const { site } = rows[0];
      const explained = blamed.filter((machine) => machine.site === site);
      const tallies = talliesOf(rows, measure, explained);
      return { site, rows, tallies, rise: riseIn(tallies, from, sites.length * MEASURES.length) };
    });
    const steady = tallied.flatMap(({ tallies, rise }) => (rise ? [] : tallies));
    return tallied.flatMap(({ site, rows, tallies, rise }) => {
      if (!rise) return [];
      const others = tallied.flatMap((other) => (other.site === site ? [] : other.tallies));
      // Two sites that jump together must not hide each other, if enough runs elsewhere show no rise.
      const amongSteady = jumpOf(tallies, rise, steady);
      const jump =
        jumpOf(tallies, rise, others) ??
        (amongSteady && amongSteady.otherRuns >= LEAST.steadyRuns ? amongSteady : null);
      if (!jump) return [];
      const { since, before, after, expected, otherRate } = jump;
      const failed = machines.filter((row) => row.site === site);
      const sources: Group<SiteRow> =
        measure.kind === "site-failure-jump" ? [{ ...rows[0], samples: [] }, ...failed] : rows;
      const secondsLost = after.seconds * (1 - expected / rateOf(after));
      return finding({
        kind: measure.kind,
        subject: site,
        system,
        identity: [site],
        secondsLost,
        coreSecondsLost: secondsLost * meanCores(rows.filter(({ step }) => step >= since)),
        summary:
          `Since ${utcTime(since)}, ${figure(after.lost)} of ${count(after.runs, "run")} ${measure.verb} ` +
          `(${percent(rateOf(after))}), against ${percent(rateOf(before))} before` +
          (otherRate === null
            ? ". Too few ran at other sites then to rule out a change in the jobs."
            : ` and ${percent(otherRate)} at other sites.`),
        evidence: {
          site,
          since,
          runs: after.runs,
          lostRuns: after.lost,
          rate: rounded(rateOf(after), 3),
          pastRuns: before.runs,
          pastRate: rounded(rateOf(before), 3),
          otherSitesRate: otherRate === null ? null : rounded(otherRate, 3),
        },
        ...newestOfOneHost(sources),
        advice: measure.advice,
      });
    });
  });
}
