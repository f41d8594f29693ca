import type { WORKLOADS } from "../../core/evidence/aggregates.ts";
import type { Workload } from "../../core/evidence/workload.ts";
import { groupBy, sumOf } from "../../core/rows.ts";
import type { Aggregate, TotalsRow } from "../../core/totals.ts";

/** A workload with fewer runs shows too little by itself, so it is grouped with others like it. */
const LEAST_RUNS = 4;
/** A group with this many runs shows its own failure rate well. */
const LARGE_RUNS = 200;
/** By the time that this share of a group's surviving runs has ended, the other machines have finished it. */
const DONE_SHARE = 0.9;

/** A row of the hour or day that starts at `step`. */
export type DatedRow<A extends Aggregate> = TotalsRow<A> & { step: number };
export type WorkloadRow = DatedRow<typeof WORKLOADS>;

/** Runs that should fail at the same rate on any healthy machine: one workload, or several small ones. */
export interface PeerGroup {
  failed: number;
  /** Runs that succeeded, or that lasted too long to be a fast failure. */
  survived: number;
  /** Host, user, name and origin. */
  owner: string;
  /** The groups of that owner, this one among them. Empty for one that stands alone. */
  siblings: readonly PeerGroup[];
  /** The share of its runs that failed or, for a small group, of its siblings' runs. */
  seenRate: number;
  /** False for one cluster, whose jobs all have the same program and requirements. */
  isMixed: boolean;
  /** The step in which nearly all of its surviving runs had ended. */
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
  return { failed, survived, owner, siblings: [], seenRate: failed / Math.max(1, failed + survived), isMixed, doneAt };
}

const runsOf = ({ failed, survived }: PeerGroup) => failed + survived;

function linkSiblings(siblings: readonly PeerGroup[]): void {
  const rate = sumOf(siblings, ({ failed }) => failed) / Math.max(1, sumOf(siblings, runsOf));
  for (const peers of siblings) {
    peers.siblings = siblings;
    if (runsOf(peers) < LARGE_RUNS) peers.seenRate = rate;
  }
}

/**
 * By `workloadKey`. A workload with too few runs is grouped with others submitted at about the same time, or else with
 * those of the same name, or else of the same user.
 */
export function peerGroupsOf(rows: readonly WorkloadRow[]): Map<string, PeerGroup> {
  const peerGroups = new Map<string, PeerGroup>();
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
      // Jobs that show no cluster are grouped by submit time, which puts the first job of a small cluster with the rest.
      if (isFirst && group[0].cluster === "") return group;
      const peers = peerGroupOf(group, ownerKey(group[0]), !isFirst);
      for (const row of group) peerGroups.set(workloadKey(row), peers);
      return runsOf(peers) >= LEAST_RUNS ? [] : group;
    });
  }
  for (const siblings of groupBy([...new Set(peerGroups.values())], ({ owner }) => owner)) linkSiblings(siblings);
  return peerGroups;
}
