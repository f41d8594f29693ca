import { HOLDING_CHECKPOINT, isRemoval, isStart, type JobRecord, onStampClock, showsRunning } from "./facts.ts";
import { eventTimes } from "./summary.ts";

export type Place = "queued" | "running" | "absent";

/** A Q record of a job that is this much older than the log is an old job changing queue. */
const OLD_JOB_SECONDS = 60;

export interface ImpliedStep {
  time: number;
  type: "Q" | "S";
}

/** A log opens in mid-stream, so a job may have entered the queue, or started, with no record of it. */
export function impliedSteps(records: readonly JobRecord[], logStart: number): ImpliedStep[] {
  const [first] = records;
  if (!first) return [];
  const steps: ImpliedStep[] = [];
  const created = firstDefined(records, (record) => onStampClock(record, record.ctime ?? record.qtime));
  let entry = first.at;
  if (first.type !== "Q" || (created !== undefined && created < logStart - OLD_JOB_SECONDS)) {
    entry = Math.min(created ?? Number.NEGATIVE_INFINITY, first.at);
    steps.push({ time: entry, type: "Q" });
  }

  const firstStart = records.findIndex((record) => isStart(record.type));
  const unstarted = firstStart === -1 ? records : records.slice(0, firstStart);
  const firstProof = unstarted.findIndex(showsUnseenStart);
  if (firstProof !== -1) {
    const since =
      firstDefined(unstarted.filter(showsUnseenStart), (record) => onStampClock(record, record.start)) ?? entry;
    steps.push({ time: Math.max(entry, Math.min(since, eventTimes(records)[firstProof] ?? since)), type: "S" });
  }
  return steps;
}

function showsUnseenStart({ type, start }: JobRecord): boolean {
  return type === "R" || type === HOLDING_CHECKPOINT || showsRunning(type) || (type === "E" && Boolean(start));
}

function firstDefined<T>(records: readonly JobRecord[], value: (record: JobRecord) => T | undefined): T | undefined {
  for (const record of records) {
    const found = value(record);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** The one D, A or M that takes the job out of the queue: a deleted job holds its cores until its E, if one comes. */
export function finalRemoval(records: readonly JobRecord[]): JobRecord | undefined {
  const last = records.findLast(({ type }) => type === "Q" || type === "E" || isStart(type) || isRemoval(type));
  return last && isRemoval(last.type) ? last : undefined;
}

export function placeAfter(place: Place, type: string): Place {
  if (type === "Q") return place === "absent" ? "queued" : place;
  if (isStart(type)) return "running";
  if (type === "E" || place === "absent") return "absent";
  if (type === "R" || type === HOLDING_CHECKPOINT) return "queued";
  return showsRunning(type) ? "running" : place;
}
