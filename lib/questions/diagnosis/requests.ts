import { WORKLOADS } from "../../core/evidence/aggregates.ts";
import { TRAITS } from "../../core/evidence/usage.ts";
import { subjectOfWorkload } from "../../core/evidence/workload.ts";
import { type Finding, type FindingKind, finding, rounded } from "../../core/finding.ts";
import type { JobType } from "../../core/job-type.ts";
import { type Group, groupBy, sampleIdsOf, sumOf } from "../../core/rows.ts";
import { totalOf } from "../../core/totals.ts";
import { count, figure, percent } from "../../util/wording.ts";
import { ownerKey, type WorkloadRow } from "./peer-groups.ts";
import type { Machine } from "./pool.ts";
import { REQUEST_RULES, type Verdict } from "./request-rules.ts";

const FAILING = { jobs: 10, share: 0.5 };

/** A rare job over its limit is no finding, so these are never looked for in a part of a group. */
const RARE_TRAITS: readonly string[] = [TRAITS.overMemory, TRAITS.overWalltime];

const having = (trait: string, rows: readonly WorkloadRow[]) => rows.filter(({ traits }) => traits.includes(trait));

interface Rule {
  kind: FindingKind;
  trait: string;
  /** Jobs are judged together if they have this, their user and their name in common. */
  request(row: WorkloadRow): number;
  judge(rows: Group<WorkloadRow>): Verdict | null;
}

function subjectOf(rows: Group<WorkloadRow>, sampleJobs: readonly string[]): string {
  const { user, name } = rows[0];
  const [id, another] = new Set(rows.flatMap((row) => row.cluster || []));
  const isOneCluster = id && !another && sampleJobs.every((job) => job.startsWith(`${id}.`));
  return !user && !name && isOneCluster ? `cluster ${id}` : subjectOfWorkload(user, name, sampleJobs);
}

/** Jobs with no name may be any mix of programs, in which sound clusters must not hide one that is at fault. */
function partAtFault(rows: Group<WorkloadRow>, rule: Rule): WorkloadRow[] {
  if (rule.judge(rows)) return rows;
  if (rows[0].name || RARE_TRAITS.includes(rule.trait)) return [];
  // A cluster's first job shows no cluster in its id, so it is among the single jobs of its submit window.
  const singles = new Map(
    groupBy(having(rule.trait, rows), (row) => [row.submitWindow, row.cluster])
      .filter(([row]) => !row.cluster)
      .map((group) => [group[0].submitWindow, group]),
  );
  const clusters = groupBy(rows, (row) => row.cluster).filter(([row]) => row.cluster);
  const atFault = clusters.filter((cluster) => having(rule.trait, cluster).length > 0 && rule.judge(cluster)).flat();
  const submitWindows = new Set(atFault.map((row) => row.submitWindow));
  return [...atFault, ...[...submitWindows].flatMap((submitWindow) => singles.get(submitWindow) ?? [])];
}

/** Weighted by run time. */
function meanCores(rows: readonly WorkloadRow[]): number {
  return sumOf(rows, ({ cpus, sums }) => Number(cpus) * sums.seconds) / sumOf(rows, ({ sums }) => sums.seconds) || 1;
}

/** Each origin is judged by itself, so that one log cannot hide another, and those at fault share a finding. */
function apply({ system }: JobType, rows: readonly WorkloadRow[], rule: Rule): Finding[] {
  return groupBy(rows, (row) => [row.host, row.user, row.name, rule.request(row)]).flatMap((group) => {
    if (having(rule.trait, group).length === 0) return [];
    const [first, ...rest] = groupBy(group, (row) => row.origin).flatMap((ofOrigin) => partAtFault(ofOrigin, rule));
    const verdict = first && rule.judge([first, ...rest]);
    if (!verdict) return [];
    const { user, name } = first;
    const marked = having(rule.trait, [first, ...rest]);
    const sampleJobs = sampleIdsOf(marked);
    // Figures of the worst clusters alone must not pass for those of all the user's jobs.
    const leftOut = sumOf(group, ({ sums }) => sums.jobs) - sumOf([first, ...rest], ({ sums }) => sums.jobs);
    const scope = leftOut > 0 ? ` Not counted: ${count(leftOut, "job")} of other clusters, logs or queues.` : "";
    return finding({
      ...verdict,
      coreSecondsLost: verdict.secondsLost * meanCores(marked),
      summary: verdict.summary + scope,
      kind: rule.kind,
      subject: subjectOf([first, ...rest], sampleJobs),
      host: first.host,
      system,
      identity: [first.host, user, name, rule.request(first) || null],
      evidence: { user: user || null, name: name || null, ...verdict.evidence },
      sampleJobs,
    });
  });
}

export function findPoorRequests(type: JobType, rows: readonly WorkloadRow[]): Finding[] {
  return REQUEST_RULES.flatMap(({ kind, trait, request: dimension, judge }) => {
    const request = (row: WorkloadRow) => Number(row[dimension]);
    return apply(type, rows, {
      kind,
      trait,
      request,
      judge: (group) =>
        judge({
          advice: type.rules.advice,
          requested: request(group[0]),
          all: totalOf(WORKLOADS, group),
          marked: totalOf(WORKLOADS, having(trait, group)),
        }),
    });
  });
}

/** Jobs that mostly fail, with neither a blamed machine nor a limit that it ran into to explain that. */
export function findFailingJobs(type: JobType, rows: readonly WorkloadRow[], blamed: readonly Machine[]): Finding[] {
  const failedByBlamed = new Map<string, number>();
  for (const row of blamed.flatMap(({ failures }) => failures)) {
    const owner = ownerKey(row);
    failedByBlamed.set(owner, (failedByBlamed.get(owner) ?? 0) + Math.max(0, row.sums.jobs - row.sums.aborted));
  }
  const judge = (group: Group<WorkloadRow>): Verdict | null => {
    const failedRows = having(TRAITS.failed, group);
    const { jobs } = totalOf(WORKLOADS, group);
    const { jobs: failedJobs, lost } = totalOf(WORKLOADS, failedRows);
    const atLimit = new Set([TRAITS.overMemory, TRAITS.overWalltime].flatMap((trait) => having(trait, failedRows)));
    const owners = new Set(group.map(ownerKey));
    const explained = sumOf(owners, (owner) => failedByBlamed.get(owner)) + sumOf(atLimit, ({ sums }) => sums.jobs);
    if (failedJobs - explained < Math.max(FAILING.jobs, FAILING.share * (jobs - explained))) return null;
    return {
      secondsLost: lost,
      summary: `${figure(failedJobs)} of ${count(jobs, "job")} failed (${percent(failedJobs / jobs)}), and no machine explains that.`,
      evidence: { jobs, failedJobs, failureRate: rounded(failedJobs / jobs, 3) },
      advice: "The fault is most likely in the jobs. Read the error output of a sample job before submitting more.",
    };
  };
  return apply(type, rows, { kind: "failing-jobs", trait: TRAITS.failed, request: () => 0, judge });
}
