import { timeLeft } from "../../lib/core/finish/estimate.ts";
import type { Range } from "../../lib/core/finish/range.ts";
import { isFinal } from "../../lib/core/job.ts";
import type { ListedJob } from "../../lib/core/job-type.ts";
import { readInputs } from "../../lib/offline/read.ts";
import { batchAt } from "../../lib/questions/forecast/batches.ts";
import { type JobSource, listed, numberOf, submittedAt } from "../../lib/questions/forecast/job-lists.ts";
import { QueueHistory } from "../../lib/questions/forecast/queue-history.ts";
import { HIGHEST_RANK, queuedWith, requestsOf, Waits } from "../../lib/questions/forecast/waits.ts";
import { JOB_TYPES } from "../../lib/systems/index.ts";
import { UTC } from "../../lib/util/zone.ts";
import { accountingLines, DELETED_EXIT, readPlainOrGzipped, readSwf } from "./trace.ts";

const PERCENTS_ENDED = [10, 25, 50, 75, 90];
const HOURS_AFTER_SUBMISSION = [0.25, 1, 4, 16, 64];

/** A log as the product's own readers give it. */
export interface ReadTrace {
  source: JobSource;
  /** In the order of their ids. */
  rows: ListedJob[];
  scoreFrom: number;
  batchOf(row: ListedJob): string;
}

export type Answer = Range & { job: string };

export async function readLog(bytes: Buffer, system: string, scoreFrom: number): Promise<ReadTrace> {
  const open = async function* () {
    for (let at = 0; at < bytes.length; at += 1 << 20) yield bytes.subarray(at, at + (1 << 20));
  };
  const input = { path: "trace.log", size: bytes.length, modified: Date.now() / 1000, named: true, open };
  const { dataset, host } = await readInputs([input], { zone: UTC });
  const type = JOB_TYPES.find((candidate) => candidate.system === system);
  if (!type) throw new Error(`No system ${system}`);
  const source = { dataset, type, host };
  const rows: ListedJob[] = [];
  for await (const row of listed(source, {})) rows.push(row);
  return { source, rows, scoreFrom, batchOf: (row) => row.name ?? numberOf(row.id) };
}

/** An SWF trace, by way of PBS accounting, or an HTCondor log (`*.log`, `*.log.gz`) stamped in UTC. */
export function readTrace(path: string, bareQ = false): Promise<ReadTrace> {
  if (/\.log(\.gz)?$/.test(path)) return readLog(readPlainOrGzipped(path), "condor", 0);
  const { jobs, scoreFrom } = readSwf(path);
  return readLog(Buffer.from(accountingLines(jobs, bareQ).join("")), "pbs", scoreFrom);
}

/**
 * Forecasts the wait of each job that ran, as it is queued. Where the log does not yet describe it, its owner states
 * its user, cores and wall time, unless it is to stay `anonymous`.
 */
export async function waitAnswers({ source, rows, scoreFrom }: ReadTrace, anonymous = false): Promise<Answer[]> {
  const { type } = source;
  const jobs = rows.toSorted((a, b) => submittedAt(a) - submittedAt(b));
  const [first, last] = [jobs.find((job) => submittedAt(job) >= scoreFrom), jobs.at(-1)];
  if (!first || !last) return [];
  const waits = new Waits(await QueueHistory.read(source, submittedAt(first), submittedAt(last)));
  const queued = new Map<string, number>();
  return jobs.flatMap((job) => {
    const [at, together] = [submittedAt(job), queuedWith(type, job)];
    const rank = queued.get(together) ?? 0;
    queued.set(together, Math.min(HIGHEST_RANK, rank + 1));
    if (at < scoreFrom || job.started === null) return [];
    const { request, waitsAs } = requestsOf(type, job);
    const { range } = waits.ofJob(waitsAs, anonymous ? {} : request, at, rank, at);
    return { job: numberOf(job.id), ...(range ?? { p50: 0, p90: 0 }) };
  });
}

/** Each batch at set shares of its jobs ended and set times after its submission, with the time that it had left. */
export async function* batchQuestions({ source, rows, scoreFrom, batchOf }: ReadTrace, leastJobs = 50) {
  const batches = new Map<string, ListedJob[]>();
  for (const row of rows) {
    const members = batches.get(batchOf(row)) ?? [];
    batches.set(batchOf(row), members);
    members.push(row);
  }
  for (const [name, members] of batches) {
    const deleted = members.filter(({ state, exitCode }) => state === "Removed" || exitCode === DELETED_EXIT);
    const isOver = members.every(({ state }) => isFinal(state));
    if (members.length < leastJobs || deleted.length > members.length / 10 || !isOver) continue;
    const sorted = (times: number[]) => times.sort((a, b) => a - b);
    const [submissions, ends] = [sorted(members.map(submittedAt)), sorted(members.map(({ since }) => since))];
    const [first = 0, last = 0, end = 0] = [submissions[0], submissions.at(-1), ends.at(-1)];
    const moments = [
      ...PERCENTS_ENDED.map((percent) => [`${percent}%`, ends[Math.ceil((ends.length * percent) / 100) - 1]] as const),
      ...HOURS_AFTER_SUBMISSION.map((hours) => [`${hours}h`, last + hours * 3600] as const),
    ];
    for (const [moment, at = 0] of moments) {
      if (first < scoreFrom || at < last || at >= end) continue;
      const { batch } = await batchAt(source, members, at);
      yield { job: `${name}@${moment}`, name, batch, seconds: end - at };
    }
  }
}

export async function batchAnswers(trace: ReadTrace): Promise<Answer[]> {
  const answers: Answer[] = [];
  for await (const { job, batch } of batchQuestions(trace)) answers.push({ job, ...timeLeft(batch) });
  return answers;
}
