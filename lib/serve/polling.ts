import { S3Client } from "@aws-sdk/client-s3";
import type { Services } from "../service/services.ts";
import { listObjects } from "../service/store/bucket.ts";
import { parseLogKey } from "../service/store/log-key.ts";
import { foreignAnswer } from "../util/call-failure.ts";
import type { Backing } from "./backing.ts";
import type { Credentials } from "./clients.ts";
import type { Change } from "./dynalite.ts";
import { ServeError } from "./errors.ts";
import { REGION } from "./names.ts";
import { createdEvent } from "./s3/event.ts";

/** Someone else's bucket, which sends us no events and which we only read. */
export interface PolledBucket {
  bucket: string;
  /** Absent for AWS itself, or where the usual AWS settings name one. */
  endpoint?: string;
}

/** Without `credentials`, they and the region come from the usual AWS settings. */
export async function polledClient({ endpoint }: PolledBucket, credentials?: Credentials): Promise<S3Client> {
  const probe = new S3Client({});
  const region = await probe.config.region().catch(() => REGION);
  probe.destroy();
  return new S3Client({
    endpoint,
    region,
    credentials: credentials && { ...credentials },
    // A lab's store seldom has a DNS name for each bucket.
    forcePathStyle: true,
    followRegionRedirects: true,
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 },
  });
}

/** Fails in a user's words unless the bucket can be listed. */
export async function checkPolledBucket(services: Services): Promise<void> {
  const { bucket } = services.settings;
  const { objects } = await listObjects(services, null).catch((cause: NodeJS.ErrnoException) => {
    const reason = foreignAnswer(cause) ?? (cause.message || cause.code || cause.name);
    throw new ServeError(`cannot list s3://${bucket}/logs/: ${reason}`, { cause });
  });
  if (!objects.some(({ key }) => parseLogKey(key))) {
    services.log.warn(`s3://${bucket} has nothing under logs/<host>/ yet, and only those keys are read`);
  }
}

/** Gives the work of one poll. When the store is back from an outage, what ingest gave up on gets another try. */
export function poller(services: Services, backing: Backing, stopping: AbortSignal): () => Promise<void> {
  let wasDown = false;
  return async () => {
    try {
      await poll(services, backing, stopping);
    } catch (error) {
      wasDown = true;
      throw error;
    }
    if (wasDown) await backing.queue.redrive();
    wasDown = false;
  };
}

/** Queues the event that S3 would have sent for each object that is new or changed since the last poll. */
async function poll(services: Services, { database, queue }: Backing, stopping: AbortSignal): Promise<void> {
  const { bucket } = services.settings;
  let after: string | null = null;
  do {
    const page = await listObjects(services, after);
    const events: { body: string }[] = [];
    const seen: Change[] = [];
    for (const { key, etag, size, uploaded } of page.objects) {
      const entry = { type: "put" as const, key: `polled/${bucket}/${key}`, value: `${etag} ${uploaded}` };
      if (!parseLogKey(key) || database.get(entry.key) === entry.value) continue;
      events.push({ body: createdEvent(bucket, "Put", { key, size, etag: etag.slice(1, -1), modified: uploaded }) });
      seen.push(entry);
    }
    if (events.length > 0) await queue.send(events, seen);
    after = page.next;
  } while (after !== null && !stopping.aborted);
}
