import { naturalKey } from "../../core/entity.ts";
import type { Batch, Member } from "../../core/finish/estimate.ts";
import { finishOf, heldJobs, type Work } from "../../core/finish/outlook.ts";
import { isFinal, JOB_STATES, type JobState } from "../../core/job.ts";
import type { ListedJob } from "../../core/job-type.ts";
import { inParallel } from "../../util/concurrency.ts";
import { isJob, type JobSource, listed, numberOf, submittedAt, wholeJob } from "./job-lists.ts";

/** A search by name reads the unfinished jobs, and at most this many of the latest. */
export const MOST_SEARCHED = 20_000;
/** It ends once it has passed this many jobs in a row that do not match. */
const SEARCH_GAP = 1000;
/** Jobs of one name are another batch if none was in the system for this long before them. */
const BATCH_GAP_SECONDS = 3600;

interface JobThen extends Member {
  row: ListedJob;
  state: JobState;
  since: number;
}

/** The job as it stood at `at`. Its row tells that, unless it has changed since and has been held or run again. */
async function jobAt(source: JobSource, row: ListedJob, at: number): Promise<JobThen> {
  const by = (time: number | null) => (time !== null && time <= at ? time : null);
  const isPlain = row.starts <= 1 && row.heldSeconds === 0 && row.state !== "Held";
  const wasEvicted = row.starts > 0 && row.state !== "Running" && row.state !== "Completed";
  if (row.since <= at ? row.starts <= 1 : isPlain && !wasEvicted) {
    const started = by(row.started);
    const state = row.since <= at ? row.state : started === null ? "Idle" : "Running";
    const since = by(row.since) ?? started ?? submittedAt(row);
    return { row, state, since, started, ended: isFinal(state) ? since : null };
  }
  const changes = (await wholeJob(source, row))?.changes.filter((change) => change.at <= at) ?? [];
  const { state, at: since } = changes.at(-1) ?? { state: "Idle", at: submittedAt(row) };
  const started = changes.find((change) => change.state === "Running")?.at ?? null;
  return { row, state, since, started, ended: isFinal(state) ? since : null };
}

/** Splits jobs, in the order of submission, wherever all before had long been over. */
export function busySpans(rows: readonly ListedJob[]): ListedJob[][] {
  const spans: ListedJob[][] = [];
  let busyUntil = Number.NEGATIVE_INFINITY;
  for (const row of rows.toSorted((a, b) => submittedAt(a) - submittedAt(b))) {
    if (submittedAt(row) > busyUntil + BATCH_GAP_SECONDS) spans.push([]);
    spans.at(-1)?.push(row);
    busyUntil = Math.max(busyUntil, isFinal(row.state) ? row.since : Number.POSITIVE_INFINITY);
  }
  return spans;
}

/** The latest batch among `rows` as it stood at `at`, with its held jobs apart. */
export async function batchAt(source: JobSource, rows: readonly ListedJob[], at: number) {
  const span = busySpans(rows.filter((row) => submittedAt(row) <= at)).at(-1) ?? [];
  const jobs = await inParallel(span, (row) => jobAt(source, row, at));
  const limits = span.map((row) => source.type.rules.requested(row).walltime ?? 0);
  const batch: Batch = {
    at,
    submitted: span[0] ? submittedAt(span[0]) : at,
    members: jobs.filter(({ state }) => state !== "Held"),
    walltime: limits.includes(0) ? 0 : limits.reduce((longest, limit) => Math.max(longest, limit), 0),
  };
  return { batch, jobs };
}

/** Null if none of `rows` had been submitted by `at`. */
export async function batchWork(source: JobSource, name: string, rows: readonly ListedJob[], at: number) {
  const { batch, jobs } = await batchAt(source, rows, at);
  if (jobs.length === 0) return null;
  const finish = finishOf(
    batch,
    jobs.reduce((latest, { since }) => Math.max(latest, since), batch.submitted),
  );
  const held = jobs.filter(({ state }) => state === "Held");
  const ended = jobs.filter((job) => job.ended !== null);
  const failed = ended.filter(({ row }) => row.state === "Removed" || row.exitCode || row.exitSignal);
  const work: Work = {
    host: source.host,
    name,
    user: jobs[0]?.row.user ?? null,
    jobs: { total: jobs.length, ended: ended.length, failed: failed.length },
    ...finish,
    ...(held[0] && finish.outlook === "stalled" && { endsAt: null }),
    ...(held[0] && { outlook: "held", reason: heldJobs(held.length, "job", held[0].row.holdReason) }),
  };
  return work;
}

/** The jobs of a cluster or an array, and whether its parent shows that more may be to come. */
export async function jobsNumbered(source: JobSource, number: string) {
  const rows: ListedJob[] = [];
  let hasOpenParent = false;
  for await (const row of listed(source, { prefix: naturalKey(number) })) {
    if (isJob(source, row)) rows.push(row);
    else hasOpenParent ||= !isFinal(row.state);
  }
  return { rows, hasOpenParent };
}

/**
 * The unfinished jobs that match, and those of the latest that do. With `broad`, as where any job of a user matches,
 * the search ends soon after the oldest that was not over at `at`.
 */
export async function jobsMatching(
  source: JobSource,
  matches: (row: ListedJob) => boolean,
  at: number,
  broad?: "open-now" | "open-then",
) {
  const isBroad = broad !== undefined;
  const found = new Map<string, ListedJob>();
  const take = (row: ListedJob) => {
    const isMatch = submittedAt(row) <= at && matches(row) && isJob(source, row);
    if (isMatch) found.set(`${row.id} ${row.submitted}`, row);
    return isMatch;
  };
  const unfinished = JOB_STATES.filter((state) => !isFinal(state));
  await inParallel(unfinished, async (state) => {
    for await (const row of listed(source, { state })) take(row);
  });
  if (broad === "open-now" && found.size === 0) return [];
  const oldest = [...found.values()].reduce((first, row) => Math.min(first, submittedAt(row)), at);
  // A search by name goes on until it has found something.
  let [searched, gap] = [0, isBroad || found.size > 0 ? 0 : Number.NEGATIVE_INFINITY];
  for await (const row of listed(source, { descending: true })) {
    if (submittedAt(row) > at) continue;
    const isMatch = take(row);
    const isWanted = isMatch && (!isBroad || row.since > at);
    gap = isWanted || submittedAt(row) > oldest ? 0 : gap + 1;
    if (++searched === MOST_SEARCHED || gap === SEARCH_GAP) break;
  }
  return [...found.values()];
}

/** Groups jobs into clusters and arrays, and the others by user and name. */
export function inBatches(rows: readonly ListedJob[]): { name: string; rows: ListedJob[] }[] {
  const sharing = new Map<string, number>();
  for (const { id } of rows) sharing.set(numberOf(id), (sharing.get(numberOf(id)) ?? 0) + 1);
  const batches = new Map<string, { name: string; rows: ListedJob[] }>();
  for (const row of rows) {
    const number = numberOf(row.id);
    const name = number && sharing.get(number) !== 1 ? number : (row.name ?? "jobs with no name");
    const key = name === number ? name : `${row.user} ${name}`;
    const batch = batches.get(key) ?? { name, rows: [] };
    batches.set(key, batch);
    batch.rows.push(row);
  }
  return [...batches.values()];
}
