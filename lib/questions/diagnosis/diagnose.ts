import type { Dataset, Window } from "../../core/dataset.ts";
import { byCoreHoursLost, type Examined, type Finding, type FindingKind } from "../../core/finding.ts";
import { DEFAULT_LIMIT, decodeCursor, encodeCursor, type Paging } from "../../core/paging.ts";
import { periodStart } from "../../core/totals.ts";
import { checkDays } from "../../core/window.ts";
import { JOB_TYPES, SYSTEMS } from "../../systems/index.ts";
import { examineJobs } from "./jobs.ts";

export interface DiagnosisQuery extends Window, Paging {
  system?: string;
  kind?: FindingKind;
  /** The time that ages and silence are measured at. */
  at?: number;
}

export interface Diagnosis {
  at: number;
  /** The days examined, for each system that has logs. */
  windows: Omit<Examined, "findings">[];
  /** This and `counts` cover every page. */
  total: number;
  counts: Partial<Record<FindingKind, number>>;
  /** Most core-hours lost first. */
  findings: Finding[];
  next: string | null;
}

const isRank = ([hours, key]: unknown[]) => typeof hours === "number" && typeof key === "string";

/** The clock is read to the hour, so that the same logs give the same answer from one minute to the next. */
export async function diagnose(
  dataset: Dataset,
  hosts: readonly string[],
  clock: number,
  query: DiagnosisQuery = {},
): Promise<Diagnosis> {
  const { at = periodStart("hour", clock), limit = DEFAULT_LIMIT } = query;
  const [coreHoursLost, key] = query.cursor ? decodeCursor<[number, string]>(query.cursor, isRank) : [Infinity, ""];
  const scope = { dataset, hosts, now: at, ...checkDays(query) };
  const isAsked = (system: string) => (query.system ?? system) === system;
  const parts = await Promise.all([
    examineJobs(
      scope,
      JOB_TYPES.filter(({ system }) => isAsked(system)),
    ),
    ...SYSTEMS.filter(({ name }) => isAsked(name)).map((system) => system.examine?.(scope)),
  ]);
  const examined = parts.flatMap((part) => part ?? []);
  const findings = examined.flatMap((part) => part.findings).filter(({ kind }) => (query.kind ?? kind) === kind);
  findings.sort(byCoreHoursLost);
  const counts: Diagnosis["counts"] = {};
  for (const { kind } of findings) counts[kind] = (counts[kind] ?? 0) + 1;
  const rest = findings.filter((finding) => byCoreHoursLost(finding, { coreHoursLost, key }) >= 0);
  const following = rest[limit];
  return {
    at,
    windows: examined.map(({ findings: _findings, ...window }) => window),
    total: findings.length,
    counts,
    findings: rest.slice(0, limit),
    next: following ? encodeCursor([following.coreHoursLost, following.key]) : null,
  };
}
