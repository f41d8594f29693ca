import { createHash } from "node:crypto";
import * as s from "./schema.ts";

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
  /** A batch of alerts lists alerts with one title and cause under one heading. */
  cause?: string | null;
  /** Stands beside the subject in a batch, so keep it to a few words. */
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

const DELIVERY_STATES = ["pending", "delivered", "abandoned"] as const;

const DELIVERY = s.object({
  channel: s.text(),
  state: s.oneOf(DELIVERY_STATES),
  at: s.intOrNull("When it was delivered or abandoned"),
  error: s.textOrNull("Why the channel's last try failed"),
});
export type Delivery = s.Infer<typeof DELIVERY>;

const LISTED_ALERT = s.object({
  id: s.text("A message that is repeated has the same id"),
  kind: s.text(),
  host: s.text("Empty for a digest, and for a test alert that names none"),
  subject: s.text("Such as a task's name"),
  at: s.int("When it was raised"),
  owner: s.textOrNull(),
  title: s.text(),
  cause: s.textOrNull(),
  summary: s.text(),
  details: s.list(s.text()),
  quotes: s.list(s.text(), "A log's own words"),
  command: s.textOrNull("Ready to paste into a shell"),
  links: s.list(s.object({ label: s.text(), url: s.text() })),
  delivered: s.boolean("Every channel that it is routed to has taken it"),
  deliveries: s.list(DELIVERY),
});
export type ListedAlert = s.Infer<typeof LISTED_ALERT>;

export const ALERT_PAGE = s.object({ alerts: s.list(LISTED_ALERT), next: s.next });
export type AlertPage = s.Infer<typeof ALERT_PAGE>;

export const TEST_KIND = "test";
export const DIGEST_KIND = "digest";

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
