import { CAVEATS } from "../../core/caveat.ts";
import { OUTLOOKS } from "../../core/finish/outlook.ts";
import * as s from "../../core/schema.ts";

const RANGE = s.object({
  p50: s.int("The median, in seconds from `at`"),
  p90: s.int("The bound that is meant to hold nine times in ten"),
});

const WHY_NOT = {
  reason: s.textOrNull("Why there is no forecast, or what may keep one from coming true"),
  rough: s.orNull(RANGE, "What the method gave all the same. For a finish, it leaves out jobs that need a person"),
};

const WAIT = s.object({
  wait: s.orNull(RANGE, "Until it starts"),
  ...WHY_NOT,
  trackRecord: s.orNull(s.object({ checked: s.int(), held: s.int() }), "How often the bound held for the latest jobs"),
});
export type WaitForecast = s.Infer<typeof WAIT>;

const PLACE = { host: s.text(), system: s.text() };

const QUEUE = s.object({ ...PLACE, queue: s.textOrNull(), waiting: s.int("Jobs in it at `at`"), ...WAIT.fields });
export type QueueForecast = s.Infer<typeof QUEUE>;

const JOB = s.object({
  ...PLACE,
  id: s.text(),
  queue: s.textOrNull(),
  waitedSeconds: s.intOrNull("Since it last joined the queue; null if it is not waiting"),
  waitReason: s.textOrNull("The scheduler's own words"),
  estimatedStart: s.intOrNull("The scheduler's own estimate, in epoch seconds"),
});

const FINISH = { finish: s.orNull(RANGE, "Until its last job is over"), ...WHY_NOT };

const PART = s.object({
  ...PLACE,
  name: s.text(),
  jobs: s.object({ total: s.int(), ended: s.int(), failed: s.int("Among `ended`") }),
  outlook: s.oneOf(OUTLOOKS),
  ...FINISH,
});
export type Part = s.Infer<typeof PART>;

const SCORE = s.object({
  coverage: s.number("The share of outcomes within the bound: ideally 0.9"),
  withinTwice: s.number("The share within a factor of two of the median, after a minute is added to both"),
  loss: s.number("The pinball losses of the median and the bound on ln(60 + seconds). Lower is better"),
});
export type Score = s.Infer<typeof SCORE>;

const BACKTEST = s.object({
  ...PLACE,
  of: s.oneOf(["wait", "time-left", "finish"]),
  from: s.int("The time of the first question"),
  to: s.int("And of the last"),
  questions: s.int(),
  forecast: SCORE,
  baseline: SCORE,
  gain: s.number("The share of the baseline's loss that is saved"),
});
export type Backtest = s.Infer<typeof BACKTEST>;

export const FORECAST = s.object({
  at: s.int("The time of the question. Nothing later was used"),
  ...WAIT.fields,
  ...FINISH,
  outlook: s.orNull(s.oneOf(OUTLOOKS), "Of a finish. `failed`, `held` and `stalled` need a person"),
  job: s.orNull(JOB),
  queues: s.list(QUEUE, "Those that could take the job, the soonest first. `wait` is the first one's"),
  parts: s.list(PART, "The batches, tasks and workflows that `finish` covers, those that need a person first"),
  partsLeftOut: s.int("How many more there are than `parts` lists"),
  backtest: s.list(BACKTEST),
  caveats: CAVEATS,
});
export type Forecast = s.Infer<typeof FORECAST>;
