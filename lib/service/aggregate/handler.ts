import type { Services } from "../services.ts";
import { METRICS } from "../settings.ts";
import { type Invocation, timeBudget } from "../time-budget.ts";
import type { ReportHooks } from "./hooks.ts";
import { refillStep } from "./refill.ts";
import { TICK_LIMITS, type TickLimits } from "./select.ts";
import { sweep } from "./sweep.ts";
import { advance } from "./tick.ts";

export interface ReportOptions extends Partial<ReportHooks> {
  limits?: TickLimits;
}

export type ReportHandler = (event?: unknown, invocation?: Invocation) => Promise<void>;

/** Uploads that never pause must not keep one call ticking, with its other work undone. */
const MAX_TICKS_PER_CALL = 20;
const MAX_REFILL_STEPS_PER_CALL = 5;

/** Runs ticks while there is a backlog, then the scheduled tasks, the sweep and any refill. */
export function createReportHandler(services: Services, options: ReportOptions = {}): ReportHandler {
  const { limits = TICK_LIMITS, steps = [], scheduledTasks = [] } = options;
  return async (_event, invocation) => {
    const hasTime = timeBudget(invocation);
    const ticks = async () => {
      let count = 0;
      while ((await advance(services, limits, steps)) && ++count < MAX_TICKS_PER_CALL && hasTime());
    };
    const refill = async () => {
      for (
        let count = 0;
        count < MAX_REFILL_STEPS_PER_CALL && (await refillStep(services, limits.refilled, hasTime));
        count++
      )
        await ticks();
    };
    const failures: unknown[] = [];
    for (const work of [ticks, ...scheduledTasks, sweep, refill]) {
      await work(services, hasTime).catch((error: unknown) => {
        services.log.error("Scheduled work failed", { work: work.name, error });
        failures.push(error);
      });
    }
    services.count(METRICS.reportRuns);
    if (failures.length > 0) throw failures[0];
  };
}
