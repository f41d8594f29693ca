import type { Logger } from "@aws-lambda-powertools/logger";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { S3Client } from "@aws-sdk/client-s3";
import { SNSClient } from "@aws-sdk/client-sns";
import { SQSClient } from "@aws-sdk/client-sqs";
import type { Settings } from "./settings.ts";

export interface Clients {
  s3: S3Client;
  dynamo: DynamoDBClient;
  sqs: SQSClient;
  sns: SNSClient;
}

/** All that the work of a function touches outside itself. */
export interface Services extends Clients {
  settings: Settings;
  log: Logger;
  /** Adds to one of `METRICS`. */
  count(metric: string, amount?: number): void;
  /** Epoch seconds, with a fraction. */
  now(): number;
}

/** By default the SDK gives up on a throttle within seconds, and waits on a dead connection for ever. */
const PATIENCE = { maxAttempts: 10, requestHandler: { connectionTimeout: 5000, socketTimeout: 20_000 } };

/** Clients that take their region, credentials and endpoints from the environment. */
export function defaultClients(): Clients {
  return {
    s3: new S3Client({ ...PATIENCE }),
    dynamo: new DynamoDBClient({ ...PATIENCE }),
    sqs: new SQSClient({ ...PATIENCE }),
    sns: new SNSClient({ ...PATIENCE }),
  };
}
