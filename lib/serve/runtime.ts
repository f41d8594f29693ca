import { createServer, type Server } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import type { Alerting } from "../questions/alerts/config.ts";
import { acceptingOidc } from "../service/access/api-options.ts";
import type { OidcSettings } from "../service/access/oidc-settings.ts";
import { createReportHandler } from "../service/aggregate/handler.ts";
import { alertingOnOneMachine } from "../service/alerts/on-one-machine.ts";
import { alertHooks } from "../service/alerts/setup.ts";
import { createApi } from "../service/api/app.ts";
import { createIngestHandler } from "../service/ingest/handler.ts";
import type { Services } from "../service/services.ts";
import { createToken, verifyToken } from "../service/store/tokens.ts";
import { type Backing, type BackingOptions, startBacking } from "./backing.ts";
import type { Credentials } from "./clients.ts";
import { type Connection, removeConnection, writeConnection } from "./connection.ts";
import { deliver, waitingUploads } from "./delivery.ts";
import { isDiskFull, storageError } from "./errors.ts";
import { type Address, closeServer, listen } from "./listen.ts";
import { REGION } from "./names.ts";
import { checkPolledBucket, type PolledBucket, polledClient, poller } from "./polling.ts";
import { API_REQUESTS_PER_SECOND, rateLimited } from "./rate-limit.ts";
import { invocation, repeat } from "./repeat.ts";

const EXPIRY_SECONDS = 600;
/** After this long a stop abandons the work in hand, which is as safe as a crash. */
const STOP_MILLISECONDS = 10_000;

export interface RuntimeOptions extends Omit<BackingOptions, "bucketClosed"> {
  /** By default the usual rules, with the topic as the only channel. */
  alerting?: Alerting;
  /** Called before any handler runs, so that no alert is published unheard. */
  subscribe?(topic: Backing["topic"]): void;
  /** The API's. `address` is the S3 endpoint's. */
  apiAddress?: Address;
  apiRequestsPerSecond?: number;
  /** From the start of one run of the report handler to the next. */
  intervalSeconds: number;
  /** Also accept the tokens of this issuer. */
  oidc?: OidcSettings | null;
  /** Read this bucket in place of our own. */
  polling?: PolledBucket & { seconds: number; credentials?: Credentials };
}

export interface Runtime {
  connection: Connection;
  backing: Backing;
  services: Services;
  /** Runs the report handler ahead of its time. */
  report(): Promise<void>;
  stop(): Promise<void>;
}

/** The whole service: the backing services, with the handlers that AWS would run on them. */
export async function startRuntime(options: RuntimeOptions): Promise<Runtime> {
  const { folder, polling } = options;
  const bucketClosed = polling && `This service reads s3://${polling.bucket}: upload there`;
  const backing = await startBacking({ ...options, bucketClosed });
  const { settings } = backing.services;
  options.subscribe?.(backing.topic);
  const server = createServer();
  let { services } = backing;
  const release = async () => {
    services.s3.destroy();
    await closeServer(server);
    await backing.stop();
  };
  try {
    if (folder) await removeConnection(folder);
    if (polling) {
      const s3 = await polledClient(polling, polling.credentials);
      services = { ...services, s3, settings: { ...settings, bucket: polling.bucket } };
      await checkPolledBucket(services);
    }
    const connection: Connection = {
      api: await serveApi(server, services, backing, options),
      token: await folderToken(backing),
      s3Endpoint: backing.endpoint,
      bucket: settings.bucket,
      region: REGION,
      ...backing.credentials,
      ...(polling && { polled: { bucket: polling.bucket, endpoint: polling.endpoint } }),
    };
    if (folder) await writeConnection(folder, connection);
    const { report, finish } = runHandlers(services, backing, options);
    return { connection, backing, services, report, stop: () => finish().then(release) };
  } catch (error) {
    await release();
    throw folder && isDiskFull(error) ? storageError(folder, error) : error;
  }
}

function serveApi(server: Server, services: Services, { queue }: Backing, options: RuntimeOptions): Promise<string> {
  const foreignTokens = acceptingOidc(services, options.oidc ?? null);
  const api = createApi(services, { ...foreignTokens, waitingUploads: () => waitingUploads(queue) });
  const listener = getRequestListener(api.fetch, { overrideGlobalObjects: false });
  server.on("request", rateLimited(listener, services.now, options.apiRequestsPerSecond ?? API_REQUESTS_PER_SECOND));
  return listen(server, options.apiAddress ?? {});
}

function runHandlers(services: Services, backing: Backing, { intervalSeconds, polling, alerting }: RuntimeOptions) {
  const stopper = new AbortController();
  const stopping = stopper.signal;
  const watched = (work: string) => ({
    stopping,
    onError: (error: unknown) => void (stopping.aborted || services.log.error(`${work} failed`, { error })),
  });
  backing.queue.on("dead", ({ key }) =>
    services.log.error("Gave up on an upload, which is now a dead letter", { key }),
  );

  const reports = repeat(intervalSeconds, reporter(services, stopping, alerting), watched("The report"));
  const expire = () => backing.tables.deleteExpired(services.now(), () => !stopping.aborted);
  const running = [
    reports,
    deliver(backing.queue, createIngestHandler(services), watched("Ingest")),
    repeat(EXPIRY_SECONDS, expire, watched("Deleting expired items")),
    polling && repeat(polling.seconds, poller(services, backing, stopping), watched("Polling the bucket")),
  ];
  async function finish(): Promise<void> {
    stopper.abort();
    const idle = Promise.all(running.map((work) => work?.idle()));
    await Promise.race([idle, sleep(STOP_MILLISECONDS, undefined, { ref: false })]);
  }
  return { report: reports.run, finish };
}

/** The first run sweeps, however recent the last sweep was. */
function reporter(services: Services, stopping: AbortSignal, alerting = alertingOnOneMachine()): () => Promise<void> {
  const settings = { ...services.settings, sweepSeconds: 0 };
  const handler = createReportHandler({ ...services, settings }, alertHooks(alerting));
  return async () => {
    await handler(undefined, invocation(stopping));
    settings.sweepSeconds = services.settings.sweepSeconds;
  };
}

/** The same over restarts. Revoking it is how to change it: the next start makes another. */
async function folderToken({ database, services }: Backing): Promise<string> {
  const now = Math.floor(services.now());
  const stored = database.get<string>("token");
  if (stored && (await verifyToken(services, stored, now))) return stored;
  const { secret } = await createToken(services, { name: "connection.json", hosts: null, created: now, expires: null });
  await database.write([{ type: "put", key: "token", value: secret }], { sync: true });
  return secret;
}
