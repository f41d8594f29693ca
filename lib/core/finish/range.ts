import { count } from "../../util/wording.ts";

/** Seconds from the time of the question: the median, and a bound that is meant to hold nine times in ten. */
export interface Range {
  p50: number;
  p90: number;
}

/** Forecasts are made and judged on this scale. The minute keeps it from telling 1 second from 15. */
export const logTime = (seconds: number): number => Math.log(60 + Math.max(0, seconds));

export const fromLogTime = (value: number): number => Math.max(0, Math.round(Math.exp(value) - 60));

const ROUND_TIMES = (
  [
    ["minute", 60, [1, 2, 3, 5, 10, 15, 20, 30, 45]],
    ["hour", 3600, [1, 2, 3, 4, 6, 8, 12, 18]],
    ["day", 86_400, [1, 2, 3, 4, 5, 7, 10]],
    ["week", 7 * 86_400, [2, 3, 4, 6]],
    ["month", 30 * 86_400, [2, 3, 6, 12]],
  ] as const
).flatMap(([unit, seconds, amounts]) => amounts.map((amount) => ({ seconds: amount * seconds, amount, unit })));

/** `about 2 hours, 9 in 10 within 8 hours`. The bound is rounded up, so that it holds no less often. */
export function rangeInWords({ p50, p90 }: Range): string {
  const distance = ({ seconds }: { seconds: number }) => Math.abs(Math.log(seconds / p50));
  const nearest = ROUND_TIMES.reduce((best, time) => (distance(time) < distance(best) ? time : best));
  const bound = ROUND_TIMES.find(({ seconds }) => seconds >= p90);
  const median = p50 < 60 ? "under a minute" : `about ${count(nearest.amount, nearest.unit)}`;
  return `${median}, ${bound ? `9 in 10 within ${count(bound.amount, bound.unit)}` : "but it could be over a year"}`;
}
