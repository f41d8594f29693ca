import type { Alerting } from "../lib/questions/alerts/config.ts";
import { TOPIC_CHANNEL } from "../lib/questions/alerts/config.ts";
import type { Backing } from "../lib/serve/backing.ts";
import { readAlertConfig } from "../lib/service/alerts/config-file.ts";
import { alertingOnOneMachine } from "../lib/service/alerts/on-one-machine.ts";
import { SMTP_VARIABLES } from "../lib/service/alerts/smtp.ts";
import { CHANNEL_ATTRIBUTE } from "../lib/service/alerts/variables.ts";
import { note, warn } from "./output/messages.ts";

export interface AlertOptions {
  alerts?: string;
  webhook?: string;
}

function printAlerts(topic: Backing["topic"]): void {
  topic.on("message", ({ message, attributes }) => {
    if (attributes.get(CHANNEL_ATTRIBUTE) !== TOPIC_CHANNEL) return;
    for (const [index, line] of message.split("\n").entries())
      note(`${index === 0 ? "ALERT" : "     "} ${line}`.trimEnd());
  });
}

/** What `serve` adds to its runtime: the alert config, and itself as the topic's one subscriber. */
export function servedAlerts({ alerts, webhook }: AlertOptions): { alerting: Alerting; subscribe: typeof printAlerts } {
  const config = readAlertConfig(alerts);
  const usable = Object.entries(config.channels).filter(([name, { type }]) => {
    const lacksServer = type === "email" && !process.env[SMTP_VARIABLES.url];
    if (lacksServer) warn(`the channel ${name} gets nothing here: set ${SMTP_VARIABLES.url} to send e-mail`);
    return !lacksServer;
  });
  const alerting = alertingOnOneMachine({ ...config, channels: Object.fromEntries(usable) }, process.env, webhook);
  return { alerting, subscribe: printAlerts };
}
