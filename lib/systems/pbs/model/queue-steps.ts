import type { QueuedJob, QueueHistory, QueueStep } from "../../../core/queue-state.ts";
import type { Reading } from "../../../core/system.ts";
import {
  HOLDING_CHECKPOINT,
  isMain,
  isRemoval,
  isStart,
  type JobRecord,
  type JobValues,
  onStampClock,
  showsRunning,
} from "./facts.ts";
import { isArrayParent, serverOfId } from "./ids.ts";
import { groupByJob } from "./job.ts";
import { pbsJobs } from "./job-type.ts";
import { mergeRecords } from "./merge.ts";
import { coveredDays, type Gap, missingDays } from "./missing-days.ts";
import { eventTimes, takeLatest } from "./summary.ts";

type Place = "queued" | "running" | "absent";

/** A Q record of a job that is this much older than the log is an old job changing queue. */
const OLD_JOB_SECONDS = 60;

interface ImpliedStep {
  time: number;
  type: "Q" | "S";
}

/** A log opens in mid-stream, so a job may have entered the queue, or started, with no record of it. */
function impliedSteps(records: readonly JobRecord[], logStart: number): ImpliedStep[] {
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
function finalRemoval(records: readonly JobRecord[]): JobRecord | undefined {
  const last = records.findLast(({ type }) => type === "Q" || type === "E" || isStart(type) || isRemoval(type));
  return last && isRemoval(last.type) ? last : undefined;
}

function placeAfter(place: Place, type: string): Place {
  if (type === "Q") return place === "absent" ? "queued" : place;
  if (isStart(type)) return "running";
  if (type === "E" || place === "absent") return "absent";
  if (type === "R" || type === HOLDING_CHECKPOINT) return "queued";
  return showsRunning(type) ? "running" : place;
}

export interface RecordStep extends QueueStep {
  /** None for a step that is only implied. */
  record?: JobRecord;
}

/** A job's way through the queue. One that is last heard of before missing days is taken to have left in them. */
export function queueSteps(
  id: string,
  records: readonly JobRecord[],
  logStart: number,
  gaps: readonly Gap[],
): RecordStep[] {
  if (isArrayParent(id)) return [];
  const times = eventTimes(records);
  const removal = finalRemoval(records);
  const events: { time: number; type: string; record?: JobRecord }[] = impliedSteps(records, logStart);
  for (const [index, record] of records.entries()) {
    events.push({ time: times[index] ?? record.at, type: record === removal ? "E" : record.type, record });
  }
  const last = times.at(-1) ?? logStart;
  const gap = gaps.find(({ from, server }) => from > last && server === serverOfId(id));
  if (gap) events.push({ time: gap.from, type: "E" });
  events.sort((a, b) => (a.time === b.time ? 0 : a.time - b.time));

  const steps: RecordStep[] = [];
  let before: QueuedJob | null = null;
  let values: JobValues = {};
  for (const { time, type, record } of events) {
    const state: Place = placeAfter(before?.state ?? "absent", type);
    if (!before && state === "absent") continue;
    if (!before) values = firstValues(records);
    if (record && isMain(type)) takeLatest(values, record);
    const { user = null, group = null, queue = null, cores = null } = values;
    const after: QueuedJob | null = state === "absent" ? null : { id, state, user, group, queue, cores };
    steps.push({ time, before, after, record });
    before = after;
  }
  return steps;
}

/** Torque names a job's owner and size only once it starts, so a job enters with the first that its records give. */
function firstValues(records: readonly JobRecord[]): JobValues {
  const values: JobValues = {};
  for (const record of records.toReversed()) takeLatest(values, record);
  return values;
}

/** From accounting alone, whose records say more than a job's state changes: a deleted job holds its cores to its E. */
export async function queueHistory(reading: Reading): Promise<QueueHistory | null> {
  const days = await coveredDays(reading.dataset, reading.host);
  if (days.length === 0) return null;
  const start = days.reduce((least, { first }) => Math.min(least, first), Number.POSITIVE_INFINITY);
  const end = days.reduce((most, { last }) => Math.max(most, last), start);
  const gaps = await missingDays(reading.dataset, reading.host, days);
  const steps: QueueStep[] = [];
  for (const [entityId, sources] of reading.facts(pbsJobs)) {
    for (const { domain, files } of groupByJob(sources)) {
      for (const step of queueSteps(entityId + domain, mergeRecords(files), start, gaps)) steps.push(step);
    }
  }
  return { start, end, steps };
}
