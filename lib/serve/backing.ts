import { EventEmitter } from "node:events";
import { join } from "node:path";
import { Logger } from "@aws-lambda-powertools/logger";
import type { Clients, Services } from "../service/services.ts";
import type { Settings } from "../service/settings.ts";
import { createEndpoint } from "./aws/endpoint.ts";
import type { Publication } from "./aws/sns.ts";
import { type ClientOptions, type Credentials, destroyClients, localClients } from "./clients.ts";
import { Database } from "./database.ts";
import { isDiskFull } from "./errors.ts";
import { type Address, closeServer, listen } from "./listen.ts";
import { Queue, type QueueOptions } from "./queue.ts";
import { diskBlobs, memoryBlobs } from "./s3/blobs.ts";
import { Bucket } from "./s3/bucket.ts";
import { Contents } from "./s3/contents.ts";
import { localSettings } from "./settings.ts";
import { Tables } from "./tables.ts";
import { findSigner, newCredentials } from "./upload-keys.ts";

export interface BackingOptions extends Partial<QueueOptions>, Pick<ClientOptions, "cacheMiddleware"> {
  /** Where the data lives. Without one, everything is in memory. */
  folder?: string;
  address?: Address;
  settings?: Partial<Settings>;
  log?: Logger;
  /** If given, the endpoint refuses every S3 call with this reason. */
  bucketClosed?: string;
}

export interface Backing {
  services: Services;
  /** Answers S3, DynamoDB, SQS and SNS calls that are signed with `credentials`. */
  endpoint: string;
  credentials: Credentials;
  queue: Queue;
  topic: EventEmitter<{ message: [Publication] }>;
  tables: Tables;
  database: Database;
  /** The totals of `services.count`. */
  counts: Map<string, number>;
  /** Further clients, for a caller that adds middleware of its own. They are closed by `stop`. */
  newClients(): Clients;
  stop(): Promise<void>;
}

/** Starts the bucket, the tables, the queue and the topic. It runs no handler. */
export async function startBacking(options: BackingOptions = {}): Promise<Backing> {
  const database = await Database.open(options.folder);
  try {
    return await startOn(database, options);
  } catch (error) {
    await database.close();
    throw error;
  }
}

async function startOn(database: Database, options: BackingOptions): Promise<Backing> {
  const { folder, now = () => Date.now() / 1000, maxReceives = 5, retrySeconds = 1 } = options;
  const log = options.log ?? new Logger({ logLevel: "SILENT" });
  const credentials = await folderCredentials(database);
  const tables = new Tables(database);
  const queue = await Queue.open(database, { now, maxReceives, retrySeconds });
  const contents = new Contents(folder ? await diskBlobs(join(folder, "jobtrail.objects")) : memoryBlobs());
  const topic: Backing["topic"] = new EventEmitter();
  const server = createEndpoint({
    s3: { bucket: await Bucket.open(database, contents, queue), contents, uploads: new Map() },
    bucketClosed: options.bucketClosed,
    tables,
    queue,
    publish: (publication) => topic.emit("message", publication),
    findSigner: (accessKeyId) => findSigner({ dynamo: ownClients.dynamo, credentials }, accessKeyId),
    onError: (error) =>
      isDiskFull(error)
        ? log.error("Refused an upload, as the disk is nearly full", { folder })
        : log.error("A request to the S3 endpoint failed", { error }),
  });
  const endpoint = await listen(server, options.address ?? {});

  const allClients: Clients[] = [];
  const newClients = () => {
    const clients = localClients(endpoint, credentials, { tables, cacheMiddleware: options.cacheMiddleware });
    allClients.push(clients);
    return clients;
  };
  const ownClients = newClients();
  const counts = new Map<string, number>();
  const services: Services = {
    ...ownClients,
    settings: { ...localSettings(endpoint), ...options.settings },
    log,
    count: (metric, amount = 1) => void counts.set(metric, (counts.get(metric) ?? 0) + amount),
    now,
  };
  const stop = async () => {
    allClients.forEach(destroyClients);
    await closeServer(server);
    await database.close();
  };
  return { services, endpoint, credentials, queue, topic, tables, database, counts, newClients, stop };
}

async function folderCredentials(database: Database): Promise<Credentials> {
  const stored = database.get<Credentials>("credentials");
  if (stored) return stored;
  const credentials = newCredentials();
  await database.write([{ type: "put", key: "credentials", value: credentials }], { sync: true });
  return credentials;
}
