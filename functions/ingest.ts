import type { Context, SQSEvent } from "aws-lambda";
import { createIngestHandler } from "../lib/service/ingest/handler.ts";
import { retrySooner } from "../lib/service/store/queue.ts";
import { lambdaFunction } from "./runtime.ts";

export const handler = lambdaFunction("ingest", (services) => {
  const ingest = createIngestHandler(services);
  return async (event: SQSEvent, context: Context) => {
    const result = await ingest(event, context);
    const failed = new Set(result.batchItemFailures.map(({ itemIdentifier }) => itemIdentifier));
    for (const message of event.Records.filter(({ messageId }) => failed.has(messageId))) {
      await retrySooner(services, message).catch((error) => services.log.warn("A retry comes late", { error }));
    }
    return result;
  };
});
