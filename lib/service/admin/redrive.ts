import {
  ChangeMessageVisibilityCommand,
  DeleteMessageCommand,
  type Message,
  ReceiveMessageCommand,
} from "@aws-sdk/client-sqs";
import { inParallel } from "../../util/concurrency.ts";
import { enqueueKeys, keysOfMessage } from "../store/queue.ts";
import type { Deployment } from "./deployment.ts";

export const MOST_PER_REDRIVE = 10_000;

/** If the command is interrupted, the messages that it held show again after this long. */
const HOLD_SECONDS = 300;

export interface Redrive {
  messages: number;
  /** The distinct objects that they name. */
  keys: string[];
  /** The bodies of messages that are not S3 events. Ingest could only fail on them again. */
  foreign: string[];
}

/** All are taken before any is sent on, or an upload that fails again at once would go round for ever. */
async function holdDeadLetters({ sqs, deadLetterQueueUrl: QueueUrl }: Deployment): Promise<Message[]> {
  const held = new Map<string | undefined, Message>();
  // Without a wait, SQS asks only some of its servers and may say "empty" too soon.
  const input = { QueueUrl, MaxNumberOfMessages: 10, VisibilityTimeout: HOLD_SECONDS, WaitTimeSeconds: 1 };
  while (held.size < MOST_PER_REDRIVE) {
    const before = held.size;
    const { Messages = [] } = await sqs.send(new ReceiveMessageCommand(input));
    for (const message of Messages) held.set(message.MessageId, message);
    if (held.size === before) break;
  }
  return [...held.values()];
}

function keysOrNull({ Body = "" }: Message): string[] | null {
  try {
    return keysOfMessage(Body);
  } catch {
    return null;
  }
}

/** Queues each object that a dead letter names, and only then deletes the letters. */
export async function redrive(
  deployment: Deployment,
  { dryRun = false, discardForeign = false } = {},
): Promise<Redrive> {
  const { sqs, deadLetterQueueUrl: QueueUrl } = deployment;
  const letters = (await holdDeadLetters(deployment)).map((message) => ({ ...message, keys: keysOrNull(message) }));
  const keys = [...new Set(letters.flatMap((letter) => letter.keys ?? []))].sort();
  if (!dryRun) await enqueueKeys(deployment, keys);
  await inParallel(letters, async ({ ReceiptHandle, keys }) => {
    if (!dryRun && (keys || discardForeign)) await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));
    else await sqs.send(new ChangeMessageVisibilityCommand({ QueueUrl, ReceiptHandle, VisibilityTimeout: 0 }));
  });
  return { messages: letters.length, keys, foreign: letters.flatMap(({ keys, Body = "" }) => (keys ? [] : Body)) };
}
