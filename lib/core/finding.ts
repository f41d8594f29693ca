import { compareText } from "./entity.ts";
import * as s from "./schema.ts";

export const FINDING_KINDS = [
  "black-hole",
  "black-hole-site",
  "site-failure-jump",
  "site-preemption-jump",
  "failing-jobs",
  "held",
  "memory-over-request",
  "memory-under-request",
  "walltime-over-request",
  "walltime-under-request",
  "low-cpu-efficiency",
  "restart-loop",
  "silent-log",
  "workflow-badput",
  "task-failures",
  "task-waste",
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export type EvidenceValue = number | string | boolean | null | string[];

export const FINDING = s.object(
  {
    kind: s.oneOf(FINDING_KINDS),
    subject: s.text(),
    key: s.text("Names the trouble itself, so it stays the same while the numbers change"),
    host: s.text("Where the sample jobs are. A machine or a site may serve other hosts too"),
    system: s.text(),
    hoursLost: s.number(),
    coreHoursLost: s.number("The same time, with each job's multiplied by its cores. It ranks the findings"),
    summary: s.text("The evidence in words"),
    sampleJobs: s.list(s.text(), "Ids of jobs, names of a workflow's nodes, or a task's job numbers"),
    advice: s.text(),
  },
  "Its other fields are its evidence, which depends on its kind",
);
type CommonFields = s.Infer<typeof FINDING>;

/** Its other fields are its evidence, which depends on its kind. */
export type Finding = CommonFields & Record<string, EvidenceValue>;

/** What one system's logs show, and the days that were examined. */
export interface Examined {
  system: string;
  from: number;
  to: number;
  findings: Finding[];
}

interface Parts extends Omit<CommonFields, "key" | "hoursLost" | "coreHoursLost"> {
  /** What tells it from others of its kind and system. */
  identity: readonly (string | number | null)[];
  secondsLost: number;
  /** By default `secondsLost`, for logs that state no cores. */
  coreSecondsLost?: number;
  evidence: Record<string, EvidenceValue>;
}

export function rounded(value: number, decimals: number): number {
  return Number(value.toFixed(decimals));
}

export function hoursOf(seconds: number): number {
  return rounded(seconds / 3600, 2);
}

export function finding(parts: Parts): Finding {
  const { kind, subject, host, system, identity, secondsLost, summary, evidence, sampleJobs, advice } = parts;
  const key = [kind, system, ...identity]
    .map((part) => String(part ?? "").replace(/[%/]/g, encodeURIComponent))
    .join("/");
  const hoursLost = hoursOf(Math.max(0, secondsLost));
  const coreHoursLost = hoursOf(Math.max(0, parts.coreSecondsLost ?? secondsLost));
  return { kind, subject, key, host, system, hoursLost, coreHoursLost, summary, ...evidence, sampleJobs, advice };
}

type Rank = Pick<CommonFields, "coreHoursLost" | "key">;

export function byCoreHoursLost(a: Rank, b: Rank): number {
  return b.coreHoursLost - a.coreHoursLost || compareText(a.key, b.key);
}
