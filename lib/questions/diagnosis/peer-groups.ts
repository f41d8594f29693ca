import type { WORKLOADS } from "../../core/evidence/aggregates.ts";
import type { Workload } from "../../core/evidence/workload.ts";
import { groupBy, sumOf } from "../../core/rows.ts";
import type { Aggregate, TotalsRow } from "../../core/totals.ts";

/** A work with fewer runs has next to no peers, so it is judged together with others like it. */
const LEAST_RUNS = 4;
/** A work with this many runs shows its own rate of failure well. */
const LARGE_RUNS = 200;
/** By the time that this share of a work's survivors has ended, the other machines are done with it. */
const DONE_SHARE = 0.9;

/** A row of the hour or day that starts at `step`. */
export type DatedRow<A extends Aggregate> = TotalsRow<A> & { step: number };
export type WorkloadRow = DatedRow<typeof WORKLOADS>;

/** The runs of one work on all machines. */
export interface PeerGroup {
  failed: number;
  survived: number;
  /** Host, user, name and origin. */
  owner: string;
  /** The urns of that owner, this one among them. Empty for one that stands alone. */
  kin: readonly PeerGroup[];
  /** The share of its runs that failed or, for a small urn, of its kin's. */
  seenRate: number;
  /** False for one cluster, whose jobs all have the same program and requirements. */
  isMixed: boolean;
  /** The step in which nearly all of its survivors had ended. */
  doneAt: number;
}

type HostWorkload = Workload & { host: string };

export const ownerKey = ({ host, user, name, origin }: HostWorkload) => JSON.stringify([host, user, name, origin]);
export const workloadKey = (row: HostWorkload) => JSON.stringify([ownerKey(row), row.submitWindow, row.cluster]);

export function peerGroupOf(rows: readonly WorkloadRow[], owner: string, isMixed: boolean): PeerGroup {
  const survived = sumOf(rows, ({ sums }) => sums.survived);
  let [doneAt, ended] = [Number.NEGATIVE_INFINITY, 0];
  for (const { step, sums } of rows.toSorted((a, b) => a.step - b.step)) {
    if (ended < DONE_SHARE * survived) doneAt = step;
    ended += sums.survived;
  }
  const failed = sumOf(rows, ({ sums }) => sums.failed);
  return { failed, survived, owner, kin: [], seenRate: failed / Math.max(1, failed + survived), isMixed, doneAt };
}

const runsOf = ({ failed, survived }: PeerGroup) => failed + survived;

function relate(kin: readonly PeerGroup[]): void {
  const rate = sumOf(kin, ({ failed }) => failed) / Math.max(1, sumOf(kin, runsOf));
  for (const urn of kin) {
    urn.kin = kin;
    if (runsOf(urn) < LARGE_RUNS) urn.seenRate = rate;
  }
}

/** By `workloadKey`. Small works share an urn with others of their spell, or else of their name, or else of their owner. */
export function peerGroupsOf(rows: readonly WorkloadRow[]): Map<string, PeerGroup> {
  const urns = new Map<string, PeerGroup>();
  const levels: ((row: WorkloadRow) => unknown)[] = [
    ({ host, user, name, origin, cluster }) => [host, user, name, origin, cluster],
    ({ host, user, name, origin, submitWindow }) => [host, user, name, origin, submitWindow],
    ({ host, user, name, origin }) => [host, user, name, origin],
    ({ host, user, origin }) => [host, user, origin],
  ];
  let left = rows;
  for (const level of levels) {
    left = groupBy(left, level).flatMap((group) => {
      const isFirst = level === levels[0];
      // Jobs of no cluster go on to their spell, where they meet the rest of the small clusters that they began.
      if (isFirst && group[0].cluster === "") return group;
      const urn = peerGroupOf(group, ownerKey(group[0]), !isFirst);
      for (const row of group) urns.set(workloadKey(row), urn);
      return runsOf(urn) >= LEAST_RUNS ? [] : group;
    });
  }
  for (const kin of groupBy([...new Set(urns.values())], ({ owner }) => owner)) relate(kin);
  return urns;
}
