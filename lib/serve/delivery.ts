import type { SQSEvent, SQSRecord } from "aws-lambda";
import type { IngestHandler } from "../service/ingest/handler.ts";
import { parseLogKey } from "../service/store/log-key.ts";
import { md5 } from "./aws/sqs.ts";
import { ACCOUNT, QUEUE, queueArn, REGION } from "./names.ts";
import type { Message, Queue } from "./queue.ts";
import { invocation } from "./repeat.ts";
import { STATUS_LANE } from "./s3/event.ts";

const WORKERS = 4;
/** When those are busy, each lane that none of them is working on gets one more, up to this many in all. */
const MAX_WORKERS = 8;

/** Does what Lambda's event source mapping does: several files at once, but never two workers on one. */
export function deliver(
  queue: Queue,
  ingest: IngestHandler,
  { stopping, onError }: { stopping: AbortSignal; onError(error: unknown): void },
): { idle(): Promise<void> } {
  const working = new Map<string, { lane: string; done: Promise<void> }>();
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

  function take(): Message | undefined {
    const busy = new Set(Array.from(working.values(), ({ lane }) => lane));
    const idle = queue.lanes.filter((lane) => !busy.has(lane));
    const lanes = [
      ...idle.filter((lane) => lane === STATUS_LANE),
      ...(working.size < WORKERS ? [null] : working.size < MAX_WORKERS ? idle : []),
    ];
    for (const lane of lanes) {
      const [message] = queue.receive({ max: 1, wanted, lane });
      if (message) return message;
    }
    return undefined;
  }

  function fill(): void {
    clearTimeout(timer);
    while (!stopping.aborted) {
      const message = take();
      if (!message) {
        wakeForNext();
        return;
      }
      const done = () => {
        working.delete(subjectOf(message));
        fill();
      };
      // Started on a later turn, so that it is in `working` before it can change the queue.
      const started = Promise.resolve(message).then(work).catch(onError).finally(done);
      working.set(subjectOf(message), { lane: message.lane ?? "", done: started });
    }
  }

  function wakeForNext(): void {
    // Looking through a backlog after every file would take quadratic time.
    if (working.size >= WORKERS) {
      timer = setTimeout(fill, 1000);
      return;
    }
    let next = Number.POSITIVE_INFINITY;
    for (const message of queue.messages.values()) if (wanted(message)) next = Math.min(next, message.visibleAt);
    // At least once a second, as the clock may be set forward.
    if (Number.isFinite(next)) timer = setTimeout(fill, Math.min(1, next - queue.options.now()) * 1000);
  }

  queue.on("change", fill);
  stopping.addEventListener("abort", fill);
  fill();
  return { idle: async () => void (await Promise.all(Array.from(working.values(), ({ done }) => done))) };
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
