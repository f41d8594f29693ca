import { QueryError } from "../../../core/dataset.ts";
import { compareText } from "../../../core/entity.ts";
import type { PbsHistory } from "../model/history.ts";
import type { PbsReplay, QueueCounts, QueuedJob } from "../model/replay.ts";

export const REPLAY_DIMENSIONS = ["user", "group", "queue"] as const;
export type ReplayDimension = (typeof REPLAY_DIMENSIONS)[number];

/** Ten years by the hour. */
const MAX_STEPS = 100_000;

export interface NamedCounts extends QueueCounts {
  /** Null for jobs whose records name none. */
  name: string | null;
}

export interface QueueAt extends QueueCounts, Partial<Record<`${ReplayDimension}s`, NamedCounts[]>> {
  at: number;
  jobs?: QueuedJob[];
}

export function queueAt(replay: PbsReplay, at: number, dimensions: readonly ReplayDimension[]): QueueAt {
  const queue: QueueAt = { at, ...replay.counts() };
  for (const dimension of dimensions) {
    queue[`${dimension}s`] = Array.from(replay.countsBy(dimension), ([name, counts]) => ({ name, ...counts })).sort(
      (a, b) => b.running - a.running || b.queued - a.queued || compareText(a.name ?? "", b.name ?? ""),
    );
  }
  return queue;
}

/** The queue at `from` and every `step` seconds after it, up to and including `to`. */
export function queueSeries(
  history: PbsHistory,
  { from, to, step }: { from: number; to: number; step: number },
  dimensions: readonly ReplayDimension[],
): QueueAt[] {
  if ((to - from) / step >= MAX_STEPS) {
    throw new QueryError(`That is more than the limit of ${MAX_STEPS} steps: take longer ones, or a shorter window`);
  }
  const replay = history.replay(from);
  const series: QueueAt[] = [];
  for (let at = from; at <= to; at += step) series.push(queueAt(replay.advanceTo(at), at, dimensions));
  return series;
}
