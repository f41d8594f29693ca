import {
  ChangeMessageVisibilityCommand,
  GetQueueAttributesCommand,
  SendMessageBatchCommand,
} from "@aws-sdk/client-sqs";
import type { SQSRecord } from "aws-lambda";
import { groupsOf, inParallel } from "../../util/concurrency.ts";
import type { Services } from "../services.ts";
import { decodeKey } from "./bucket.ts";

type Queue = Pick<Services, "sqs"> & { settings: Pick<Services["settings"], "queueUrl"> };

const MESSAGES_PER_REQUEST = 10;
const MAX_DELAY_SECONDS = 900;
const FIRST_RETRY_SECONDS = 30;
const MAX_RETRY_SECONDS = 1800;

interface UploadMessage {
  Event?: string;
  /** As EventBridge passes an event on. */
  detail?: { object?: { key?: unknown } };
  Records?: { s3?: { object?: { key?: unknown } } }[];
}

/** The object keys in an S3 event. Throws for anything that is not one. */
export function keysOfMessage(body: string): string[] {
  const message = JSON.parse(body) as UploadMessage | null;
  if (message?.Event === "s3:TestEvent") return [];
  if (typeof message?.detail?.object?.key === "string") return [message.detail.object.key];
  if (!Array.isArray(message?.Records)) throw new Error("The message is not an S3 event: it has no Records");
  return message.Records.map((record) => {
    const key = record?.s3?.object?.key;
    if (typeof key !== "string") throw new Error("The message is not an S3 event: a record names no object key");
    return decodeKey(key);
  });
}

/** Asks ingest to look at these keys, in messages shaped like S3's own. */
export async function enqueueKeys({ sqs, settings }: Queue, keys: readonly string[], delaySeconds = 0): Promise<void> {
  const send = async (group: string[]) => {
    const Entries = group.map((key, at) => ({
      Id: String(at),
      MessageBody: JSON.stringify({ Records: [{ s3: { object: { key: encodeURIComponent(key) } } }] }),
      DelaySeconds: Math.min(MAX_DELAY_SECONDS, Math.ceil(delaySeconds)),
    }));
    const { Failed = [] } = await sqs.send(new SendMessageBatchCommand({ QueueUrl: settings.queueUrl, Entries }));
    if (Failed.length > 0) throw new Error(`The queue refused ${Failed.length} messages: ${Failed[0]?.Message}`);
  };
  await inParallel(groupsOf(keys, MESSAGES_PER_REQUEST), send, 4);
}

/** Whether messages wait for a worker. The count may lag by a minute. */
export async function hasBacklog({ sqs, settings }: Queue): Promise<boolean> {
  const request = new GetQueueAttributesCommand({
    QueueUrl: settings.queueUrl,
    AttributeNames: ["ApproximateNumberOfMessages"],
  });
  return Number((await sqs.send(request)).Attributes?.ApproximateNumberOfMessages) > 0;
}

/** A failed message of the upload queue would otherwise stay hidden for the whole visibility timeout. */
export async function retrySooner({ sqs, settings }: Queue, message: SQSRecord): Promise<void> {
  if (message.eventSourceARN.split(":").at(-1) !== settings.queueUrl.split("/").at(-1)) return;
  const failures = Number(message.attributes.ApproximateReceiveCount);
  const VisibilityTimeout = Math.min(MAX_RETRY_SECONDS, FIRST_RETRY_SECONDS * 4 ** (failures - 1));
  const input = { QueueUrl: settings.queueUrl, ReceiptHandle: message.receiptHandle, VisibilityTimeout };
  await sqs.send(new ChangeMessageVisibilityCommand(input));
}
