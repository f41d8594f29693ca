import { generalReason } from "./evidence/hold-reasons.ts";
import { isFinal, type Job, type Run } from "./job.ts";
import {
  coresOf,
  MAX_RUN_AMOUNT,
  OWNER_DIMENSIONS,
  RUNS_BY_SITE,
  runRow,
  secondsOn,
  siteAmounts,
} from "./job-aggregates.ts";
import { sumOf } from "./rows.ts";
import { type AddToTotals, type Aggregate, type Amounts, periodStart } from "./totals.ts";

export const USAGE_DIMENSIONS = ["system", "site", ...OWNER_DIMENSIONS] as const;

/** Ended runs, by their end. Quarters of an hour, because midnight falls on one in every time zone. */
export const USAGE = {
  name: "usage",
  dimensions: USAGE_DIMENSIONS,
  measures: [...RUNS_BY_SITE.measures, "jobs", "reruns", "lostCoreSeconds", "cpuSeconds", "measuredCoreSeconds"],
  periods: ["quarter", "day", "all"],
  shards: 4,
} as const satisfies Aggregate;

/** For each measure of `USAGE` that can be prorated, its two measures in `RUN_EDGES`. */
export const PRORATED = [
  { measure: "coreSeconds", rate: "cores", began: "coresBegan" },
  { measure: "gpuSeconds", rate: "gpus", began: "gpusBegan" },
  { measure: "lostCoreSeconds", rate: "lostCores", began: "lostBegan" },
] as const;

/**
 * A difference array, from which the runs that cross any moment follow. An ended run adds its cores at its end and
 * subtracts them at its start. Beside them goes cores times start, the start counted from that entry's midnight (UTC).
 * A run within one quarter of an hour cancels out, and so is not stored.
 */
export const RUN_EDGES = {
  name: "edges",
  dimensions: USAGE_DIMENSIONS,
  measures: PRORATED.flatMap(({ rate, began }) => [rate, began]),
  periods: ["quarter", "day"],
  shards: 2,
} as const satisfies Aggregate;

/** The runs that did not succeed, by their end. */
export const LOST_RUNS = {
  name: "lost",
  dimensions: [...USAGE_DIMENSIONS, "outcome", "cause"],
  measures: ["runs", "coreSeconds", "gpuSeconds"],
  periods: ["quarter", "day", "all"],
  shards: 8,
} as const satisfies Aggregate;

/** In the service only: the runs with facts of stored format 1, which had no GPUs. */
export const RUNS_WITHOUT_GPU_FACTS = {
  name: "no-gpu-facts",
  dimensions: ["system"],
  measures: ["runs"],
  periods: ["day"],
  shards: 1,
} as const satisfies Aggregate;

const isLost = ({ outcome }: Run) => outcome === "requeued" || outcome === "evicted" || outcome === "held";

/** CPU time, and the core time that it was measured over. A total for the job counts with its last run. */
function cpuAmounts(job: Job, run: Run): Amounts<typeof USAGE> | null {
  const coreSeconds = (each: Run) => secondsOn(coresOf(job, each), each);
  if (run.cpuSeconds === null) return null;
  if (run.cpuSeconds !== undefined)
    return { cpuSeconds: Math.round(run.cpuSeconds), measuredCoreSeconds: coreSeconds(run) };
  if (!job.cpuSeconds || run !== job.runs.at(-1)) return null;
  return { cpuSeconds: Math.round(job.cpuSeconds), measuredCoreSeconds: sumOf(job.runs, coreSeconds) };
}

function usageAmounts(job: Job, run: Run): Amounts<typeof USAGE> {
  const amounts: Amounts<typeof USAGE> = siteAmounts(job, run);
  const endedJob = !isLost(run) || (run.outcome !== "requeued" && isFinal(job.state) && run === job.runs.at(-1));
  amounts[endedJob ? "jobs" : "reruns"] = 1;
  if (isLost(run)) amounts.lostCoreSeconds = amounts.coreSeconds;
  return Object.assign(amounts, cpuAmounts(job, run));
}

function addEdges(job: Job, run: Run, end: number, add: AddToTotals): void {
  const start = end - run.seconds;
  if (periodStart("quarter", start) === periodStart("quarter", end)) return;
  const cores = Math.round(coresOf(job, run));
  const rates = { cores, gpus: Math.round(run.gpus ?? 0), lostCores: isLost(run) ? cores : 0 };
  if (secondsOn(cores + rates.gpus, run) === MAX_RUN_AMOUNT) return;
  const addEdge = (time: number, sign: 1 | -1) => {
    const amounts: Amounts<typeof RUN_EDGES> = {};
    for (const { rate, began } of PRORATED) {
      amounts[rate] = sign * rates[rate];
      amounts[began] = sign * rates[rate] * Math.round(start - periodStart("day", time));
    }
    add(RUN_EDGES, time, runRow(job, run), amounts);
  };
  addEdge(end, 1);
  addEdge(start, -1);
}

function causeOf({ exitSignal, exitCode, reason }: Run): string {
  const exit = exitSignal ? `signal ${exitSignal}` : exitCode ? `exit code ${exitCode}` : "";
  return [exit, generalReason(reason ?? "")].filter(Boolean).join(": ");
}

export function addUsage(job: Job, add: AddToTotals, wants: (aggregate: Aggregate) => boolean): void {
  for (const run of job.runs) {
    const { end, outcome } = run;
    if (end === null) continue;
    if (wants(USAGE)) add(USAGE, end, runRow(job, run), usageAmounts(job, run));
    if (wants(RUN_EDGES)) addEdges(job, run, end, add);
    if (outcome === null || outcome === "succeeded" || !wants(LOST_RUNS)) continue;
    const { coreSeconds, gpuSeconds = 0 } = siteAmounts(job, run);
    add(LOST_RUNS, end, { ...runRow(job, run), outcome, cause: causeOf(run) }, { runs: 1, coreSeconds, gpuSeconds });
  }
}
