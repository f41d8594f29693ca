import { createHash } from "node:crypto";
import * as z from "zod";
import type { Notice } from "../../../core/alert.ts";
import type { HostRule } from "../../../core/alert-rule.ts";
import { FINDING_KINDS, type Finding, type FindingKind } from "../../../core/finding.ts";
import { periodStart } from "../../../core/totals.ts";
import { DAY } from "../../../util/time.ts";
import { diagnose } from "../../diagnosis/diagnose.ts";

/** The rest wait for the next check. */
const NOTICES_PER_CHECK = 50;

const TITLES: Record<FindingKind, string> = {
  "black-hole": "Machine fails its jobs",
  "black-hole-site": "Site fails its jobs",
  "site-failure-jump": "More failures at a site",
  "site-preemption-jump": "More evictions at a site",
  "failing-jobs": "Jobs fail everywhere",
  held: "Jobs held",
  "memory-over-request": "Too much memory requested",
  "memory-under-request": "Too little memory requested",
  "walltime-over-request": "Too much time requested",
  "walltime-under-request": "Too little time requested",
  "low-cpu-efficiency": "Cores left idle",
  "restart-loop": "Jobs keep restarting",
  "silent-log": "Log gone silent",
  "workflow-badput": "Workflow loses time to failures",
  "task-failures": "CRAB jobs failed",
  "task-waste": "CRAB task loses time to retries",
};

const options = {
  kinds: z
    .array(z.enum(FINDING_KINDS))
    .min(1)
    .default([...FINDING_KINDS]),
  minHoursLost: z.number().min(0).default(0),
  quietHours: z.number().positive().default(24),
  checkMinutes: z.number().positive().default(30),
};

/** By a digest of each finding's key: when it was last told, and a digest of the sample jobs that it had then. */
type Memory = Record<string, [told: number, samples: string]>;

const digest = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 12);

function noticeOf({ kind, subject, hoursLost, summary, advice, sampleJobs, user, command }: Finding): Notice {
  return {
    kind,
    subject,
    owner: typeof user === "string" ? user : null,
    title: TITLES[kind],
    summary: `${hoursLost.toFixed(1)} hours lost`,
    details: [summary, ...(sampleJobs.length > 0 ? [`Samples: ${sampleJobs.join(", ")}.`] : []), advice],
    command: typeof command === "string" ? command : null,
  };
}

/**
 * A finding is told once, and again after the quiet period only if it has new sample jobs or has been away. So a
 * machine that was drained is not brought up each day for as long as its failures stay in the window.
 */
export const findings: HostRule<typeof options, Memory> = {
  kind: "findings",
  alsoRaises: FINDING_KINDS,
  onByDefault: false,
  options,
  watches: "hosts",
  async check(_lastUpload, { dataset, host, now, options, memory }) {
    // The window ends today, wherever the logs end: an upload of old logs is no news.
    const query = { to: periodStart("day", now) + DAY, limit: Number.POSITIVE_INFINITY };
    const found = (await diagnose(dataset, [host], now, query)).findings.filter(
      ({ kind, hoursLost }) => options.kinds.includes(kind) && hoursLost >= options.minHoursLost,
    );
    const isQuiet = ([told]: Memory[string]) => now - told < options.quietHours * 3600;
    const next = Object.fromEntries(Object.entries(memory ?? {}).filter(([, entry]) => isQuiet(entry)));
    const notices: Notice[] = [];
    for (const finding of found) {
      const [key, samples] = [digest(finding.key), digest(finding.sampleJobs.join())];
      const before = memory?.[key];
      if (before) next[key] = before;
      if ((before && (isQuiet(before) || before[1] === samples)) || notices.length === NOTICES_PER_CHECK) continue;
      next[key] = [Math.floor(now), samples];
      notices.push(noticeOf(finding));
    }
    return { notices, memory: next, wakeAt: now + options.checkMinutes * 60 };
  },
};
