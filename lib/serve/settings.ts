import type { Settings } from "../service/settings.ts";
import { BUCKET, QUEUE, queueUrl, TABLE_NAMES, TOPIC_ARN } from "./names.ts";

export function localSettings(endpoint: string): Settings {
  const places = { bucket: BUCKET, queueUrl: queueUrl(endpoint, QUEUE), topicArn: TOPIC_ARN, ...TABLE_NAMES };
  return { ...places, settleSeconds: 2, sweepSeconds: 3600 };
}
