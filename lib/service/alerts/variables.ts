import { deflateRawSync, inflateRawSync } from "node:zlib";
import { type AlertConfig, alertConfig } from "../../questions/alerts/config.ts";

/** What CDK tells the report function. Neither holds a secret. */
export const ALERT_VARIABLES = {
  config: "JOBTRAIL_ALERT_CONFIG",
  /** A webhook's address is the Parameter Store entry named by this and its channel. */
  webhookParameters: "JOBTRAIL_WEBHOOK_PARAMETERS",
} as const;

/** The SNS message attribute that subscriptions filter on. */
export const CHANNEL_ATTRIBUTE = "channel";

/** Compressed, as all of a function's variables share 4 KB. */
export function packConfig(config: AlertConfig): string {
  return deflateRawSync(JSON.stringify(config)).toString("base64");
}

export function unpackConfig(packed: string | undefined): AlertConfig {
  return alertConfig(packed ? JSON.parse(inflateRawSync(Buffer.from(packed, "base64")).toString()) : {});
}
