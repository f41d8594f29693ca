import type { Alerting } from "../../questions/alerts/config.ts";
import { type AlertConfig, alertConfig, ConfigError } from "../../questions/alerts/config.ts";
import { webhookUrl } from "./send.ts";
import { smtpSender } from "./smtp.ts";

/** The channel that `--webhook` gives its address to. */
const FLAG_CHANNEL = "webhook";

function webhookVariable(channel: string): string {
  return `JOBTRAIL_WEBHOOK_${channel.toUpperCase().replaceAll("-", "_")}`;
}

/** The mail server and webhook addresses come from the environment, or for one channel from `--webhook`. Throws a ConfigError. */
export function alertingOnOneMachine(
  fromFile: AlertConfig = alertConfig(),
  environment: Record<string, string | undefined> = {},
  flagAddress?: string,
): Alerting {
  const flagged = flagAddress === undefined ? {} : { [FLAG_CHANNEL]: { type: "webhook" } };
  const config = alertConfig({ ...fromFile, channels: { ...flagged, ...fromFile.channels } });
  const addresses = new Map<string, string>();
  for (const [name, { type }] of Object.entries(config.channels)) {
    const byFlag = name === FLAG_CHANNEL && flagAddress !== undefined;
    if (type !== "webhook" && byFlag) throw new ConfigError(`--webhook needs the channel ${name} to be a webhook`);
    if (type !== "webhook") continue;
    const [origin, address] = byFlag
      ? ["--webhook", flagAddress]
      : [webhookVariable(name), environment[webhookVariable(name)]];
    if (address === undefined) throw new ConfigError(`Set ${origin} to the address of the webhook ${name}`);
    if (!webhookUrl(address)) throw new ConfigError(`${origin} must be an http or https address, with no password`);
    addresses.set(name, address);
  }
  return { config, webhookAddress: async (channel) => addresses.get(channel) ?? "", sendMail: smtpSender(environment) };
}
