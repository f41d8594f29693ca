import * as z from "zod";
import { type Alert, DIGEST_KIND, TEST_KIND } from "../../core/alert.ts";
import type { Rule } from "../../core/alert-rule.ts";
import { QueryError } from "../../core/dataset.ts";
import { findZone } from "../../util/zone.ts";
import { RULES } from "./rules/index.ts";

/** The channel that is always there: every alert is published to the SNS topic under this name. */
export const TOPIC_CHANNEL = "topic";

export const ALERT_KINDS = [
  ...RULES.flatMap((rule) => [rule.kind, ...(rule.alsoRaises ?? [])]),
  DIGEST_KIND,
  TEST_KIND,
];

const names = z.array(z.string().min(1)).min(1).optional();
const routing = { hosts: names, owners: names, kinds: z.array(z.enum(ALERT_KINDS)).min(1).optional() };

const channel = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("webhook"),
    // Slack advises at most 4,000 characters, and cuts a message at 40,000.
    maxCharacters: z.int().min(2000).max(40_000).default(4000),
    // For a receiver that refuses fields that it does not know.
    textOnly: z.boolean().optional(),
    url: z.never("a webhook's address is a secret, and is not kept in this file").optional(),
    ...routing,
  }),
  z.strictObject({ type: z.literal("email"), addresses: z.array(z.email()).min(1), ...routing }),
]);

const channelName = z
  .string()
  .regex(/^[a-z][a-z0-9-]{0,39}$/, "a channel's name is up to 40 lower-case letters, digits and dashes")
  .refine((name) => name !== TOPIC_CHANNEL, `the name ${TOPIC_CHANNEL} is taken by the SNS topic itself`);

const ruleSettings = (rule: Rule) =>
  z.strictObject({ enabled: z.boolean().default(rule.onByDefault), ...rule.options }).prefault({});

const digestSchedule = z.strictObject({
  at: z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, "give a time of day such as 07:00"),
  timezone: z.string().refine(findZone, "give a zone such as Europe/Zurich").default("UTC"),
});

const configSchema = z.strictObject({
  digest: digestSchedule.optional(),
  channels: z.record(channelName, channel).default({}),
  rules: z.strictObject(Object.fromEntries(RULES.map((rule) => [rule.kind, ruleSettings(rule)]))).prefault({}),
});

export type AlertConfig = z.output<typeof configSchema>;
export type Channel = z.output<typeof channel>;

/** The command shows it as one message, and exits as for any wrong usage. */
export class ConfigError extends QueryError {}

function describeIssue(issue: z.core.$ZodIssue): string {
  const message = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message;
  return `${issue.path.join(".") || "the whole file"}: ${message}`;
}

/** `origin` names where the value came from, for the error. */
export function alertConfig(value: unknown = {}, origin = "The alert config"): AlertConfig {
  const result = configSchema.safeParse(value);
  if (result.success) return result.data;
  throw new ConfigError(`${origin} is not valid. ${result.error.issues.map(describeIssue).join("; ")}`);
}

export interface ActiveRule {
  rule: Rule;
  options: Record<string, unknown>;
}

export function activeRules(config: AlertConfig): ActiveRule[] {
  return RULES.flatMap((rule) => {
    const options = config.rules[rule.kind];
    return options?.enabled ? { rule, options } : [];
  });
}

/** A test alert goes everywhere, unless it is given a host or an owner to try the routing with. */
function takes({ hosts, owners, kinds }: Channel, { kind, host, owner }: Alert): boolean {
  if (kind === TEST_KIND && host === "" && owner === null) return true;
  const allows = (list: readonly string[] | undefined, value: string | null) => !list || list.some((v) => v === value);
  return allows(hosts, host) && allows(owners, owner) && (kind === TEST_KIND || allows(kinds, kind));
}

export function channelsFor(config: AlertConfig, alert: Alert): string[] {
  const routed = Object.entries(config.channels).filter(([, channel]) => takes(channel, alert));
  return [TOPIC_CHANNEL, ...routed.map(([name]) => name)];
}

export interface DigestAudience {
  hosts?: string[];
  owner?: string;
  channels: string[];
}

/** A channel gets a digest of its hosts for each of its owners, or with none named one of everybody's work. */
export function digestAudiences(config: AlertConfig): DigestAudience[] {
  const audiences = new Map<string, DigestAudience>();
  const topic: Partial<Channel> = {};
  for (const [name, { hosts, owners, kinds }] of Object.entries<Partial<Channel>>({
    [TOPIC_CHANNEL]: topic,
    ...config.channels,
  })) {
    if (kinds && !kinds.includes(DIGEST_KIND)) continue;
    for (const owner of new Set(owners ?? [undefined])) {
      const key = JSON.stringify([hosts, owner]);
      audiences.set(key, { hosts, owner, channels: [...(audiences.get(key)?.channels ?? []), name] });
    }
  }
  return [...audiences.values()];
}

export interface Alerting {
  config: AlertConfig;
  /** Asked for each message, so that an address can be changed while the service runs. Throws a SendError. */
  webhookAddress(channel: string): Promise<string>;
  /** Without it, e-mail goes through the SNS topic. Gives the number of addresses refused. Throws a SendError. */
  sendMail?(mail: {
    id: string;
    to: string[];
    subject: string;
    text: string;
    html?: string;
  }): Promise<{ refused: number }>;
}
