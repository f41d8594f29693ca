import type { Clients } from "../services.ts";
import type { Settings } from "../settings.ts";

/** A running service as its administrator reaches it, on AWS or on one machine. */
export interface Deployment extends Clients {
  settings: Pick<Settings, "bucket" | "queueUrl" | "jobsTable" | "reportsTable" | "accessTable" | "sweepSeconds">;
  apiUrl: string;
  deadLetterQueueUrl: string;
  /** Null for `jobtrail serve`. */
  aws: { alarmTopicArn: string; uploaderPolicyArn: string } | null;
}
