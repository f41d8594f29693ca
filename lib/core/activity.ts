import type { AlertFilters, AlertPage } from "./alert.ts";
import type { Paging } from "./paging.ts";
import { count } from "./params.ts";
import * as s from "./schema.ts";

export const HOST_STATUS = s.object({
  host: s.text(),
  lastUpload: s.intOrNull(),
  pending: s.int("Uploads, files and batches on their way. 0 means that every upload seen is in the report"),
  timezone: s.textOrNull(),
  site: s.textOrNull(),
});
export type HostStatus = s.Infer<typeof HOST_STATUS>;

export const TICK_NUMBER = count(1, 1e11, "one tick's number");
export const TICK = { tick: s.int(), at: s.int("When the tick began") };
export const TICK_SUMMARY = s.object({ ...TICK, states: s.record(s.object({ entered: s.int(), exited: s.int() })) });
export type TickSummary = s.Infer<typeof TICK_SUMMARY>;
export const TICK_PAGE = s.object({ ticks: s.list(TICK_SUMMARY), next: s.next });

const TRANSITION = s.object({
  host: s.text(),
  system: s.text(),
  id: s.text(),
  at: s.numberOrNull("When the log says that it happened"),
});
export type Transition = s.Infer<typeof TRANSITION>;

export const TICK_DETAIL = s.object({
  ...TICK,
  states: s.record(s.object({ entered: s.list(TRANSITION), exited: s.list(TRANSITION) })),
  next: s.next,
});
export type TickDetail = s.Infer<typeof TICK_DETAIL>;

export interface ChangeFilters extends Paging {
  host?: string;
  /** Without it: the jobs of every system. */
  system?: string;
  /** Needs `host`. */
  group?: string;
  state?: string;
}

/** What a service records as it runs. Files answer as a new service would, had they all been uploaded just now. */
export interface Activity {
  /** In name order. */
  hosts(): Promise<HostStatus[]>;
  /** The ticks in which something entered or left a state, newest first. */
  ticks(filters: ChangeFilters): Promise<s.Infer<typeof TICK_PAGE>>;
  /** Null if nothing that is asked for changed in that tick. */
  tick(tick: number, filters: ChangeFilters): Promise<TickDetail | null>;
  alerts(filters: AlertFilters & Paging): Promise<AlertPage>;
}
