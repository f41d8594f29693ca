import { Stack } from "aws-cdk-lib";
import { type ITopic, Subscription, SubscriptionFilter, SubscriptionProtocol } from "aws-cdk-lib/aws-sns";
import { Construct } from "constructs";
import { ConfigError } from "../lib/questions/alerts/config.ts";
import { readAlertConfig } from "../lib/service/alerts/config-file.ts";
import { ALERT_VARIABLES, CHANNEL_ATTRIBUTE, packConfig } from "../lib/service/alerts/variables.ts";
import type { Permission } from "./permissions.ts";

/** What the function's other variables leave of Lambda's 4 KB. */
const MAX_CONFIG_CHARACTERS = 2800;

/** Subscribes the config file's e-mail addresses, and returns what the report function needs to send alerts. */
export function createAlerts(
  parent: Construct,
  topic: ITopic,
  configFile: string | undefined,
): { environment: Record<string, string>; permissions: Permission[] } {
  const scope = new Construct(parent, "Alerts");
  const stack = Stack.of(scope);
  const config = readAlertConfig(configFile);
  const packed = packConfig(config);
  if (packed.length > MAX_CONFIG_CHARACTERS) {
    throw new ConfigError(`${configFile} is too large for a function's variables: use fewer channels or addresses`);
  }

  // An address can have only one subscription to a topic, so that one takes all of its channels.
  const channelsByAddress = new Map<string, string[]>();
  const webhooks: string[] = [];
  for (const [name, channel] of Object.entries(config.channels)) {
    if (channel.type === "webhook") webhooks.push(name);
    for (const address of new Set(channel.type === "email" ? channel.addresses : [])) {
      channelsByAddress.set(address, [...(channelsByAddress.get(address) ?? []), name]);
    }
  }
  for (const [endpoint, allowlist] of channelsByAddress) {
    const filterPolicy = { [CHANNEL_ATTRIBUTE]: SubscriptionFilter.stringFilter({ allowlist }) };
    new Subscription(scope, endpoint, { topic, protocol: SubscriptionProtocol.EMAIL, endpoint, filterPolicy });
  }

  const prefix = `jobtrail/${stack.stackName}/webhooks/`;
  const parameters = webhooks.map((name) =>
    stack.formatArn({ service: "ssm", resource: "parameter", resourceName: prefix + name }),
  );
  return {
    environment: { [ALERT_VARIABLES.config]: packed, [ALERT_VARIABLES.webhookParameters]: `/${prefix}` },
    permissions: [
      { actions: ["sns:Publish"], resources: [topic.topicArn] },
      ...(parameters.length > 0 ? [{ actions: ["ssm:GetParameter"], resources: parameters }] : []),
    ],
  };
}
