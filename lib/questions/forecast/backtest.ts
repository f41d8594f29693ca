import { timeLeft } from "../../core/finish/estimate.ts";
import { fromLogTime, logTime, type Range } from "../../core/finish/range.ts";
import { isFinal } from "../../core/job.ts";
import type { ListedJob } from "../../core/job-type.ts";
import { type Request, STEP_SECONDS, stepOf } from "../../core/queue-events.ts";
import type { Backtest, Score } from "./answer.ts";
import { batchAt, busySpans, inBatches, MOST_SEARCHED } from "./batches.ts";
import { Replay } from "./examples.ts";
import { isJob, type JobSource, listed, submittedAt } from "./job-lists.ts";
import { QueueHistory, type QueueWindow } from "./queue-history.ts";
import { shapeOf } from "./queue-state.ts";
import { LEAST_EXAMPLES, Waits } from "./waits.ts";

/** Batches of fewer jobs are not asked about. */
const LEAST_BATCH = 20;
const SHARES_ENDED = [0.1, 0.25, 0.5, 0.75, 0.9];

/** One question, with what came of it. All questions of one `unit` together weigh as much as those of any other. */
interface Trial {
  unit: string;
  at: number;
  seconds: number;
  forecast: Range;
  baseline: Range;
}

const rounded = (value: number) => Math.round(value * 1000) / 1000;

function scoreOf(trials: readonly Trial[], answer: "forecast" | "baseline"): Score {
  const sizes = new Map<string, number>();
  for (const { unit } of trials) sizes.set(unit, (sizes.get(unit) ?? 0) + 1);
  const mean = (of: (error50: number, error90: number) => number) => {
    let sum = 0;
    for (const { unit, seconds, [answer]: range } of trials) {
      sum += of(logTime(seconds) - logTime(range.p50), logTime(seconds) - logTime(range.p90)) / (sizes.get(unit) ?? 1);
    }
    return rounded(sum / sizes.size);
  };
  const pinball = (error: number, level: number) => (error > 0 ? level : level - 1) * error;
  return {
    coverage: mean((_, error90) => Number(error90 <= 0)),
    withinTwice: mean((error50) => Number(Math.abs(error50) <= Math.LN2)),
    loss: mean((error50, error90) => pinball(error50, 0.5) + pinball(error90, 0.9)),
  };
}

/** The quantiles of the last waits of a user's jobs of one shape, or of the shape or the queue while those are few. */
function recentWaits({ events }: QueueWindow) {
  const waits = new Map<string, number[]>();
  const classesOf = (request: Request) => [`${request.user}\n${shapeOf(request)}`, shapeOf(request), request.queue];
  let played = 0;
  return (request: Request, step: number): Range => {
    for (let event = events[played]; event && event.step < step; event = events[++played]) {
      if (event.type !== "started") continue;
      const added = Array<number>(Math.min(20, event.jobs)).fill(Math.round(event.waitSeconds));
      for (const key of classesOf(event.request)) waits.set(key, [...(waits.get(key) ?? []), ...added].slice(-20));
    }
    const samples = classesOf(request).map((key) => waits.get(key) ?? []);
    const sorted = (samples.find(({ length }) => length >= 10) ?? samples.at(-1) ?? []).toSorted((a, b) => a - b);
    const quantile = (share: number) => sorted[Math.floor(share * sorted.length)] ?? 0;
    return { p50: quantile(0.5), p90: quantile(0.9) };
  };
}

/** Asks about the jobs that forecasts take as examples, as they were queued or after they had waited. */
function waitTrials(history: QueueHistory, from: number, to: number, hasWaited: boolean): Trial[] {
  const window = history.window(from, to);
  const replay = new Replay(window, hasWaited);
  replay.advanceTo(stepOf(to));
  const [waits, recent] = [new Waits(history), recentWaits(window)];
  return replay.examples.flatMap(({ waiter, step, leftStep, outcome }, place) => {
    if (step < stepOf(from) || leftStep >= stepOf(to) || Number.isNaN(outcome) || place < LEAST_EXAMPLES.inAll)
      return [];
    const { request, waitsAs, queuedStep, rank } = waiter;
    const [since, at] = [queuedStep * STEP_SECONDS, step * STEP_SECONDS];
    const forecast = waits.ofJob(waitsAs, request, since, rank, at).range;
    const baseline = hasWaited ? { p50: at - since, p90: 10 * (at - since) } : recent(request, step);
    const unit = `${request.user} ${Math.floor(since / 3600)}`;
    return forecast ? { unit, at, seconds: fromLogTime(outcome), forecast, baseline } : [];
  });
}

async function finishTrials(source: JobSource, from: number, to: number): Promise<Trial[]> {
  const rows: ListedJob[] = [];
  for await (const row of listed(source, { descending: true })) {
    if (submittedAt(row) < from || rows.length === MOST_SEARCHED) break;
    if (submittedAt(row) <= to && isJob(source, row)) rows.push(row);
  }
  const trials: Trial[] = [];
  for (const [unit, span] of inBatches(rows)
    .flatMap((batch) => busySpans(batch.rows))
    .entries()) {
    const removed = span.filter(({ state }) => state === "Removed").length;
    const isOver = span.every(({ state, since }) => isFinal(state) && since <= to);
    // Where many jobs were removed, their owner chose when the batch ended.
    if (span.length < LEAST_BATCH || !isOver || removed > span.length / 10) continue;
    const ends = span.map(({ since }) => since).sort((a, b) => a - b);
    const [lastSubmitted, lastEnd] = [submittedAt(span.at(-1) as ListedJob), ends.at(-1) ?? 0];
    for (const ended of SHARES_ENDED.map((share) => Math.ceil(share * ends.length))) {
      const at = ends[ended - 1] ?? 0;
      if (at < lastSubmitted || at >= lastEnd) continue;
      const { batch, jobs } = await batchAt(source, span, at);
      if (batch.members.length < jobs.length) continue;
      const p50 = ((at - batch.submitted) * (ends.length - ended)) / ended;
      const baseline = { p50, p90: 3 * (p50 + 60) };
      trials.push({ unit: String(unit), at, seconds: lastEnd - at, forecast: timeLeft(batch), baseline });
    }
  }
  return trials;
}

/** Forecasts what happened in `[from, to]`, each time from what was known before, and scores that. */
export async function backtest(source: JobSource, from: number, to: number): Promise<Backtest[]> {
  const scheduler = { host: source.host, system: source.type.system };
  const history = await QueueHistory.read(source, from, to);
  const all: [Backtest["of"], Trial[]][] = [
    ["wait", waitTrials(history, from, to, false)],
    ["time-left", waitTrials(history, from, to, true)],
    ["finish", await finishTrials(source, from, to)],
  ];
  return all
    .filter(([, trials]) => trials.length > 0)
    .map(([of, trials]) => {
      const [forecast, baseline] = [scoreOf(trials, "forecast"), scoreOf(trials, "baseline")];
      const gain = baseline.loss > 0 ? rounded(1 - forecast.loss / baseline.loss) : 0;
      const times = trials.map(({ at }) => at).sort((a, b) => a - b);
      return {
        ...scheduler,
        of,
        from: times[0] ?? from,
        to: times.at(-1) ?? to,
        questions: trials.length,
        forecast,
        baseline,
        gain,
      };
    });
}
