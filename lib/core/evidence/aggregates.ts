import { isFinal, type Job, type Run, UNNAMED_SITE } from "../job.ts";
import { hasKnownLength } from "../job-aggregates.ts";
import { sumOf } from "../rows.ts";
import type { AddToTotals, Aggregate } from "../totals.ts";
import { generalReason } from "./hold-reasons.ts";
import { usageOf } from "./usage.ts";
import { labelOf, workloadOf } from "./workload.ts";

/**
 * Rows: system, the five parts of `Workload`, the three requests, traits. The only book here that a healthy job posts to.
 * It has hours so that its days keep only a few samples.
 */
export const WORKLOADS: Aggregate = { name: "work", periods: ["hour", "day"], shards: 4 };
/** Rows: system, site, machine, the five parts of `Workload`. Every run is a sample. */
export const FAST_FAILURES: Aggregate = { name: "fast-failures", periods: ["hour"], shards: 1 };
/**
 * Rows: system, code, subcode, general reason, day of the hold. Holds only jobs that are held now. They are posted at
 * minus the time of the hold, so that the samples which are kept are the oldest.
 */
export const HOLDS: Aggregate = { name: "holds", periods: ["day", "all"], shards: 4 };
/** Rows: system, user, name. */
export const RESTARTS: Aggregate = { name: "restarts", periods: ["day"], shards: 1 };

export const EVIDENCE_AGGREGATES = [WORKLOADS, FAST_FAILURES, HOLDS, RESTARTS];

export const FAST_SECONDS = 300;

/** Lost runs that make a loop. More are needed once a job is over, as a few evictions are bad luck. */
const LOOP_RUNS = { unfinished: 5, finished: 10 };

type EndedRun = Run & { end: number };

const hasEnded = (run: Run): run is EndedRun => run.end !== null && run.outcome !== null;
const hasFailed = ({ outcome }: Run) => outcome === "failed" || outcome === "requeued";

/** A job that fails on one machine again and again is one piece of evidence, here and among the fast failures. */
function addWorkload(job: Job, post: AddToTotals): void {
  const runs = job.runs.filter(hasEnded);
  const last = runs.at(-1);
  if (!last) return;
  const { requests, traits, sums } = usageOf(job, last);
  sums.failed = new Set(runs.filter(hasFailed).map(({ machine }) => machine)).size;
  // A run that was cut short may have been about to fail.
  sums.survived = runs.filter(
    (run) => run.outcome === "succeeded" || (!hasFailed(run) && run.seconds > FAST_SECONDS),
  ).length;
  post(WORKLOADS, last.end, [job.system, ...workloadOf(job), ...requests, traits], sums, traits ? job.id : undefined);
}

function addFastFailures(job: Job, post: AddToTotals): void {
  const machines = new Set<string>();
  for (const run of job.runs) {
    const { machine, seconds } = run;
    if (!hasEnded(run) || !hasFailed(run) || seconds > FAST_SECONDS) continue;
    if (machine === null || !hasKnownLength(job, run)) continue;
    const sums = { runs: 1, jobs: machines.has(machine) ? 0 : 1, lost: seconds + (run.waitedSeconds ?? 0) };
    machines.add(machine);
    post(FAST_FAILURES, run.end, [job.system, run.site ?? UNNAMED_SITE, machine, ...workloadOf(job)], sums, job.id);
  }
}

function addHold(job: Job, post: AddToTotals): void {
  const { system, holdCode, holdSubcode, holdReason, since } = job;
  const run = job.runs.at(-1);
  const cause = [String(holdCode ?? ""), String(holdSubcode ?? ""), generalReason(holdReason ?? "")];
  const sums = { jobs: 1, since: Math.floor(since), lost: run?.outcome === "held" ? run.seconds : 0 };
  post(HOLDS, -since, [system, ...cause, String(Math.floor(since / 86_400))], sums, job.id);
}

function addRestarts(job: Job, post: AddToTotals): void {
  const over = isFinal(job.state);
  // A run with no end was lost too, if another came after it.
  const lost = job.runs.filter(({ outcome }, index) =>
    outcome === null ? index < job.runs.length - 1 : ["requeued", "evicted", "held"].includes(outcome),
  );
  if (lost.length < LOOP_RUNS[over ? "finished" : "unfinished"]) return;
  const sums = { jobs: 1, unfinished: over ? 0 : 1, runs: lost.length, lost: sumOf(lost, ({ seconds }) => seconds) };
  const byOutcome = (outcome: string) => lost.filter((run) => run.outcome === outcome).length;
  const all = { ...sums, requeued: byOutcome("requeued"), held: byOutcome("held") };
  post(RESTARTS, lost.at(-1)?.end ?? job.since, [job.system, ...labelOf(job)], all, job.id);
}

export function addEvidence(job: Job, post: AddToTotals, wants: (aggregate: Aggregate) => boolean): void {
  if (wants(WORKLOADS)) addWorkload(job, post);
  if (wants(FAST_FAILURES)) addFastFailures(job, post);
  if (job.state === "Held" && wants(HOLDS)) addHold(job, post);
  if (job.runs.length >= LOOP_RUNS.unfinished && wants(RESTARTS)) addRestarts(job, post);
}
