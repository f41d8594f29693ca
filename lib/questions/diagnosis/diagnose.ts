import { CAVEATS } from "../../core/caveat.ts";
import type { Dataset } from "../../core/dataset.ts";
import { byCoreHoursLost, FINDING, FINDING_KINDS, type Finding } from "../../core/finding.ts";
import { type Paging, pageByRank } from "../../core/paging.ts";
import * as p from "../../core/params.ts";
import { question } from "../../core/question.ts";
import * as s from "../../core/schema.ts";
import { periodStart } from "../../core/totals.ts";
import { checkDays } from "../../core/window.ts";
import { JOB_TYPES, SYSTEM_NAMES, SYSTEMS } from "../../systems/index.ts";
import { caveatsOf } from "../caveats.ts";
import { examineJobs } from "./jobs.ts";

const FILTERS = {
  from: p.time("only runs that ended on or after this day (UTC); by default a week before the last", "day"),
  to: p.time("only runs that ended before this day (UTC); by default the end of each system's logs", "day"),
  at: p.time("measure ages and silence at this time (default: the present hour)"),
  system: p.choice(SYSTEM_NAMES, "only this batch system"),
  kind: p.choice(FINDING_KINDS, "only findings of this kind"),
};

const EVIDENCE = { anyOf: [s.numberOrNull(), s.text(), s.boolean(), s.list(s.text())].map(({ json }) => json) };
const WITH_EVIDENCE: s.Schema<Finding> = { json: { ...FINDING.json, additionalProperties: EVIDENCE } };

const DIAGNOSIS = s.object({
  at: s.int(),
  windows: s.list(s.object({ system: s.text(), from: s.int(), to: s.int() }), "The days examined"),
  total: s.int("Like `counts`, it covers every page"),
  counts: s.countsOf(FINDING_KINDS),
  findings: s.list(WITH_EVIDENCE),
  caveats: CAVEATS,
  next: s.next,
});
export type Diagnosis = s.Infer<typeof DIAGNOSIS>;

/** The clock is read to the hour, so that the same logs give the same answer from one minute to the next. */
export async function diagnose(
  dataset: Dataset,
  hosts: readonly string[],
  clock: number,
  query: p.ValuesOf<typeof FILTERS> & Paging = {},
): Promise<Diagnosis> {
  const { at = periodStart("hour", clock) } = query;
  const scope = { dataset, hosts, now: at, ...checkDays(query) };
  const isAsked = (system: string) => (query.system ?? system) === system;
  const [caveats, ...parts] = await Promise.all([
    caveatsOf(dataset, { hosts, window: scope, now: at, systems: SYSTEM_NAMES.filter(isAsked) }),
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
  const { entries, next } = pageByRank(findings, query, ({ coreHoursLost, key }) => [-coreHoursLost, key]);
  return {
    at,
    windows: examined.map(({ findings: _findings, ...window }) => window),
    total: findings.length,
    counts,
    findings: entries,
    caveats,
    next,
  };
}

export const diagnosisQuestion = question({
  path: "/v1/diagnosis",
  summary: "What is wrong, with evidence and advice, most core-hours lost first",
  params: FILTERS,
  answer: DIAGNOSIS,
  list: "findings",
  keptUntilTick: true,
  run: ({ dataset, hosts, now }, params) => diagnose(dataset, hosts, now, params),
});
