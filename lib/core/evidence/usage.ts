import { bucketName } from "../histogram.ts";
import type { Job, Run } from "../job.ts";
import type { JobRules } from "../job-rules.ts";
import type { Sums } from "../totals.ts";

/** What can be said of one job by itself. Each set of these has a row of its own, and so samples of its own. */
export const TRAITS = {
  failed: "F",
  spareMemory: "m",
  overMemory: "M",
  spareWalltime: "w",
  overWalltime: "W",
  idleCpus: "c",
} as const;

/** The letters of the histograms of megabytes and of seconds. */
export const MEMORY_USED = "m";
export const WALLTIME_USED = "t";

/** Using less than this share of a request is a waste. */
export const SPARE_BELOW = { memory: 0.5, walltime: 0.25, cpus: 0.5 } as const;

/** A shorter run is mostly start-up, and says little about its use of the processor. */
const LEAST_CPU_RUN_SECONDS = 600;

/** Only PBS logs state a time limit. */
export type LimitedJob = Job & { requestedWallSeconds?: number | null };

export interface Usage {
  requests: Record<"memoryMb" | "cpus" | "wallSeconds", string>;
  traits: string;
  sums: Sums;
}

/** HTCondor's total covers all of a job's runs, and is 0 where nothing was measured. */
function busyCpus({ runs, cpuSeconds, cpusUsed }: Job, { seconds }: Run): number | null {
  return cpuSeconds && runs.length === 1 ? cpuSeconds / seconds : cpusUsed;
}

/** How a job's latest run compares with what it asked for. A run that failed early shows nothing of its needs. */
export function usageOf(job: LimitedJob, run: Run, rules: JobRules): Usage {
  const succeeded = run.outcome === "succeeded";
  const memory = Math.round(job.memoryRequestedMb ?? 0);
  const walltime = job.requestedWallSeconds ?? 0;
  const cpus = job.cpusRequested || 1;
  const sums: Sums = { jobs: 1, seconds: run.seconds };
  let traits = run.outcome === "failed" ? TRAITS.failed : "";

  const usedMb = Math.ceil(job.memoryUsedMb ?? 0);
  if (memory > 0 && (usedMb > memory || (run.outcome === "held" && rules.isMemoryHold(job)))) {
    traits += TRAITS.overMemory;
    sums.overMemory = 1;
    sums[bucketName(MEMORY_USED, Math.max(usedMb, memory))] = 1;
  } else if (memory > 0 && succeeded && usedMb > 0) {
    if (usedMb <= memory * SPARE_BELOW.memory) traits += TRAITS.spareMemory;
    sums[bucketName(MEMORY_USED, usedMb)] = 1;
  }

  if (walltime > 0 && (succeeded || run.seconds >= walltime)) {
    if (!succeeded) traits += TRAITS.overWalltime;
    else if (run.seconds <= walltime * SPARE_BELOW.walltime) traits += TRAITS.spareWalltime;
    sums[bucketName(WALLTIME_USED, run.seconds)] = 1;
  }

  const busy = succeeded && run.seconds >= LEAST_CPU_RUN_SECONDS ? busyCpus(job, run) : null;
  if (busy !== null) {
    if (busy < cpus * SPARE_BELOW.cpus) traits += TRAITS.idleCpus;
    Object.assign(sums, { cpuJobs: 1, cpuWall: run.seconds, cpu: Math.round(busy * run.seconds) });
  }
  if (!succeeded) Object.assign(sums, { stopped: 1, lost: run.seconds });
  return { requests: { memoryMb: String(memory), cpus: String(cpus), wallSeconds: String(walltime) }, traits, sums };
}
