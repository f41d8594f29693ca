import { createHash } from "node:crypto";

/** What a rule has to say. Any text in it may come from a log: each channel makes it harmless. */
export interface Notice {
  /** By default the rule's own. */
  kind?: string;
  /** What it is about, such as a task's name. */
  subject: string;
  /** The user whom it concerns, for routing. */
  owner?: string | null;
  /** A few words that are the same for every alert of its kind, such as `CRAB task failed`. */
  title: string;
  /** A digest lists alerts with one title and cause under one heading. */
  cause?: string | null;
  /** Stands beside the subject in a digest, so keep it to a few words. */
  summary: string;
  /** Sentences, shown when the alert has a message to itself. */
  details?: string[];
  /** A log's own words. */
  quotes?: string[];
  /** Ready to paste into a shell. */
  command?: string | null;
  links?: { label: string; url: string }[];
}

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
