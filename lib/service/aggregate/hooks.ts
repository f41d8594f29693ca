import type { EntityRef } from "../../core/system.ts";
import type { Services } from "../services.ts";

export interface TickNews {
  number: number;
  at: number;
  /** By host, each entity whose facts changed, once. */
  changed: ReadonlyMap<string, readonly EntityRef[]>;
}

/**
 * Runs within each tick, after its sums are stored and before its uploads stop being pending. After a crash it runs
 * again with the same news, perhaps beside a slow worker on the same tick, so it must be safe to repeat. If it throws, the tick stays open.
 */
export type TickStep = (services: Services, news: TickNews) => Promise<void>;

/** Runs on every scheduled call, after the ticks. One that throws fails the call, but not the other tasks. */
type ScheduledTask = (services: Services, hasTime: () => boolean) => Promise<void>;

export interface ReportHooks {
  steps: readonly TickStep[];
  scheduledTasks: readonly ScheduledTask[];
}
