import { QueryError } from "../../core/dataset.ts";
import { isFinal, type Job } from "../../core/job.ts";
import { NotFoundError } from "../../core/question.ts";
import { isWaiting, stepOf } from "../../core/queue-events.ts";
import { compareText } from "../../util/compare.ts";
import { utcTime } from "../../util/wording.ts";
import { findJob } from "../jobs.ts";
import type { Forecast, QueueForecast } from "./answer.ts";
import type { JobSource } from "./job-lists.ts";
import { QueueHistory } from "./queue-history.ts";
import { noWait, rankOf, requestsOf, type Stated, stateBefore, Waits } from "./waits.ts";

async function theJob(sources: readonly JobSource[], id: string): Promise<{ source: JobSource; job: Job }> {
  const candidates = await Promise.all(
    sources.map(async (source) => {
      const { dataset, host, type } = source;
      const job = await findJob(dataset, host, type.system, type.rules.normalizeId(id));
      return job ? [{ source, job }] : [];
    }),
  );
  const [only, ...others] = candidates.flat();
  if (!only) throw new NotFoundError(`No log holds a job ${id}`);
  if (others.length === 0) return only;
  const places = [only, ...others].map(({ job }) => `${job.system} on ${job.host}`);
  throw new QueryError(`Several jobs have the id ${id} (${places.join(", ")}): give the host or the system`);
}

function whyNotWaiting(job: Job, { state, at }: Job["changes"][number]): string {
  if (state === "Held") return `It is held until someone releases it${job.holdReason ? `: ${job.holdReason}` : ""}`;
  return `It ${isFinal(state) ? "ended" : "started"} at ${utcTime(at)}`;
}

/** The time that a waiting job has left to wait. */
export async function jobWait(sources: readonly JobSource[], id: string, stated: Stated, at: number) {
  const { source, job } = await theJob(sources, id);
  const then = stateBefore(job, at);
  const waiting = then && isWaiting(then.state) ? then : undefined;
  // What the scheduler says is of the job's present state, so it is no answer to a question about an earlier one.
  const isPresent = job.since <= at && !isFinal(job.state);
  const shown: Forecast["job"] = {
    host: job.host,
    system: job.system,
    id: job.id,
    queue: job.queue,
    waitedSeconds: waiting ? Math.round(at - waiting.at) : null,
    waitReason: isPresent ? job.waitReason : null,
    estimatedStart: isPresent ? job.estimatedStart : null,
  };
  if (!then) return { job: shown, ...noWait(`It had not been submitted by ${utcTime(at)}`) };
  if (!waiting) return { job: shown, ...noWait(whyNotWaiting(job, then)) };
  const [history, rank] = await Promise.all([
    QueueHistory.read(source, at),
    waiting.isFirstWait ? rankOf(source, job) : 0,
  ]);
  const { request, waitsAs } = requestsOf(source.type, job);
  const asked = new Waits(history).ofJob(waiting.hasRun ? request : waitsAs, stated, waiting.at, rank, at);
  return { job: shown, ...asked.judged() };
}

/** The queues in which a job at least as wide, and one at least as long, has started lately. */
function queuesFor(history: QueueHistory, { cores = 0, walltime = 0 }: Stated, at: number): string[] {
  const [wideEnough, longEnough] = [new Set<string>(), new Set<string>()];
  for (const { type, step, request } of history.window(at).events) {
    if (type !== "started" || step >= stepOf(at)) continue;
    if (request.cores >= cores || request.cores === 0) wideEnough.add(request.queue);
    if (request.walltime >= walltime || request.walltime === 0) longEnough.add(request.queue);
  }
  return [...wideEnough].filter((queue) => longEnough.has(queue));
}

async function queuesOf(source: JobSource, stated: Stated, at: number): Promise<QueueForecast[]> {
  const history = await QueueHistory.read(source, at);
  const waits = new Waits(history);
  const { queue: named } = stated;
  const queues = named === undefined ? queuesFor(history, stated, at) : queuesFor(history, {}, at);
  return queues
    .filter((queue) => queue === (named ?? queue))
    .map((queue) => {
      const { judged, waitingInQueue } = waits.ofRequest({ ...stated, queue }, at);
      const place = { host: source.host, system: source.type.system, queue: queue || null };
      return { ...place, waiting: waitingInQueue, ...judged() };
    });
}

/** The wait of a job that would be submitted at `at`, in the queue that is stated or in each that could take it. */
export async function queueWaits(sources: readonly JobSource[], stated: Stated, at: number) {
  const queues = (await Promise.all(sources.map((source) => queuesOf(source, stated, at)))).flat();
  const never = Number.MAX_SAFE_INTEGER;
  queues.sort(
    (a, b) =>
      (a.wait?.p50 ?? never) - (b.wait?.p50 ?? never) ||
      (a.wait?.p90 ?? never) - (b.wait?.p90 ?? never) ||
      compareText(a.queue ?? "", b.queue ?? ""),
  );
  const what = stated.queue === undefined ? "such job" : `job of the queue ${stated.queue}`;
  const { wait, reason, rough, trackRecord } =
    queues[0] ?? noWait(`Too little history: no ${what} started in the weeks before ${utcTime(at)}`);
  return { wait, reason, rough, trackRecord, queues };
}
