import type { Dataset } from "../../core/dataset.ts";
import { FAST_SECONDS, wasAbortedFast } from "../../core/evidence/aggregates.ts";
import { finding, rounded } from "../../core/finding.ts";
import type { JobType } from "../../core/job-type.ts";
import { type Group, newestOf, newestOfOneHost, sampleIdsOf, sumOf } from "../../core/rows.ts";
import { count, duration, figure, percent, utcTime } from "../../util/wording.ts";
import { peerRateOf } from "./peer-rate.ts";
import { type Failures, type Machine, recordOf, runsIn } from "./pool.ts";
import { type Culprit, findCulprits, membersOf } from "./suspects.ts";

const MACHINES_NAMED = 5;

/** The batch system's own error from the latest of these runs that it aborted, if any. */
async function latestError(dataset: Dataset, type: JobType, failures: readonly Failures[]): Promise<string | null> {
  const aborted = failures.filter(({ sums }) => sums.aborted > 0);
  const [row] = aborted.sort((a, b) => (newestOf([b])[0]?.[0] ?? 0) - (newestOf([a])[0]?.[0] ?? 0));
  if (!row) return null;
  const jobs = await Promise.all(
    sampleIdsOf([row]).map((id) => dataset.items(type, row.host, type.entityIdOf?.(id) ?? id)),
  );
  const runs = jobs.flat().flatMap((job) => job.runs.toReversed());
  return runs.find((run) => wasAbortedFast(run) && run.machine === row.machine && run.reason)?.reason ?? null;
}

async function describe(dataset: Dataset, type: JobType, culprit: Culprit, holes: readonly Culprit[], isSite: boolean) {
  const { system, rules } = type;
  const { machines, since, pValue } = culprit;
  const { site, name } = machines[0];
  const { runs, failures } = recordOf(machines, since);
  const peerRate = peerRateOf(culprit, holes);
  const times = failures.flatMap(({ samples }) => samples.map(([time]) => time)).sort((a, b) => a - b);
  const [firstFailure = since, lastFailure = since] = [times[0], times.at(-1)];
  const failing = machines.map((machine) => ({
    name: machine.name,
    runs: runsIn(recordOf([machine], since).failures),
  }));
  const worst = failing.filter(({ runs }) => runs > 0).sort((a, b) => b.runs - a.runs);
  const error = await latestError(dataset, type, failures);
  const cause =
    error === null
      ? "and read the error output of a sample job. Look for a full disk or a missing mount."
      : "and mend what the error names.";
  return finding({
    kind: isSite ? "black-hole-site" : "black-hole",
    subject: isSite ? site : name,
    system,
    identity: isSite ? [site] : [site, name],
    secondsLost: sumOf(failures, ({ sums }) => sums.lost) * (1 - peerRate),
    coreSecondsLost: sumOf(failures, ({ sums }) => sums.coreLost) * (1 - peerRate),
    summary:
      `${figure(runsIn(failures))} of ${count(runs, "run")} failed within ${duration(FAST_SECONDS)}` +
      `${isSite ? ` on ${count(worst.length, "machine")}` : ""}, the last at ${utcTime(lastFailure)}. ` +
      `Elsewhere about ${percent(peerRate)} of the same work failed.${error === null ? "" : ` The latest error: "${error}"`}`,
    evidence: {
      site,
      ...(isSite ? { machines: worst.slice(0, MACHINES_NAMED).map((machine) => machine.name) } : { machine: name }),
      since,
      runs,
      fastFailures: runsIn(failures),
      peerFailureRate: rounded(peerRate, 3),
      pValue: Number(Math.max(pValue, 1e-99).toPrecision(2)),
      firstFailure,
      lastFailure,
      error,
    },
    ...newestOfOneHost(failures as Group<Failures>),
    advice: isSite
      ? "Keep jobs away from the site, and send its operators the error output of a sample job."
      : `${rules.advice.avoidMachine}, ${cause}`,
  });
}

/** The findings, and the machines that they blame. */
export async function findBlackHoles(dataset: Dataset, type: JobType, pool: readonly Machine[]) {
  const { machines, sites } = findCulprits(pool);
  const blamed = membersOf([...machines, ...sites]);
  return {
    findings: await Promise.all([
      ...machines.map((each) => describe(dataset, type, each, machines, false)),
      ...sites.map((each) => describe(dataset, type, each, machines, true)),
    ]),
    blamed,
  };
}
