import type { Run } from "../../../core/job.ts";
import { sumOf } from "../../../core/rows.ts";
import type { Attempt, Step } from "./facts.ts";
import { outcomeOf } from "./states.ts";

export interface SlurmRun extends Run {
  cpuSeconds: number | null;
  memoryKb: number | null;
}

/** The states that say more than the outcome does. */
const REASONS = new Map([
  ["PREEMPTED", "Preempted"],
  ["NODE_FAIL", "A node failed"],
  ["BOOT_FAIL", "A node failed to boot"],
  ["TIMEOUT", "Reached its time limit"],
  ["OUT_OF_MEMORY", "Ran out of memory"],
  ["DEADLINE", "Reached its deadline"],
]);

/** Slurm prints `0:0` for most ways to fail, and `0:125`, which is no signal, for running out of memory. */
function exitOf({ state, exitCode, exitSignal }: Attempt): Pick<Run, "exitCode" | "exitSignal"> {
  if (exitSignal)
    return { exitCode: null, exitSignal: state === "OUT_OF_MEMORY" && exitSignal === 125 ? null : exitSignal };
  return { exitCode: exitCode ?? (state === "COMPLETED" ? 0 : null), exitSignal: null };
}

function wallOf({ wallSeconds, start, end }: Attempt): number {
  return wallSeconds ?? (start !== undefined && end !== undefined ? Math.max(0, end - start) : 0);
}

/** A step is listed again by each poll, and its figures only grow. */
function measuredBy(rows: readonly Attempt[], steps: readonly Step[]) {
  const cpuOfStep = new Map<string, number>();
  let memoryKb = 0;
  for (const step of steps) {
    if (!rows.some(({ submit, start }) => step.of === submit || step.of === start || step.of === 0)) continue;
    cpuOfStep.set(step.name, Math.max(step.cpuSeconds, cpuOfStep.get(step.name) ?? 0));
    memoryKb = Math.max(memoryKb, step.memoryKb);
  }
  const cpuSeconds = sumOf(cpuOfStep.values(), (seconds) => seconds) || sumOf(rows, (row) => row.cpuSeconds);
  return { cpuSeconds: Math.round(cpuSeconds * 1000) / 1000 || null, memoryKb: memoryKb || null };
}

/** `rows` are several only for a job that was resized. Its cores and GPUs are then means, which keep its usage. */
function runOf(rows: Attempt[], isLast: boolean, steps: readonly Step[], site: string): SlurmRun {
  const [first, last] = [rows[0], rows.at(-1)] as [Attempt, Attempt];
  const ending = outcomeOf(last.state);
  const wall = sumOf(rows, wallOf);
  const start = first.start ?? (last.end !== undefined && last.wallSeconds !== undefined ? last.end - wall : null);
  const end = ending ? (last.end ?? (start === null ? null : start + wall)) : null;
  const seconds = rows.length > 1 && start !== null && end !== null && end > start ? Math.min(wall, end - start) : wall;
  const mean = (held: (row: Attempt) => number | undefined) => {
    if (rows.length === 1 || seconds === 0 || !ending || held(last) === undefined) return held(last) ?? null;
    return sumOf(rows, (row) => wallOf(row) * (held(row) ?? 0)) / seconds;
  };
  const isRequeued = !isLast && ending !== undefined && ending !== "evicted";
  return {
    site: last.cluster ?? site,
    machine: last.machine ?? null,
    start,
    end,
    outcome: isRequeued ? "requeued" : (ending ?? null),
    seconds: ending ? seconds : 0,
    waitedSeconds: start === null || first.submit === undefined ? null : Math.max(0, start - first.submit),
    ...(ending ? exitOf(last) : { exitCode: null, exitSignal: null }),
    imageSizeKb: null,
    cores: mean(({ cores }) => cores),
    gpus: mean(({ gpus, gpusRequested }) => gpus ?? gpusRequested),
    reason: REASONS.get(last.state) ?? null,
    ...measuredBy(rows, steps),
  };
}

export function runsOf(attempts: readonly Attempt[], steps: readonly Step[], site: string): SlurmRun[] {
  const runs: SlurmRun[] = [];
  let rows: Attempt[] = [];
  for (const [place, attempt] of attempts.entries()) {
    if (!attempt.ran) continue;
    rows.push(attempt);
    const next = attempts[place + 1];
    if (attempt.state === "RESIZING" && next?.ran) continue;
    runs.push(runOf(rows, next === undefined, steps, site));
    rows = [];
  }
  return runs;
}
