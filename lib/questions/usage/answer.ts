import { CAVEATS } from "../../core/caveat.ts";
import * as s from "../../core/schema.ts";

const SUMS = {
  jobs: s.int("Jobs whose last run ended in the window"),
  failedJobs: s.int(),
  coreHours: s.number("Of all runs, the lost ones too"),
  cpuHours: s.number(),
  cpuEfficiency: s.numberOrNull("CPU time over core time, of the runs that report CPU time"),
  reruns: s.int(),
  lostCoreHours: s.number("Of the runs that were requeued, evicted or held"),
  gpuHours: s.number(),
};

const ROW = s.object({
  name: s.textOrNull('The keys, joined by " / ". Null for jobs whose records name none'),
  keys: s.record<string | null | undefined>(s.textOrNull()),
  ...SUMS,
});

const LOST_TIME = s.object(
  {
    outcome: s.text(),
    cause: s.textOrNull("An exit code, a signal, or a hold's or eviction's message without its paths and numbers"),
    runs: s.int(),
    coreHours: s.number(),
    gpuHours: s.number(),
  },
  "Runs that did not succeed. Unlike `lostCoreHours`, these include failed and removed runs",
);

const UTILISATION = s.object({
  cores: s.number(),
  gpus: s.numberOrNull(),
  source: s.oneOf(["stated", "seen"]),
  from: s.int(),
  to: s.int(),
  coreShare: s.number(),
  gpuShare: s.numberOrNull(),
});

export const USAGE_ANSWER = s.object({
  by: s.text(),
  system: s.text("A batch system, or `all`"),
  from: s.intOrNull(),
  to: s.intOrNull(),
  prorated: s.boolean(),
  total: s.object(SUMS, "Over all pages"),
  usage: s.list(ROW, "Most core-hours first; by month, the oldest month first"),
  utilisation: s.orNull(UTILISATION, "The share of the capacity kept busy, always prorated. Null if that is not known"),
  lostByCause: s.list(LOST_TIME, "Most core-hours first, cut to the number asked for"),
  causeCount: s.int(),
  caveats: CAVEATS,
  next: s.next,
});

export type UsageSums = s.ObjectOf<typeof SUMS>;
export type UsageRow = s.Infer<typeof ROW>;
export type LostTime = s.Infer<typeof LOST_TIME>;
export type Utilisation = s.Infer<typeof UTILISATION>;
export type Usage = s.Infer<typeof USAGE_ANSWER>;
