import type { SQSBatchResponse } from "aws-lambda";
import type { Services } from "../services.ts";
import { METRICS } from "../settings.ts";
import { parseLogKey } from "../store/log-key.ts";
import { enqueueKeys, keysOfMessage } from "../store/queue.ts";
import { type Invocation, timeBudget } from "../time-budget.ts";
import { BATCH_LIMITS, type BatchLimits } from "./batches.ts";
import { ingestFile } from "./ingest-file.ts";

interface QueueEvent {
  Records: readonly { messageId: string; body: string }[];
}

export type IngestHandler = (event: QueueEvent, invocation?: Invocation) => Promise<SQSBatchResponse>;

/** Reads the objects that a batch of S3 events names. Only the messages whose file failed are retried. */
export function createIngestHandler(services: Services, limits: BatchLimits = BATCH_LIMITS): IngestHandler {
  return async (event, invocation) => {
    const hasTime = timeBudget(invocation);
    const failed = new Set<string>();
    const fail = (messageIds: readonly string[], error: unknown, key?: string) => {
      services.log.error("Ingest failed", { key, messageIds, error });
      services.count(METRICS.ingestFailures);
      for (const id of messageIds) failed.add(id);
    };

    const messagesByKey = new Map<string, string[]>();
    for (const { messageId, body } of event.Records) {
      try {
        for (const key of keysOfMessage(body)) messagesByKey.set(key, [...(messagesByKey.get(key) ?? []), messageId]);
      } catch (error) {
        fail([messageId], error);
      }
    }

    // One file at a time, so that memory is that of one batch. The first always gets its turn.
    for (const [at, [key, messageIds]] of [...messagesByKey].entries()) {
      const file = parseLogKey(key);
      if (!file) {
        if (!key.endsWith("/")) services.log.warn("Ignored a key that is not logs/<host>/<path>", { key });
        continue;
      }
      try {
        const again = at === 0 || hasTime() ? await ingestFile(services, file, { limits, hasTime }) : 0;
        if (again !== null) await enqueueKeys(services, [key], again);
      } catch (error) {
        fail(messageIds, error, key);
      }
    }
    return { batchItemFailures: [...failed].map((itemIdentifier) => ({ itemIdentifier })) };
  };
}
