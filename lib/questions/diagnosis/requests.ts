import { TRAITS } from "../../core/evidence/usage.ts";
import { subjectOfWorkload } from "../../core/evidence/workload.ts";
import { type Finding, type FindingKind, finding, rounded } from "../../core/finding.ts";
import type { JobSystem } from "../../core/job.ts";
import { type Group, groupBy, type HostRow, sampleIdsOf, sumOf, totalOf } from "../../core/rows.ts";
import { count, figure, percent } from "../../util/wording.ts";
import { ownerKey } from "./peer-groups.ts";
import type { Machine } from "./pool.ts";
import { REQUEST_RULES, type Verdict } from "./request-rules.ts";

const FAILING = { jobs: 10, share: 0.5 };

const [NAME, ORIGIN, SPELL, CLUSTER, REQUESTS, TRAITS_COLUMN] = [1, 2, 3, 4, 5, 8];
/** A rare job over its limit is no finding, so these are never looked for in a part of a group. */
const RARE_TRAITS: readonly string[] = [TRAITS.overMemory, TRAITS.overWalltime];

const having = (trait: string, rows: readonly HostRow[]) =>
  rows.filter(({ columns }) => columns[TRAITS_COLUMN]?.includes(trait));

interface Rule {
  kind: FindingKind;
  trait: string;
  /** Jobs are judged together if they have this, their user and their name in common. */
  request(row: HostRow): number;
  judge(rows: Group<HostRow>): Verdict | null;
}

function subjectOf(rows: Group<HostRow>, sampleJobs: readonly string[]): string {
  const [user = "", name = ""] = rows[0].columns;
  const [id, another] = new Set(rows.flatMap(({ columns }) => columns[CLUSTER] || []));
  const isOneCluster = id && !another && sampleJobs.every((job) => job.startsWith(`${id}.`));
  return !user && !name && isOneCluster ? `cluster ${id}` : subjectOfWorkload(user, name, sampleJobs);
}

/** Jobs with no name may be any mix of programs, in which sound clusters must not hide one that is at fault. */
function partAtFault(rows: Group<HostRow>, rule: Rule): HostRow[] {
  if (rule.judge(rows)) return rows;
  if (rows[0].columns[NAME] || RARE_TRAITS.includes(rule.trait)) return [];
  // A cluster's first job is booked with the single jobs of its spell.
  const singles = new Map(
    groupBy(having(rule.trait, rows), ({ columns }) => [columns[SPELL], columns[CLUSTER]])
      .filter(([{ columns }]) => !columns[CLUSTER])
      .map((spell) => [spell[0].columns[SPELL], spell]),
  );
  const clusters = groupBy(rows, ({ columns }) => columns[CLUSTER]).filter(([{ columns }]) => columns[CLUSTER]);
  const atFault = clusters.filter((cluster) => having(rule.trait, cluster).length > 0 && rule.judge(cluster)).flat();
  const spells = new Set(atFault.map(({ columns }) => columns[SPELL]));
  return [...atFault, ...[...spells].flatMap((spell) => singles.get(spell) ?? [])];
}

/** Each origin is judged by itself, so that one log cannot hide another, and those at fault share a finding. */
function apply(system: JobSystem, rows: readonly HostRow[], rule: Rule): Finding[] {
  return groupBy(rows, (row) => [row.host, ...row.columns.slice(0, ORIGIN), rule.request(row)]).flatMap((group) => {
    if (having(rule.trait, group).length === 0) return [];
    const [first, ...rest] = groupBy(group, ({ columns }) => columns[ORIGIN]).flatMap((ofOrigin) =>
      partAtFault(ofOrigin, rule),
    );
    const verdict = first && rule.judge([first, ...rest]);
    if (!verdict) return [];
    const [user = "", name = ""] = first.columns;
    const sampleJobs = sampleIdsOf(having(rule.trait, [first, ...rest]));
    // Figures of the worst clusters alone must not pass for those of all the user's jobs.
    const leftOut = sumOf(group, ({ sums }) => sums.jobs) - sumOf([first, ...rest], ({ sums }) => sums.jobs);
    const scope = leftOut > 0 ? ` Not counted: ${count(leftOut, "job")} of other clusters, logs or queues.` : "";
    return finding({
      ...verdict,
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

/** From rows of the work book. */
export function findPoorRequests(system: JobSystem, rows: readonly HostRow[]): Finding[] {
  return REQUEST_RULES.flatMap(({ kind, trait, request: place, judge }) => {
    const request = ({ columns }: HostRow) => Number(columns[REQUESTS + place]);
    return apply(system, rows, {
      kind,
      trait,
      request,
      judge: (group) =>
        judge({ system, requested: request(group[0]), all: totalOf(group), marked: totalOf(having(trait, group)) }),
    });
  });
}

/** Work that mostly fails, with neither a blamed machine nor a limit that it ran into to explain that. */
export function findFailingJobs(system: JobSystem, rows: readonly HostRow[], blamed: readonly Machine[]): Finding[] {
  const eaten = new Map<string, number>();
  for (const { host, columns, sums } of blamed.flatMap(({ failures }) => failures)) {
    const owner = ownerKey(host, columns.slice(2));
    eaten.set(owner, (eaten.get(owner) ?? 0) + (sums.jobs ?? 0));
  }
  const judge = (group: Group<HostRow>): Verdict | null => {
    const failedRows = having(TRAITS.failed, group);
    const { jobs = 0 } = totalOf(group);
    const { jobs: failedJobs = 0, lost = 0 } = totalOf(failedRows);
    const atLimit = new Set([TRAITS.overMemory, TRAITS.overWalltime].flatMap((trait) => having(trait, failedRows)));
    const owners = new Set(group.map(({ host, columns }) => ownerKey(host, columns)));
    const explained = sumOf(owners, (owner) => eaten.get(owner)) + sumOf(atLimit, ({ sums }) => sums.jobs);
    if (failedJobs - explained < Math.max(FAILING.jobs, FAILING.share * (jobs - explained))) return null;
    return {
      secondsLost: lost,
      summary: `${figure(failedJobs)} of ${count(jobs, "job")} failed (${percent(failedJobs / jobs)}), and no machine explains that.`,
      evidence: { jobs, failedJobs, failureRate: rounded(failedJobs / jobs, 3) },
      advice: "The fault is most likely in the jobs. Read the error output of a sample job before submitting more.",
    };
  };
  return apply(system, rows, { kind: "failing-jobs", trait: TRAITS.failed, request: () => 0, judge });
}
