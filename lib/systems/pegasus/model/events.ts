/** One state change of a node, from `jobstate.log` or `.dagman.out`. Fields that the log does not give are absent. */
export interface NodeEvent {
  at: number;
  state: string;
  /** The scheduler's `cluster.proc`. */
  id?: string;
  code?: number;
  site?: string;
  sequence?: number;
  /** The id of the DAGMan job that logged it. */
  run?: string;
  /** Why the job was held, or its submission refused. */
  reason?: string;
}

/** A line of `.dagman.out` about one node, before the repeats that a recovery prints are dropped. */
export type DagmanLine = (
  | { type: "event" | "verdict" | "other"; event: NodeEvent }
  | { type: "hold-reason"; reason: string }
) & {
  /** Which of the file's recovery blocks it is in. */
  recovery?: number;
};

/** DAGMan died or was stopped, and in recovery printed its job log again, mixed with the events that it missed. */
export function withoutRepeats(lines: readonly DagmanLine[]): NodeEvent[] {
  const events: NodeEvent[] = [];
  const applied = new Map<string, number>();
  let seenInBlock = new Map<string, number>();
  let block: number | undefined;
  let repeating = false;
  for (const line of lines) {
    if (line.recovery !== block) [block, seenInBlock, repeating] = [line.recovery, new Map(), false];
    if (line.type === "event") {
      const key = `${line.event.id} ${line.event.state}`;
      const occurrence = (seenInBlock.get(key) ?? 0) + 1;
      seenInBlock.set(key, occurrence);
      repeating = block !== undefined && occurrence <= (applied.get(key) ?? 0);
      if (!repeating) applied.set(key, (applied.get(key) ?? 0) + 1);
    }
    if (repeating && line.type !== "other") continue;
    const last = events.at(-1);
    if (line.type !== "hold-reason") events.push(line.event);
    else if (last?.state === "JOB_HELD") events[events.length - 1] = { ...last, reason: line.reason };
  }
  return withoutSecondLines(events);
}

/** DAGMan tells of a skipped node, and from version 25 of a refused submission, both in words and as an event. */
function withoutSecondLines(events: readonly NodeEvent[]): NodeEvent[] {
  const kept: NodeEvent[] = [];
  let before = "";
  for (const event of events) {
    const isSecond = ["PRESKIP PRESKIP", "SUBMIT_FAILED SUBMIT_FAILURE"].includes(
      [before, event.state].sort().join(" "),
    );
    const first = isSecond ? kept.pop() : undefined;
    kept.push({ ...event, ...first, state: event.state === "SUBMIT_FAILURE" ? "SUBMIT_FAILED" : event.state });
    before = isSecond ? "" : event.state;
  }
  return kept;
}

export function clusterOf(schedId: string): string {
  return schedId.slice(0, schedId.indexOf("."));
}

/** `9.0` for `009` and `000`. */
export function schedIdOf(cluster: string, proc: string): string {
  return `${Number(cluster)}.${Number(proc)}`;
}

/** These happen before there is a job, so an id beside them is that of an earlier attempt. */
export function precedesJob(state: string): boolean {
  return state.startsWith("PRE") || state.startsWith("SUBMIT_FAIL");
}
