/** What a log says of DAGMan itself. `cut` is the last sign of life of a run that never logged its exit. */
export type RunMark =
  | { type: "start"; at: number; id: string | null }
  | { type: "exit"; at: number; code: number | null; error?: string }
  | { type: "id"; id: string }
  /** The start was read month first, before the log showed that the day comes first. */
  | { type: "redated"; at: number }
  | { type: "cut"; at: number }
  | { type: "removed" }
  | { type: "event" };

/** One life of the DAGMan process. A restart keeps the id; a rescue run has a new one. */
export interface DagmanRun {
  id: string | null;
  start: number | null;
  end: number | null;
  /** False while it runs, and if it was killed. */
  exited: boolean;
  exitCode: number | null;
  removed: boolean;
  /** What DAGMan said of its own trouble before it gave up. */
  error?: string;
}

export const WORKFLOW_STATUSES = ["planned", "running", "succeeded", "failed", "removed", "finished"] as const;
export type WorkflowStatus = (typeof WORKFLOW_STATUSES)[number];

const EXIT_ABORTED = 2;
const EXIT_TO_RESTART = 3;

export function runsFrom(marks: readonly RunMark[]): DagmanRun[] {
  const runs: DagmanRun[] = [];
  const open = (id: string | null, start: number | null): DagmanRun => {
    const run = { id, start, end: null, exited: false, exitCode: null, removed: false };
    runs.push(run);
    return run;
  };
  for (const mark of marks) {
    const run = mark.type === "start" ? open(mark.id, mark.at) : (runs.at(-1) ?? open(null, null));
    if (mark.type === "id") run.id = mark.id;
    if (mark.type === "redated") run.start = mark.at;
    if (mark.type === "exit" && mark.error) run.error = mark.error;
    if (mark.type === "removed") run.removed = true;
    if (mark.type === "cut" && !run.exited) run.end = mark.at;
    if (mark.type === "exit") Object.assign(run, { end: mark.at, exited: true, exitCode: mark.code });
  }
  return runs;
}

function combine(first: DagmanRun, second: DagmanRun): DagmanRun {
  const ending = first.exited || second.end === null ? first : second;
  return {
    ...(second.error && { error: second.error }),
    ...ending,
    id: first.id ?? second.id,
    start: first.start ?? second.start,
    exitCode: first.exitCode ?? second.exitCode,
    removed: first.removed || second.removed,
  };
}

/** Pairs each run of `first` with the next one of `second` that has its id and is `close` to it, if any. */
function pairRuns(first: readonly DagmanRun[], second: readonly DagmanRun[], toleranceSeconds: number) {
  const unpaired = [...second];
  const pairs = first.map((run): [DagmanRun, DagmanRun | undefined] => {
    const index = unpaired.findIndex(
      (other) =>
        (run.id === null || other.id === null || run.id === other.id) &&
        (run.start === null || other.start === null || Math.abs(run.start - other.start) <= toleranceSeconds),
    );
    return [run, index === -1 ? undefined : unpaired.splice(index, 1)[0]];
  });
  return { pairs, unpaired };
}

/** Two accounts of a workflow's runs as one, oldest first. Where both tell of a run, the first is believed. */
export function mergeRuns(
  first: readonly DagmanRun[],
  second: readonly DagmanRun[],
  toleranceSeconds: number,
): DagmanRun[] {
  const { pairs, unpaired } = pairRuns(first, second, toleranceSeconds);
  const runs = [...pairs.map(([run, other]) => (other ? combine(run, other) : run)), ...unpaired];
  return runs.sort((a, b) => (a.start ?? 0) - (b.start ?? 0));
}

const ZONE_STEP_SECONDS = 900;
const LARGEST_ZONE_ERROR_SECONDS = 26 * 3600;

/**
 * What must be added to the times of `.dagman.out`, which names no zone, to agree with `jobstate.log`, which needs
 * none. It is zero when the zone setting is right.
 */
export function zoneError(jobstate: readonly DagmanRun[], dagman: readonly DagmanRun[]): number {
  for (const [run, other] of pairRuns(jobstate, dagman, LARGEST_ZONE_ERROR_SECONDS).pairs) {
    if (run.start === null || other?.start == null) continue;
    const error = Math.round((run.start - other.start) / ZONE_STEP_SECONDS) * ZONE_STEP_SECONDS + 0;
    if (Math.abs(run.start - other.start - error) <= 60) return error;
  }
  return 0;
}

export function shiftRun(run: DagmanRun, seconds: number): DagmanRun {
  const shift = (time: number | null) => (time === null ? null : time + seconds);
  return { ...run, start: shift(run.start), end: shift(run.end) };
}

export function statusAfter(run: DagmanRun | undefined): WorkflowStatus {
  if (!run) return "planned";
  if (run.removed || run.exitCode === EXIT_ABORTED) return "removed";
  if (!run.exited || run.exitCode === EXIT_TO_RESTART) return "running";
  // Pegasus 2 did not log DAGMan's exit code.
  if (run.exitCode === null) return "finished";
  return run.exitCode === 0 ? "succeeded" : "failed";
}

/**
 * The DAGMan jobs that gave up, and when. DAGMan then removes its nodes' jobs without logging their ends.
 * The empty id stands for events whose log does not name the DAGMan job.
 */
export function abandonedRuns(runs: readonly DagmanRun[]): Map<string, number | null> {
  const last = new Map(
    runs.flatMap((run): [string, DagmanRun][] => [
      [run.id ?? "", run],
      ["", run],
    ]),
  );
  const abandoned = [...last].filter(([, run]) => ["removed", "failed"].includes(statusAfter(run)));
  return new Map(abandoned.map(([id, run]) => [id, run.end]));
}
