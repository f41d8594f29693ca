import { type Hold, isFinal, type Job, type Run, UNNAMED_SITE } from "../job.ts";
import { coresOf, hasKnownLength } from "../job-aggregates.ts";
import type { JobRules } from "../job-rules.ts";
import { sumOf } from "../rows.ts";
import type { AddToTotals, Aggregate } from "../totals.ts";
import { generalReason } from "./hold-reasons.ts";
import { usageOf } from "./usage.ts";
import { labelOf, WORKLOAD_DIMENSIONS, workloadOf } from "./workload.ts";

/** The only one here that a healthy job adds to. It has hours so that its days keep only a few samples. */
export const WORKLOADS = {
  name: "work",
  dimensions: ["system", ...WORKLOAD_DIMENSIONS, "memoryMb", "cpus", "wallSeconds", "traits"],
  measures: ["jobs", "seconds", "failed", "survived", "stopped", "lost", "overMemory", "cpuJobs", "cpuWall", "cpu"],
  periods: ["hour", "day"],
  shards: 4,
} as const satisfies Aggregate;

/** Every run is a sample. */
export const FAST_FAILURES = {
  name: "fast-failures",
  dimensions: ["system", "site", "machine", ...WORKLOAD_DIMENSIONS],
  measures: ["runs", "jobs", "lost", "coreLost", "aborted"],
  periods: ["hour"],
  shards: 1,
} as const satisfies Aggregate;

/** Jobs that are held now. They are added at minus the time of the hold, so that the oldest are kept as samples. */
export const HOLDS = {
  name: "holds",
  dimensions: ["system", "code", "subcode", "reason", "heldDay"],
  measures: ["jobs", "since", "lost", "cores", "coreSince", "coreLost"],
  periods: ["day", "all"],
  shards: 4,
} as const satisfies Aggregate;

/** Holds that are over, at the time of the release or removal. */
export const ENDED_HOLDS = {
  name: "ended-holds",
  dimensions: ["system", "code", "subcode", "reason"],
  measures: ["released", "removed", "lost", "coreLost"],
  periods: ["day"],
  shards: 1,
} as const satisfies Aggregate;

export const RESTARTS = {
  name: "restarts",
  dimensions: ["system", "user", "name"],
  measures: ["jobs", "unfinished", "runs", "lost", "coreLost", "requeued", "held"],
  periods: ["day"],
  shards: 1,
} as const satisfies Aggregate;

export const EVIDENCE_AGGREGATES = [WORKLOADS, FAST_FAILURES, HOLDS, ENDED_HOLDS, RESTARTS];

export const FAST_SECONDS = 300;

/** Lost runs that make a loop. More are needed once a job is over, as a few evictions are bad luck. */
const LOOP_RUNS = { unfinished: 5, finished: 10 };

type EndedRun = Run & { end: number };

const hasEnded = (run: Run): run is EndedRun => run.end !== null && run.outcome !== null;
/** An error that is followed by a hold or a removal is the job's own, such as a missing input file. */
export const wasAbortedFast = (run: Run) =>
  run.aborted === true && run.outcome === "evicted" && run.seconds <= FAST_SECONDS;
const hasFailed = (run: Run) => run.outcome === "failed" || run.outcome === "requeued" || wasAbortedFast(run);

/** A job that fails on one machine again and again is one piece of evidence, here and among the fast failures. */
function addWorkload(job: Job, rules: JobRules, add: AddToTotals): void {
  const runs = job.runs.filter(hasEnded);
  const last = runs.at(-1);
  if (!last) return;
  const { requests, traits, sums } = usageOf(job, last, rules);
  sums.failed = new Set(runs.filter(hasFailed).map(({ machine }) => machine)).size;
  // A run that was cut short may have been about to fail.
  sums.survived = runs.filter(
    (run) => run.outcome === "succeeded" || (!hasFailed(run) && run.seconds > FAST_SECONDS),
  ).length;
  add(
    WORKLOADS,
    last.end,
    { system: job.system, ...workloadOf(job, rules), ...requests, traits },
    sums,
    traits ? job.id : undefined,
  );
}

function addFastFailures(job: Job, rules: JobRules, add: AddToTotals): void {
  const machines = new Set<string>();
  for (const run of job.runs) {
    const { machine, seconds } = run;
    if (!hasEnded(run) || !hasFailed(run) || seconds > FAST_SECONDS) continue;
    if (machine === null || !hasKnownLength(rules, run)) continue;
    const lost = seconds + (run.waitedSeconds ?? 0);
    const aborted = Number(wasAbortedFast(run));
    const sums = {
      runs: 1,
      jobs: machines.has(machine) ? 0 : 1,
      lost,
      coreLost: Math.round(lost * coresOf(job, run)),
      aborted,
    };
    machines.add(machine);
    add(
      FAST_FAILURES,
      run.end,
      { system: job.system, site: run.site ?? UNNAMED_SITE, machine, ...workloadOf(job, rules) },
      sums,
      job.id,
    );
  }
}

function causeOf({ system }: Job, { holdCode, holdSubcode, holdReason }: Hold) {
  return {
    system,
    code: String(holdCode ?? ""),
    subcode: String(holdSubcode ?? ""),
    reason: generalReason(holdReason ?? ""),
  };
}

function addHold(job: Job, add: AddToTotals): void {
  const run = job.runs.at(-1);
  const [since, cores, lost] = [
    Math.floor(job.since),
    Math.ceil(coresOf(job, run)),
    run?.outcome === "held" ? run.seconds : 0,
  ];
  const sums = { jobs: 1, since, lost, cores, coreSince: since * cores, coreLost: lost * cores };
  add(HOLDS, 0 - job.since, { ...causeOf(job, job), heldDay: String(Math.floor(since / 86_400)) }, sums, job.id);
}

function addEndedHolds(job: Job, add: AddToTotals): void {
  job.changes.forEach(({ hold, at }, place) => {
    const next = hold && job.changes[place + 1];
    if (!next) return;
    const previousHold = job.changes.findLast(({ state }, before) => before < place && state === "Held");
    const run = job.runs.findLast(
      ({ outcome, end }) => outcome === "held" && end !== null && end <= at && end > (previousHold?.at ?? 0),
    );
    const lost = Math.round(Math.max(0, next.at - at)) + (run?.seconds ?? 0);
    const ending = next.state === "Removed" ? { removed: 1 } : { released: 1 };
    add(
      ENDED_HOLDS,
      next.at,
      causeOf(job, hold),
      { ...ending, lost, coreLost: Math.round(lost * coresOf(job, run)) },
      job.id,
    );
  });
}

function addRestarts(job: Job, add: AddToTotals): void {
  const over = isFinal(job.state);
  // A run with no end was lost too, if another came after it.
  const lost = job.runs.filter(({ outcome }, index) =>
    outcome === null ? index < job.runs.length - 1 : ["requeued", "evicted", "held"].includes(outcome),
  );
  if (lost.length < LOOP_RUNS[over ? "finished" : "unfinished"]) return;
  const sums = { jobs: 1, unfinished: over ? 0 : 1, runs: lost.length, lost: sumOf(lost, ({ seconds }) => seconds) };
  const byOutcome = (outcome: string) => lost.filter((run) => run.outcome === outcome).length;
  const all = {
    ...sums,
    coreLost: sumOf(lost, (run) => Math.round(run.seconds * coresOf(job, run))),
    requeued: byOutcome("requeued"),
    held: byOutcome("held"),
  };
  add(RESTARTS, lost.at(-1)?.end ?? job.since, { system: job.system, ...labelOf(job) }, all, job.id);
}

export function addEvidence(
  job: Job,
  rules: JobRules,
  add: AddToTotals,
  wants: (aggregate: Aggregate) => boolean,
): void {
  if (wants(WORKLOADS)) addWorkload(job, rules, add);
  if (wants(FAST_FAILURES)) addFastFailures(job, rules, add);
  if (job.state === "Held" && wants(HOLDS)) addHold(job, add);
  if (wants(ENDED_HOLDS)) addEndedHolds(job, add);
  if (job.runs.length >= LOOP_RUNS.unfinished && wants(RESTARTS)) addRestarts(job, add);
}
