import { compareText } from "../../core/entity.ts";
import type { FAST_FAILURES } from "../../core/evidence/aggregates.ts";
import { endedRuns, type RUNS_BY_MACHINE } from "../../core/job-aggregates.ts";
import { entryOf, groupBy, sumOf } from "../../core/rows.ts";
import {
  type DatedRow,
  ownerKey,
  type PeerGroup,
  peerGroupOf,
  peerGroupsOf,
  type WorkloadRow,
  workloadKey,
} from "./peer-groups.ts";

/** What shows that jobs were pinned to a machine: so many of them, after such a wait, in a pool of this size. */
const PINNED = { jobs: 5, share: 0.2, waitSeconds: 600, machines: 12 };

/** The fast failures of one workload on one machine in one step. */
export interface Failures extends DatedRow<typeof FAST_FAILURES> {
  peers: PeerGroup;
}

/** What a machine did in one hour or day. */
interface Step {
  since: number;
  /** How many jobs of each group it failed fast. Groups that failed everywhere or were pinned here are left out. */
  failures: Map<PeerGroup, number>;
  otherRuns: number;
}

export interface Machine {
  site: string;
  name: string;
  ended: DatedRow<typeof RUNS_BY_MACHINE>[];
  failures: Failures[];
  /** Oldest first. */
  steps: Step[];
}

export interface PoolRows {
  workloads: readonly WorkloadRow[];
  fastFailures: readonly DatedRow<typeof FAST_FAILURES>[];
  machines: readonly DatedRow<typeof RUNS_BY_MACHINE>[];
}

export const jobsIn = (failures: readonly Failures[]) => sumOf(failures, ({ sums }) => sums.jobs);
export const runsIn = (failures: readonly Failures[]) => sumOf(failures, ({ sums }) => sums.runs);

export function jobsByPeerGroup(failures: readonly Failures[]): Map<PeerGroup, number> {
  const jobs = new Map<PeerGroup, number>();
  for (const { peers, sums } of failures) jobs.set(peers, (jobs.get(peers) ?? 0) + sums.jobs);
  return jobs;
}

export function recordOf(machines: readonly Machine[], since = Number.NEGATIVE_INFINITY) {
  const runs = sumOf(machines, ({ ended }) => sumOf(ended, (row) => (row.step >= since ? endedRuns(row.sums) : 0)));
  const failures = machines.flatMap((machine) => machine.failures.filter(({ step }) => step >= since));
  return { runs, failures, share: runsIn(failures) / runs };
}

const hasOnlyFailed = (machine: Machine) => recordOf([machine]).share >= 1;

/**
 * Jobs that still waited for one machine after the others had finished the rest of their group could run nowhere else.
 * They were submitted with other requirements, so they cannot be compared with that group.
 */
function pinnedGroupsOf(machine: Machine): PeerGroup[] {
  if (hasOnlyFailed(machine)) return [];
  const mixed = machine.failures.filter(({ peers }) => peers.isMixed);
  return groupBy(mixed, ({ peers }) => peers.owner).flatMap((failures) => {
    const late = failures.filter(
      ({ step, peers, sums: { lost, runs } }) => step > peers.doneAt && lost > runs * PINNED.waitSeconds,
    );
    if (jobsIn(late) < Math.max(PINNED.jobs, PINNED.share * jobsIn(failures))) return [];
    return [...jobsByPeerGroup(failures)].flatMap(([peers, jobs]) => (jobs >= PINNED.jobs ? peers : []));
  });
}

/**
 * A group that failed everywhere says nothing about machines. But if one machine ran all of it, and has failed every
 * run that it had, the group is compared with the other jobs of the same user and name.
 */
function widenPeerGroups(pool: readonly Machine[], workloads: readonly WorkloadRow[]): void {
  const peerless = pool.flatMap((machine) =>
    machine.failures.flatMap((row) => (row.peers.survived > 0 ? [] : { machine, row })),
  );
  for (const group of groupBy(peerless, ({ row }) => row.peers.owner)) {
    const [{ machine }, { owner }] = [group[0], group[0].row.peers];
    const failures = group.map((each) => each.row);
    const isAlone =
      group.every((each) => each.machine === machine) &&
      [...jobsByPeerGroup(failures)].every(([{ failed }, jobs]) => failed === jobs);
    if (!isAlone || !hasOnlyFailed(machine)) continue;
    const peers = peerGroupOf(
      workloads.filter((row) => ownerKey(row) === owner),
      owner,
      true,
    );
    peers.failed = Math.max(peers.failed, jobsIn(failures));
    for (const each of failures) each.peers = peers;
  }
}

function stepsOf({ ended, failures }: Machine, pinned: ReadonlySet<PeerGroup>): Step[] {
  const steps = new Map<number, Step>();
  const at = (since: number) => entryOf(steps, since, () => ({ since, failures: new Map(), otherRuns: 0 }));
  for (const row of ended) at(row.step).otherRuns += endedRuns(row.sums);
  for (const {
    step: since,
    peers,
    sums: { runs, jobs },
  } of failures) {
    const step = at(since);
    step.otherRuns = Math.max(0, step.otherRuns - runs);
    if (jobs > 0 && peers.survived > 0 && !pinned.has(peers))
      step.failures.set(peers, (step.failures.get(peers) ?? 0) + jobs);
  }
  return [...steps.values()]
    .filter((step) => step.otherRuns + step.failures.size > 0)
    .sort((a, b) => a.since - b.since);
}

/** Every machine that ended a run, by site and name. */
export function machinesOf({ workloads, fastFailures, machines: machineRows }: PoolRows): Machine[] {
  const peerGroups = peerGroupsOf(workloads);
  const machines = new Map<string, Machine>();
  const machineOf = ({ site, machine: name }: { site: string; machine: string }) =>
    entryOf(machines, JSON.stringify([site, name]), () => ({ site, name, ended: [], failures: [], steps: [] }));
  for (const row of machineRows) machineOf(row).ended.push(row);
  for (const row of fastFailures) {
    const peers = entryOf(peerGroups, workloadKey(row), () => peerGroupOf([], ownerKey(row), true));
    machineOf(row).failures.push({ ...row, peers });
  }
  const pool = [...machines.values()].sort((a, b) => compareText(a.site, b.site) || compareText(a.name, b.name));
  // A job is added to its workload at its last run, which may lie beyond the window that holds its failure.
  for (const [peers, jobs] of jobsByPeerGroup(recordOf(pool).failures)) peers.failed = Math.max(peers.failed, jobs);
  widenPeerGroups(pool, workloads);
  const pinned = new Set(pool.length >= PINNED.machines ? pool.flatMap(pinnedGroupsOf) : []);
  for (const machine of pool) machine.steps = stepsOf(machine, pinned);
  return pool;
}
