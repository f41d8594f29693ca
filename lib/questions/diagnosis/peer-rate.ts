import { sumOf } from "../../core/rows.ts";
import type { PeerGroup } from "./peer-groups.ts";
import { jobsByPeerGroup, jobsIn, type Machine, recordOf, runsIn } from "./pool.ts";

interface Suspect {
  machines: readonly Machine[];
  since: number;
}

/**
 * The totals do not say where a group's surviving runs were, so the suspect's are estimated from its failure rate.
 * One failure is left out of that, to correct for looking only at groups that have one.
 */
function runsByPeerGroup({ machines, since }: Suspect) {
  const { runs, failures } = recordOf(machines, since);
  const survivorsPerFailure = Math.max(0, runs - runsIn(failures)) / jobsIn(failures);
  return [...jobsByPeerGroup(failures)]
    .filter(([, failed]) => failed > 0)
    .map(([peers, failed]) => ({ peers, failed, survived: (failed - 1) * survivorsPerFailure }));
}

/** The failure rate of the suspect's groups on machines that are no black holes, weighted by its failures in each. */
export function peerRateOf(suspect: Suspect, holes: readonly Suspect[]): number {
  const own = runsByPeerGroup(suspect);
  const elsewhere = new Map<PeerGroup, { failed: number; survived: number }>(
    own.map(({ peers }) => [peers, { ...peers }]),
  );
  for (const { peers, failed, survived } of [
    ...own,
    ...holes.filter((hole) => hole !== suspect).flatMap(runsByPeerGroup),
  ]) {
    const left = elsewhere.get(peers);
    if (!left) continue;
    left.failed -= failed;
    left.survived -= survived;
  }
  const weighed = (pick: (runs: { failed: number; survived: number }) => number) =>
    sumOf(own, ({ peers, failed }) => (failed * pick(elsewhere.get(peers) ?? peers)) / (peers.failed + peers.survived));
  const [failed, survived] = [weighed((runs) => runs.failed), weighed((runs) => runs.survived)];
  return failed > 0 ? failed / (failed + Math.max(0, survived)) : 0;
}
