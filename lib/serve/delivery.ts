import type { SQSEvent, SQSRecord } from "aws-lambda";
import type { IngestHandler } from "../service/ingest/handler.ts";
import { parseLogKey } from "../service/store/log-key.ts";
import { md5 } from "./aws/sqs.ts";
import { ACCOUNT, QUEUE, queueArn, REGION } from "./names.ts";
import type { Message, Queue } from "./queue.ts";
import { invocation } from "./repeat.ts";

const WORKERS = 4;

/** Does what Lambda's event source mapping does: several files at once, but never two workers on one. */
export function deliver(
  queue: Queue,
  ingest: IngestHandler,
  { stopping, onError }: { stopping: AbortSignal; onError(error: unknown): void },
): { idle(): Promise<void> } {
  const working = new Map<string, Promise<void>>();
  const subjectOf = ({ key, id }: Message) => key ?? id;
  const wanted = (message: Message) => !working.has(subjectOf(message));
  let timer: NodeJS.Timeout | undefined;

  async function work(message: Message): Promise<void> {
    const event: SQSEvent = { Records: [sqsRecord(message)] };
    const result = await ingest(event, invocation(stopping)).catch(onError);
    if (!result || result.batchItemFailures.length > 0) return queue.fail(message.id);
    // An event only says "look at this key", so one that succeeds does the work of those that gave up.
    const superseded = [...queue.deadLetters.values()].filter(({ key }) => key !== null && key === message.key);
    await Promise.all([message, ...superseded].map(({ id }) => queue.remove(id)));
  }

  function fill(): void {
    clearTimeout(timer);
    while (!stopping.aborted && working.size < WORKERS) {
      const [message] = queue.receive({ max: 1, wanted });
      if (!message) {
        wakeForNext();
        return;
      }
      const done = () => {
        working.delete(subjectOf(message));
        fill();
      };
      // Started on a later turn, so that it is in `working` before it can change the queue.
      working.set(subjectOf(message), Promise.resolve(message).then(work).catch(onError).finally(done));
    }
  }

  function wakeForNext(): void {
    let next = Number.POSITIVE_INFINITY;
    for (const message of queue.messages.values()) if (wanted(message)) next = Math.min(next, message.visibleAt);
    // At least once a second, as the clock may be set forward.
    if (Number.isFinite(next)) timer = setTimeout(fill, Math.min(1, next - queue.options.now()) * 1000);
  }

  queue.on("change", fill);
  stopping.addEventListener("abort", fill);
  fill();
  return { idle: async () => void (await Promise.all(working.values())) };
}

function sqsRecord({ id, body, receives, sentAt }: Message): SQSRecord {
  return {
    messageId: id,
    receiptHandle: id,
    body,
    attributes: {
      ApproximateReceiveCount: String(receives),
      SentTimestamp: String(Math.round(sentAt * 1000)),
      SenderId: ACCOUNT,
      ApproximateFirstReceiveTimestamp: String(Date.now()),
    },
    messageAttributes: {},
    md5OfBody: md5(body),
    eventSource: "aws:sqs",
    eventSourceARN: queueArn(QUEUE),
    awsRegion: REGION,
  };
}

/** By host, the messages that are queued, delayed, in flight or dead: each is an upload that is not yet all read. */
export function waitingUploads(queue: Queue): Map<string, { count: number; lastUpload: number }> {
  const hosts = new Map<string, { count: number; lastUpload: number }>();
  for (const { key, uploaded } of [...queue.messages.values(), ...queue.deadLetters.values()]) {
    const host = parseLogKey(key ?? "")?.host;
    if (!host) continue;
    const { count = 0, lastUpload = 0 } = hosts.get(host) ?? {};
    hosts.set(host, { count: count + 1, lastUpload: Math.max(lastUpload, uploaded ?? 0) });
  }
  return hosts;
}
