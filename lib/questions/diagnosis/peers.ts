import { sumOf } from "../../core/rows.ts";
import type { PeerGroup } from "./peer-groups.ts";
import { jobsByPeerGroup, jobsIn, type Machine, recordOf, runsIn } from "./pool.ts";

interface Suspect {
  machines: readonly Machine[];
  since: number;
}

/**
 * The books do not say where a work's survivors ran, so a suspect's own are estimated from its share of failures.
 * One failure is left out of that, since only works with a failure are looked at.
 */
function runsByUrn({ machines, since }: Suspect) {
  const { runs, failures } = recordOf(machines, since);
  const survivorsPerFailure = Math.max(0, runs - runsIn(failures)) / jobsIn(failures);
  return [...jobsByPeerGroup(failures)]
    .filter(([, failed]) => failed > 0)
    .map(([urn, failed]) => ({ urn, failed, survived: (failed - 1) * survivorsPerFailure }));
}

/** How often the works that a suspect failed fail away from it and from the holes, each weighed by its failures. */
export function peerRateOf(suspect: Suspect, holes: readonly Suspect[]): number {
  const own = runsByUrn(suspect);
  const elsewhere = new Map<PeerGroup, { failed: number; survived: number }>(own.map(({ urn }) => [urn, { ...urn }]));
  for (const { urn, failed, survived } of [...own, ...holes.filter((hole) => hole !== suspect).flatMap(runsByUrn)]) {
    const left = elsewhere.get(urn);
    if (!left) continue;
    left.failed -= failed;
    left.survived -= survived;
  }
  const weighed = (pick: (runs: { failed: number; survived: number }) => number) =>
    sumOf(own, ({ urn, failed }) => (failed * pick(elsewhere.get(urn) ?? urn)) / (urn.failed + urn.survived));
  const [failed, survived] = [weighed((runs) => runs.failed), weighed((runs) => runs.survived)];
  return failed > 0 ? failed / (failed + Math.max(0, survived)) : 0;
}
