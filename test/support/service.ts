import { setTimeout as sleep } from "node:timers/promises";
import { PutObjectCommand } from "@aws-sdk/client-s3";
import { localClients } from "../../lib/serve/clients.ts";
import { type Connection, environmentOf, readConnection } from "../../lib/serve/connection.ts";
import { PlainLogger } from "../../lib/serve/plain-logger.ts";
import { type RuntimeOptions, startRuntime } from "../../lib/serve/runtime.ts";

const PATIENCE_MILLISECONDS = 100_000;

/** Waits for `left` to reach 0. A busy machine may take any time, so it gives up only once that number stands still. */
async function untilNone(left: () => number | Promise<number>, pause: number, describe: () => string) {
  const started = Date.now();
  let last = { count: -1, at: started };
  for (let count = await left(); count > 0; count = await left()) {
    if (count !== last.count) last = { count, at: Date.now() };
    if (Date.now() - last.at > PATIENCE_MILLISECONDS) throw new Error(describe());
    await sleep(pause + (Date.now() - started) / 50);
  }
}

/** What a user can do with a connection.json. */
export function clientOf(connection: Connection) {
  const { s3Endpoint, accessKeyId, secretAccessKey, bucket, api } = connection;
  const { s3 } = localClients(s3Endpoint, { accessKeyId, secretAccessKey });
  /** The raw response. A null token sends none. */
  const request = (route: string, token: string | null = connection.token) =>
    fetch(api + route, { headers: token === null ? {} : { authorization: `Bearer ${token}` } });
  /** The JSON of a route that must answer 200. */
  const get = async (route: string, token?: string) => {
    const response = await request(route, token);
    if (!response.ok) throw new Error(`${route} answered ${response.status}: ${await response.text()}`);
    return response.json();
  };
  return {
    connection,
    /** For the command, `jobtrail sync` and the AWS CLI. */
    env: environmentOf(connection),
    s3,
    request,
    get,
    /** Every page of a list: `all("/v1/jobs?state=Held", "jobs")`. */
    async all(route: string, name: string) {
      const rows = [];
      const url = new URL(route, api);
      if (!url.searchParams.has("limit")) url.searchParams.set("limit", "1000");
      for (;;) {
        const page = await get(url.pathname + url.search);
        rows.push(...page[name]);
        if (!page.next) return rows;
        url.searchParams.set("cursor", page.next);
      }
    },
    async upload(host: string, path: string, body: string | Buffer, metadata: Record<string, string | number> = {}) {
      const Metadata = Object.fromEntries(Object.entries(metadata).map(([name, value]) => [name, String(value)]));
      await s3.send(
        new PutObjectCommand({ Bucket: bucket, Key: `logs/${host}/${path}`, Body: Buffer.from(body), Metadata }),
      );
    },
    async caughtUp() {
      const pending = async () => (await get("/v1/hosts")).hosts.reduce((sum, host) => sum + host.pending, 0);
      await untilNone(pending, 50, () => "Uploads are still pending");
    },
  };
}

/**
 * The whole service in this process, in memory unless it is given a folder. Objects settle at once, and ticks happen
 * only in `caughtUp`, so each call of it makes the changes since the last one a tick of their own.
 */
export async function startService(options: Partial<RuntimeOptions> = {}) {
  /** Warnings and errors of the handlers. */
  const logged: string[] = [];
  const runtime = await startRuntime({
    intervalSeconds: 3600,
    retrySeconds: 0.01,
    log: new PlainLogger((line) => logged.push(line)),
    ...options,
    settings: { settleSeconds: 0, ...options.settings },
  });
  await runtime.report();
  const client = clientOf(runtime.connection);
  const { queue } = runtime.backing;
  const ingested = async () => {
    await untilNone(
      () => queue.messages.size,
      2,
      () => `Uploads are still queued:\n${logged.join("\n")}`,
    );
    if (queue.deadLetters.size > 0) throw new Error(`Ingest gave up:\n${logged.join("\n")}`);
  };
  return {
    ...client,
    runtime,
    services: runtime.services,
    logged,
    /** Waits for ingest alone. */
    ingested,
    async caughtUp() {
      do await ingested().then(runtime.report);
      while (queue.messages.size > 0);
    },
    async stop() {
      client.s3.destroy();
      await runtime.stop();
    },
  };
}

/** The built `jobtrail serve` on a folder, with free ports and quick ticks unless `args` say otherwise. */
export async function spawnService(folder: string, args: string[] = [], options = {}) {
  const { startJobtrail } = await import("./cli.ts");
  const serve = startJobtrail(["serve", "--data", folder, "--port", "0", "--interval", "0.2", ...args], options);
  const { child, output, ended } = serve;
  /** Resolves to `{code, stdout, stderr}`. */
  const stop = (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return ended;
  };
  const stillStarting = () => {
    if (child.exitCode !== null) throw new Error(`serve exited ${child.exitCode}: ${output.stderr}`);
    return output.stderr.includes("connection.json") ? 0 : 1;
  };
  try {
    await untilNone(stillStarting, 10, () => `serve did not start: ${output.stderr}`);
    return { ...clientOf(await readConnection(folder)), ...serve, stop };
  } catch (error) {
    await stop("SIGKILL");
    throw error;
  }
}
