import type { Run, RunOutcome } from "../../../core/job.ts";
import { HOLDING_CHECKPOINT, isStart, type JobRecord, type JobValues } from "./facts.ts";
import type { Summary } from "./summary.ts";

export interface PbsRun extends Run {
  cpuSeconds: number | null;
}

const SIGNAL_BASE = 256;

/** The server's own exit statuses, less those to which Torque and PBS Pro give different meanings. */
const SERVER_EXITS = new Map<number | undefined, string>([
  [-1, "The job could not be launched"],
  [-2, "The job could not be launched"],
  [-3, "The launch failed and is retried"],
  [-4, "Aborted when its node restarted"],
  [-24, "Used more CPUs than requested"],
  [-25, "Used more CPUs than requested"],
  [-26, "Used more virtual memory than requested"],
  [-27, "Used more memory than requested"],
  [-28, "Used more CPU time than requested"],
  [-29, "Ran longer than its walltime"],
]);

/** PBS reports death by signal n as 256 + n. */
export function exitSignalOf(exit: number | undefined): number | null {
  return exit !== undefined && exit > SIGNAL_BASE && exit < SIGNAL_BASE + 128 ? exit - SIGNAL_BASE : null;
}

export function newRun(site: string, start: number | null, values: JobValues): PbsRun {
  return {
    site,
    machine: values.machine ?? null,
    start,
    end: null,
    outcome: null,
    seconds: 0,
    waitedSeconds: null,
    exitCode: null,
    exitSignal: null,
    imageSizeKb: null,
    cores: values.cores ?? null,
    gpus: values.gpus ?? null,
    reason: null,
    cpuSeconds: null,
  };
}

export function endRun(run: PbsRun, end: number, outcome: RunOutcome | null, values: JobValues): void {
  run.start = values.start || run.start;
  run.end = end;
  run.outcome = outcome;
  run.seconds = values.wall ?? (values.start === 0 ? 0 : Math.max(0, end - (run.start ?? end)));
  run.machine = values.machine ?? run.machine;
  run.cores = values.cores ?? run.cores;
  run.gpus = values.gpus || (run.gpus ?? values.gpus ?? null);
  run.reason = SERVER_EXITS.get(values.exit) ?? null;
  run.cpuSeconds = values.cpu ?? null;
  run.exitCode = values.exit ?? null;
  run.exitSignal = exitSignalOf(values.exit);
  run.imageSizeKb = values.virtualKb ?? null;
}

export function finalOutcome(state: string, exit: number | undefined): RunOutcome | null {
  if (state === "Removed") return "removed";
  return exit === undefined ? null : exit === 0 ? "succeeded" : "failed";
}

/**
 * A job's attempts. Only R and E end one: Torque repeats S while a launch fails, and a job that resumes from a
 * checkpoint reports its usage from before it too. An R or E with the same start as the previous attempt
 * updates that attempt, so that none is counted twice.
 */
export function runsOf(records: readonly JobRecord[], times: readonly number[], job: Summary, site: string): PbsRun[] {
  const runs: PbsRun[] = [];
  let open = false;
  /** Added to a stamp, gives a time on the clock of the run's start, whatever the zone. */
  let drift = 0;
  let queuedAt = job.changes[0]?.state === "Idle" ? job.changes[0].at : undefined;

  for (const [index, record] of records.entries()) {
    const { type } = record;
    const time = times[index] ?? record.at;
    let run = runs.at(-1);
    if (isStart(type)) {
      if (open && run && (type === "T" || records[index - 1]?.type === HOLDING_CHECKPOINT)) continue;
      if (open) runs.pop();
      run = newRun(site, record.start || time + drift, record);
      drift = (run.start ?? time) - time;
      run.waitedSeconds = queuedAt === undefined ? null : Math.max(0, time - queuedAt);
      runs.push(run);
      open = true;
    } else if (type === "R" || type === "E") {
      const isRepeat = run !== undefined && !open && (record.start ?? run.start) === run.start;
      const neverRan = record.start === 0 && record.exit === 0;
      queuedAt = time;
      if (!open && (neverRan || (isRepeat && type === "R" && record.start === undefined))) continue;
      if (!run || !(open || isRepeat)) {
        run = newRun(site, null, record);
        const queued = runs.length === 0 ? job.submitted : undefined;
        if (record.start && queued !== undefined) run.waitedSeconds = Math.max(0, record.start - queued);
        runs.push(run);
      }
      const outcome = record === job.closing ? finalOutcome(job.state, record.exit) : "requeued";
      const isSettled = isRepeat && run.outcome !== "requeued";
      if (!isSettled) endRun(run, record.end ?? time + drift, outcome, record);
      open = false;
    }
  }
  const last = runs.at(-1);
  if (last && open && job.state === "Removed") endRun(last, (job.changes.at(-1)?.at ?? 0) + drift, "removed", {});
  if (last?.outcome === "removed") last.reason ??= records.findLast(({ reason }) => reason)?.reason ?? null;
  return runs;
}
