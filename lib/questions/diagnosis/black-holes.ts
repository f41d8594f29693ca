import { FAST_SECONDS } from "../../core/evidence/aggregates.ts";
import { type Finding, finding, rounded } from "../../core/finding.ts";
import type { JobType } from "../../core/job-type.ts";
import { type Group, newestOfOneHost, sumOf } from "../../core/rows.ts";
import { count, duration, figure, moment, percent } from "../../util/wording.ts";
import { peerRateOf } from "./peer-rate.ts";
import { type Failures, type Machine, recordOf, runsIn } from "./pool.ts";
import { type Culprit, findCulprits, membersOf } from "./suspects.ts";

const MACHINES_NAMED = 5;

function describe({ system, rules }: JobType, culprit: Culprit, holes: readonly Culprit[], isSite: boolean): Finding {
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
  return finding({
    kind: isSite ? "black-hole-site" : "black-hole",
    subject: isSite ? site : name,
    system,
    identity: isSite ? [site] : [site, name],
    secondsLost: sumOf(failures, ({ sums }) => sums.lost) * (1 - peerRate),
    summary:
      `${figure(runsIn(failures))} of ${count(runs, "run")} failed within ${duration(FAST_SECONDS)}` +
      `${isSite ? ` on ${count(worst.length, "machine")}` : ""}, the last at ${moment(lastFailure)}. ` +
      `Elsewhere about ${percent(peerRate)} of the same work failed.`,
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
    },
    ...newestOfOneHost(failures as Group<Failures>),
    advice: isSite
      ? "Keep jobs away from the site, and send its operators the error output of a sample job."
      : `${rules.advice.avoidMachine}, and read the error output of a sample job. Look for a full disk or a missing mount.`,
  });
}

/** The findings, and the machines that they blame. */
export function findBlackHoles(type: JobType, pool: readonly Machine[]): { findings: Finding[]; blamed: Machine[] } {
  const { machines, sites } = findCulprits(pool);
  const blamed = membersOf([...machines, ...sites]);
  return {
    findings: [
      ...machines.map((each) => describe(type, each, machines, false)),
      ...sites.map((each) => describe(type, each, machines, true)),
    ],
    blamed,
  };
}
