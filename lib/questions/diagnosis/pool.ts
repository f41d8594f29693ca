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

/** What shows that jobs were bound to a machine: so many of them, after such a wait, in a pool of this size. */
const BOUND = { jobs: 5, share: 0.2, waitSeconds: 600, machines: 12 };

/** The fast failures of one work on one machine in one step. */
export interface Failures extends DatedRow<typeof FAST_FAILURES> {
  urn: PeerGroup;
}

/** What a machine did in one hour or day. */
interface Step {
  since: number;
  /** How many jobs of each work it failed fast, less the works that say nothing about machines. */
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
  work: readonly WorkloadRow[];
  fastFailures: readonly DatedRow<typeof FAST_FAILURES>[];
  machines: readonly DatedRow<typeof RUNS_BY_MACHINE>[];
}

export const jobsIn = (failures: readonly Failures[]) => sumOf(failures, ({ sums }) => sums.jobs);
export const runsIn = (failures: readonly Failures[]) => sumOf(failures, ({ sums }) => sums.runs);

export function jobsByPeerGroup(failures: readonly Failures[]): Map<PeerGroup, number> {
  const jobs = new Map<PeerGroup, number>();
  for (const { urn, sums } of failures) jobs.set(urn, (jobs.get(urn) ?? 0) + sums.jobs);
  return jobs;
}

export function recordOf(machines: readonly Machine[], since = Number.NEGATIVE_INFINITY) {
  const runs = sumOf(machines, ({ ended }) => sumOf(ended, (row) => (row.step >= since ? endedRuns(row.sums) : 0)));
  const failures = machines.flatMap((machine) => machine.failures.filter(({ step }) => step >= since));
  return { runs, failures, share: runsIn(failures) / runs };
}

const hasOnlyFailed = (machine: Machine) => recordOf([machine]).share >= 1;

/**
 * Jobs that still waited for one machine when all the others had finished the rest of their work could run nowhere
 * else. They are another submission than the jobs that share their urns, so those are no peers of theirs.
 */
function boundUrnsOf(machine: Machine): PeerGroup[] {
  if (hasOnlyFailed(machine)) return [];
  const mixed = machine.failures.filter(({ urn }) => urn.isMixed);
  return groupBy(mixed, ({ urn }) => urn.owner).flatMap((failures) => {
    const late = failures.filter(
      ({ step, urn, sums: { lost, runs } }) => step > urn.doneAt && lost > runs * BOUND.waitSeconds,
    );
    if (jobsIn(late) < Math.max(BOUND.jobs, BOUND.share * jobsIn(failures))) return [];
    return [...jobsByPeerGroup(failures)].flatMap(([urn, jobs]) => (jobs >= BOUND.jobs ? urn : []));
  });
}

/**
 * A work that has survived nowhere has no peers. But where one machine took all of it, and has failed every run it
 * ever had, the other jobs of the same user and name stand in.
 */
function lendPeers(pool: readonly Machine[], work: readonly WorkloadRow[]): void {
  const peerless = pool.flatMap((machine) =>
    machine.failures.flatMap((row) => (row.urn.survived > 0 ? [] : { machine, row })),
  );
  for (const group of groupBy(peerless, ({ row }) => row.urn.owner)) {
    const [{ machine }, { owner }] = [group[0], group[0].row.urn];
    const failures = group.map((each) => each.row);
    const isAlone =
      group.every((each) => each.machine === machine) &&
      [...jobsByPeerGroup(failures)].every(([{ failed }, jobs]) => failed === jobs);
    if (!isAlone || !hasOnlyFailed(machine)) continue;
    const urn = peerGroupOf(
      work.filter((row) => ownerKey(row) === owner),
      owner,
      true,
    );
    urn.failed = Math.max(urn.failed, jobsIn(failures));
    for (const each of failures) each.urn = urn;
  }
}

function stepsOf({ ended, failures }: Machine, bound: ReadonlySet<PeerGroup>): Step[] {
  const steps = new Map<number, Step>();
  const at = (since: number) => entryOf(steps, since, () => ({ since, failures: new Map(), otherRuns: 0 }));
  for (const row of ended) at(row.step).otherRuns += endedRuns(row.sums);
  for (const {
    step: since,
    urn,
    sums: { runs, jobs },
  } of failures) {
    const step = at(since);
    step.otherRuns = Math.max(0, step.otherRuns - runs);
    if (jobs > 0 && urn.survived > 0 && !bound.has(urn)) step.failures.set(urn, (step.failures.get(urn) ?? 0) + jobs);
  }
  return [...steps.values()]
    .filter((step) => step.otherRuns + step.failures.size > 0)
    .sort((a, b) => a.since - b.since);
}

/** Every machine that ended a run, by site and name. */
export function machinesOf({ work, fastFailures, machines: machineRows }: PoolRows): Machine[] {
  const urns = peerGroupsOf(work);
  const machines = new Map<string, Machine>();
  const machineOf = ({ site, machine: name }: { site: string; machine: string }) =>
    entryOf(machines, JSON.stringify([site, name]), () => ({ site, name, ended: [], failures: [], steps: [] }));
  for (const row of machineRows) machineOf(row).ended.push(row);
  for (const row of fastFailures) {
    const urn = entryOf(urns, workloadKey(row), () => peerGroupOf([], ownerKey(row), true));
    machineOf(row).failures.push({ ...row, urn });
  }
  const pool = [...machines.values()].sort((a, b) => compareText(a.site, b.site) || compareText(a.name, b.name));
  // A job's work is booked at its last run, which may lie beyond the window that holds its failure.
  for (const [urn, jobs] of jobsByPeerGroup(recordOf(pool).failures)) urn.failed = Math.max(urn.failed, jobs);
  lendPeers(pool, work);
  const bound = new Set(pool.length >= BOUND.machines ? pool.flatMap(boundUrnsOf) : []);
  for (const machine of pool) machine.steps = stepsOf(machine, bound);
  return pool;
}
