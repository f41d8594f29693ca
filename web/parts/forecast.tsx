import { rangeInWords } from "../../lib/core/finish/range.ts";
import type { WaitForecast } from "../../lib/questions/forecast/answer.ts";

export function WaitRange({ wait, reason }: Pick<WaitForecast, "wait" | "reason">) {
  return wait ? <span>{rangeInWords(wait)}</span> : <span class="aside">Cannot tell. {reason}</span>;
}
