import type { Window } from "../../core/dataset.ts";
import type { Question } from "../../core/question.ts";
import { PERIOD_SECONDS, periodStart } from "../../core/totals.ts";
import { MAX_DAYS } from "../../core/window.ts";
import { QUESTIONS } from "../../questions/index.ts";
import { SERIES_STEPS } from "../../questions/machine.ts";
import { DAY } from "../../util/time.ts";

/** What a report file covers. The window's ends are whole hours. */
export type Selection = Window & { host?: string };

/** What to add to a question's parameters so that its sums keep to the window, as nearly as it allows. */
export function narrowing(question: Question, { from, to }: Window, now: number): object {
  const period = question.params.from?.period;
  if (!period || (from ?? to) === undefined || question === QUESTIONS.reportSeries) return {};
  const { hour } = PERIOD_SECONDS;
  const end = to ?? periodStart("hour", now) + hour;
  const days = { from: from && periodStart("day", from), to: periodStart("day", end - 1) + DAY };
  const lastDays = (most: number) => ({ ...days, from: Math.max(days.from ?? 0, days.to - most * DAY) });
  if (question !== QUESTIONS.machine) return period === "day" ? lastDays(MAX_DAYS) : { from, to };
  const isShort = from !== undefined && end - from <= SERIES_STEPS.hour.most * hour;
  return { ...(isShort ? { from, to: end, step: "hour" } : lastDays(SERIES_STEPS.day.most)), timezone: undefined };
}

/** Whether something that went on from `start` to `end` lies partly within the window. */
export function overlaps({ from, to }: Window, start: number, end: number): boolean {
  return (from === undefined || end > from) && (to === undefined || start < to);
}
