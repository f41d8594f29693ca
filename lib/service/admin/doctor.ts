import { checkApi, checkTokens } from "./checks/access.ts";
import { checkChannels } from "./checks/alerts.ts";
import { type Finding, runChecks } from "./checks/check.ts";
import { checkHosts } from "./checks/hosts.ts";
import { checkAlarms, checkIngest, checkQueue, checkReport } from "./checks/pipeline.ts";
import { checkBucket, checkEvents, checkTables } from "./checks/storage.ts";
import { tryUpload } from "./checks/uploads.ts";
import type { Deployment } from "./deployment.ts";

/** Looks at each part of a service, in the order in which a log passes them, and changes nothing. */
export function examine(deployment: Deployment, now: number, ownToken?: string): Promise<Finding[]> {
  const { aws } = deployment;
  return runChecks(
    {
      bucket: () => checkBucket(deployment),
      // S3 never fills up, and an administrator there need not have the right to upload.
      ...(!aws && { uploads: () => tryUpload(deployment.s3, deployment.settings.bucket, "doctor") }),
      ...(aws && { events: () => checkEvents(deployment) }),
      tables: () => checkTables(deployment),
      queue: () => checkQueue(deployment),
      ingest: () => checkIngest(deployment, now),
      report: () => checkReport(deployment, now),
      api: () => checkApi(deployment),
      tokens: () => checkTokens(deployment, now, ownToken),
      hosts: () => checkHosts(deployment, now),
      alerts: () => checkChannels(deployment),
      ...(aws && { alarms: () => checkAlarms(deployment, aws.alarmTopicArn) }),
    },
    aws ? "Check your AWS credentials, their rights and the network." : "Check that jobtrail serve is running.",
  );
}
