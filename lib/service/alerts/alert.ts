import { createHash } from "node:crypto";
import type { Notice } from "../../core/alert-rule.ts";

export interface Alert extends Required<Notice> {
  id: string;
  host: string;
  /** When it was raised. */
  at: number;
}

export const DELIVERY_STATES = ["pending", "delivered", "abandoned"] as const;

export interface Delivery {
  channel: string;
  state: (typeof DELIVERY_STATES)[number];
  /** When it was delivered or abandoned. */
  at: number | null;
  /** Why the channel's last try failed. It never holds an address. */
  error: string | null;
}

export interface ListedAlert extends Alert {
  /** Every channel that it is routed to has taken it. */
  delivered: boolean;
  deliveries: Delivery[];
}

export const TEST_KIND = "test";

export function alertId(parts: readonly (string | number)[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 20);
}

export function alertOf(notice: Notice, own: Pick<Alert, "id" | "kind" | "host" | "at">): Alert {
  const { subject, owner = null, title, cause = null, summary, details = [], quotes = [], command = null } = notice;
  return { ...own, subject, owner, title, cause, summary, details, quotes, command, links: notice.links ?? [] };
}

export type AlertFilters = Partial<Record<"host" | "kind" | "subject" | "owner", string>>;

export function matchesFilters(alert: Alert, filters: AlertFilters): boolean {
  const names = ["host", "kind", "subject", "owner"] as const;
  return names.every((name) => filters[name] === undefined || filters[name] === alert[name]);
}

/** Counted by the report function. A failure is a send or a rule that will be tried again. */
export const ALERT_METRICS = { raised: "AlertsRaised", failures: "AlertFailures" } as const;
