import { CAVEATS } from "../../core/caveat.ts";
import { NEWS, PROGRESS, TROUBLE } from "../../core/digest.ts";
import * as s from "../../core/schema.ts";

const USED = s.object({
  jobs: s.int("Those whose last run ended in the period"),
  failedJobs: s.int(),
  coreHours: s.number(),
  gpuHours: s.number(),
  wastedCoreHours: s.number("Of the runs that did not succeed"),
});

const FORECAST = s.object({
  finish: s.orNull(s.object({ p50: s.int(), p90: s.int() }), "Of the work that has a date, in seconds from `at`"),
  half: s.intOrNull("The median time by which half of that work is done"),
  nouns: s.list(s.text(), "What the counts are of, such as `task`"),
  dated: s.int("Batches, tasks and workflows that `finish` covers"),
  blocked: s.int("Those that will not finish without a person"),
  unknown: s.int("Those with too little to go by"),
});

export const DIGEST = s.object({
  from: s.int(),
  to: s.int(),
  at: s.int("The time at which `progress`, `forecast` and `broken` hold"),
  owner: s.textOrNull(),
  progress: s.list(PROGRESS),
  forecast: FORECAST,
  finished: s.list(NEWS, "Tasks and workflows, the latest first"),
  finishedCount: s.int("With those past the list's limit"),
  broken: s.list(TROUBLE, "Tasks and workflows that need their owner, the latest first"),
  brokenCount: s.int(),
  findings: s.list(
    s.object({
      kind: s.text(),
      subject: s.text(),
      host: s.text(),
      system: s.text(),
      summary: s.text(),
      advice: s.text(),
    }),
    "The diagnosis of jobs over the period's days, most core-hours lost first",
  ),
  findingCount: s.int(),
  usage: s.list(s.object({ system: s.text(), period: USED, before: USED }), "`before` is as long as the period"),
  waste: s.list(
    s.object({ outcome: s.text(), cause: s.textOrNull(), runs: s.int(), coreHours: s.number() }),
    "Its largest causes",
  ),
  caveats: CAVEATS,
});
export type Digest = s.Infer<typeof DIGEST>;
