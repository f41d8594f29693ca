import { createHash, randomUUID } from "node:crypto";
import * as z from "zod";
import { DEAD_LETTER_QUEUE, QUEUE, queueArn } from "../names.ts";
import type { Message, Queue } from "../queue.ts";
import { AwsError, jsonReply, notImplemented, type Reply } from "./reply.ts";

const visibilitySeconds = z.int().min(0).max(43_200);
const outgoing = z.object({
  MessageBody: z
    .string()
    .min(1)
    .max(1024 * 1024),
  DelaySeconds: z.int().min(0).max(900).optional(),
});
const batch = z.object({
  Entries: z
    .array(outgoing.extend({ Id: z.string().regex(/^[\w-]{1,80}$/) }))
    .min(1)
    .max(10)
    .refine((entries) => new Set(entries.map(({ Id }) => Id)).size === entries.length, "Ids must be distinct"),
});
const receiving = z.object({
  MaxNumberOfMessages: z.int().min(1).max(10).default(1),
  VisibilityTimeout: visibilitySeconds.default(30),
});
const received = z.object({ ReceiptHandle: z.string() });

/** SQS's JSON protocol, for the upload queue and its dead letters. */
export async function answerSqs(queue: Queue, target: string, body: string): Promise<Reply> {
  try {
    return jsonReply(await perform(queue, target.replace("AmazonSQS.", ""), JSON.parse(body)));
  } catch (error) {
    if (error instanceof z.ZodError) throw new AwsError(400, "InvalidParameterValue", z.prettifyError(error));
    if (error instanceof SyntaxError) throw new AwsError(400, "SerializationException", "The body is not JSON");
    throw error;
  }
}

async function perform(queue: Queue, operation: string, input: unknown): Promise<object> {
  if (operation === "StartMessageMoveTask") {
    z.object({ SourceArn: z.literal(queueArn(DEAD_LETTER_QUEUE)) }).parse(input);
    await queue.redrive();
    return { TaskHandle: randomUUID() };
  }
  const name = z.object({ QueueUrl: z.string() }).parse(input).QueueUrl.split("/").at(-1);
  if (name !== QUEUE && name !== DEAD_LETTER_QUEUE) throw new AwsError(400, "QueueDoesNotExist", `No queue ${name}`);
  const dead = name === DEAD_LETTER_QUEUE;
  if (dead && operation.startsWith("SendMessage")) throw notImplemented("sending to the dead-letter queue");
  const send = async (entries: z.infer<typeof outgoing>[]) =>
    (await queue.send(entries.map((it) => ({ body: it.MessageBody, delaySeconds: it.DelaySeconds })))).map(
      (message) => ({ MessageId: message.id, MD5OfMessageBody: md5(message.body) }),
    );

  switch (operation) {
    case "SendMessage":
      return { ...(await send([outgoing.parse(input)]))[0] };
    case "SendMessageBatch": {
      const { Entries } = batch.parse(input);
      return { Successful: (await send(Entries)).map((sent, at) => ({ ...sent, Id: Entries[at]?.Id })), Failed: [] };
    }
    case "ReceiveMessage": {
      const { MaxNumberOfMessages: max, VisibilityTimeout } = receiving.parse(input);
      const messages = queue.receive({ max, visibilitySeconds: VisibilityTimeout, dead });
      return messages.length > 0 ? { Messages: messages.map(describeMessage) } : {};
    }
    case "DeleteMessage":
      await queue.remove(received.parse(input).ReceiptHandle);
      return {};
    case "ChangeMessageVisibility": {
      const change = received.extend({ VisibilityTimeout: visibilitySeconds }).parse(input);
      queue.hide(change.ReceiptHandle, change.VisibilityTimeout);
      return {};
    }
    case "GetQueueAttributes":
      return { Attributes: describeQueue(queue, dead) };
    default:
      throw notImplemented(`the SQS call ${operation}`);
  }
}

function describeMessage({ id, body, receives, sentAt }: Message): object {
  const Attributes = { ApproximateReceiveCount: String(receives), SentTimestamp: String(Math.round(sentAt * 1000)) };
  return { MessageId: id, ReceiptHandle: id, Body: body, MD5OfBody: md5(body), Attributes };
}

function describeQueue(queue: Queue, dead: boolean): object {
  const now = queue.options.now();
  const messages = [...(dead ? queue.deadLetters : queue.messages).values()];
  const hidden = messages.filter(({ visibleAt }) => visibleAt > now);
  const delayed = hidden.filter(({ receives }) => receives === 0);
  const redrive = { deadLetterTargetArn: queueArn(DEAD_LETTER_QUEUE), maxReceiveCount: queue.options.maxReceives };
  return {
    QueueArn: queueArn(dead ? DEAD_LETTER_QUEUE : QUEUE),
    ApproximateNumberOfMessages: String(messages.length - hidden.length),
    ApproximateNumberOfMessagesNotVisible: String(hidden.length - delayed.length),
    ApproximateNumberOfMessagesDelayed: String(delayed.length),
    ...(!dead && { RedrivePolicy: JSON.stringify(redrive) }),
  };
}

export function md5(text: string): string {
  return createHash("md5").update(text).digest("hex");
}
