import type { StateChange } from "../../../core/job.ts";
import {
  HOLDING_CHECKPOINT,
  isMain,
  isRemoval,
  isStart,
  type JobRecord,
  type JobValues,
  type LiveState,
  onStampClock,
  showsRunning,
} from "./facts.ts";

/** What is known of a job, before it is put in the form that all systems share. */
export interface Summary {
  state: LiveState;
  changes: StateChange[];
  submitted: number | undefined;
  started: number | undefined;
  ended: number | undefined;
  /** The latest of each name and request. */
  latest: JobValues;
  /** Where the exit status and usage come from. */
  closing: JobValues | undefined;
}

function stateAfter(state: LiveState, record: JobRecord, isParent: boolean): LiveState {
  const { type } = record;
  if (type === "Q") return state === "Running" ? state : "Idle";
  if (isStart(type)) return "Running";
  // Before 2018, PBS Pro wrote `start=0` for every array's parent.
  const neverRan = record.start === 0 && record.exit === 0 && !isParent;
  if (type === "E") return state === "Removed" || neverRan ? "Removed" : "Completed";
  if (type === "R") return state === "Running" || state === "Held" ? "Idle" : state;
  if (type === HOLDING_CHECKPOINT) return state === "Idle" || state === "Running" ? "Held" : state;
  if (isRemoval(type)) return state === "Completed" ? state : "Removed";
  return state === "Idle" && showsRunning(type) ? "Running" : state;
}

export function takeLatest(into: JobValues, from: JobValues): void {
  into.user = from.user ?? into.user;
  into.group = from.group ?? into.group;
  into.account = from.account ?? into.account;
  into.queue = from.queue ?? into.queue;
  into.name = from.name ?? into.name;
  into.cores = from.cores ?? into.cores;
  into.gpus = from.gpus || (into.gpus ?? from.gpus);
  into.wallAsked = from.wallAsked ?? into.wallAsked;
  into.memoryAskedKb = from.memoryAskedKb ?? into.memoryAskedKb;
}

/** A job's times never go back, even where the server's clock did. */
export function eventTimes(records: readonly JobRecord[]): number[] {
  let time = Number.NEGATIVE_INFINITY;
  return records.map((record) => {
    time = Math.max(time, record.at);
    return time;
  });
}

/** Of a job that is older than the log, the first record tells when it was queued and when it started. */
function changesBefore(first: JobRecord | undefined): StateChange[] {
  if (!first || first.type === "Q") return [];
  const changes: StateChange[] = [];
  const started = first.type === "S" ? undefined : onStampClock(first, first.start);
  const created = onStampClock(first, first.ctime ?? first.qtime);
  if (created !== undefined) changes.push({ state: "Idle", at: Math.min(created, started ?? created, first.at) });
  if (started !== undefined) changes.push({ state: "Running", at: Math.min(started, first.at) });
  return changes;
}

export function summarize(records: readonly JobRecord[], times: readonly number[], isParent: boolean): Summary {
  const changes = changesBefore(records[0]);
  const latest: JobValues = {};
  let state: LiveState = "Idle";
  let closing: JobRecord | undefined;
  let ctime: number | undefined;
  let qtime: number | undefined;
  let firstQueued: number | undefined;
  let started: number | undefined;
  let closed: number | undefined;
  let removed: number | undefined;

  for (const [index, record] of records.entries()) {
    const { type } = record;
    const time = times[index] ?? record.at;
    state = stateAfter(state, record, isParent);
    if (changes.at(-1)?.state !== state) changes.push({ state, at: time });
    if (isMain(type)) {
      takeLatest(latest, record);
      ctime ??= record.ctime;
      qtime ??= record.qtime;
    }
    if (type === "Q") firstQueued ??= time;
    else if (isStart(type)) started = record.start || time;
    else if (isMain(type)) started = record.start || started;
    else if (isRemoval(type)) removed = time;
    if (type === "E") {
      closing = record;
      closed = record.end ?? time;
    } else if (type === "Q" || isStart(type)) closing = undefined;
  }
  const ended = closing ? closed : state === "Removed" ? removed : undefined;
  return { state, changes, submitted: ctime ?? qtime ?? firstQueued, started, ended, latest, closing };
}
