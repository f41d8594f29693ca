import type { Job } from "../../core/job.ts";

/** Seconds. The percentiles are by nearest rank, so each is the time of some job. */
export interface Spread {
  count: number;
  total: number;
  min: number;
  median: number;
  p90: number;
  max: number;
  mean: number;
}

/** Each is null if no job has such a time. */
export interface Timings {
  /** From submit to first start. */
  wait: Spread | null;
  /** Of the run that ended the job. */
  run: Spread | null;
  /** From submit to end. */
  turnaround: Spread | null;
}

function spreadOf(seconds: number[]): Spread | null {
  if (seconds.length === 0) return null;
  const sorted = Float64Array.from(seconds).sort();
  const rank = (percent: number) => sorted[Math.max(0, Math.ceil((percent * sorted.length) / 100) - 1)] ?? 0;
  const total = seconds.reduce((sum, each) => sum + each, 0);
  const count = seconds.length;
  return { count, total, min: rank(0), median: rank(50), p90: rank(90), max: rank(100), mean: total / count };
}

/** A job whose log lacks one end of a span is left out of that span, rather than counted as 0. */
export function timingsOf(jobs: Iterable<Job>): Timings {
  const [wait, run, turnaround]: [number[], number[], number[]] = [[], [], []];
  for (const { submitted, started, ended, runs } of jobs) {
    if (submitted !== null && started !== null) wait.push(Math.max(0, started - submitted));
    if (submitted !== null && ended !== null) turnaround.push(Math.max(0, ended - submitted));
    const last = runs.at(-1);
    if (ended !== null && last && last.start !== null && last.end !== null) run.push(last.seconds);
  }
  return { wait: spreadOf(wait), run: spreadOf(run), turnaround: spreadOf(turnaround) };
}
