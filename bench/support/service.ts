import { spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { PutObjectCommand } from "@aws-sdk/client-s3";
import { localClients } from "../../lib/serve/clients.ts";
import { type Connection, readConnection } from "../../lib/serve/connection.ts";
import { type RuntimeOptions, startRuntime } from "../../lib/serve/runtime.ts";
import { jobtrail, QUIET_ENV } from "./processes.ts";

export function clientOf({ api, token, s3Endpoint, bucket, accessKeyId, secretAccessKey }: Connection) {
  const { s3 } = localClients(s3Endpoint, { accessKeyId, secretAccessKey });
  const request = async (route: string) => {
    const response = await fetch(api + route, { headers: { authorization: `Bearer ${token}` } });
    if (!response.ok) throw new Error(`${route} answered ${response.status}`);
    return response.text();
  };
  const target = (path: string) => ({ Bucket: bucket, Key: `logs/${path}` });
  return {
    request,
    get: async (route: string) => JSON.parse(await request(route)),
    upload: (path: string, Body: string | Buffer) => s3.send(new PutObjectCommand({ ...target(path), Body })),
    uploadFile: (path: string, file: string) =>
      s3.send(
        new PutObjectCommand({ ...target(path), Body: createReadStream(file), ContentLength: statSync(file).size }),
      ),
    close: () => s3.destroy(),
  };
}

/** The service in this process. It ticks only in `catchUp`, and its uploads come through a client of their own. */
export async function startService(options: Partial<RuntimeOptions> = {}) {
  const runtime = await startRuntime({ intervalSeconds: 86_400, ...options });
  await runtime.report();
  const client = clientOf(runtime.connection);
  const { queue } = runtime.backing;
  return {
    ...client,
    runtime,
    async catchUp() {
      do {
        while (queue.messages.size > 0) await sleep(5);
        await runtime.report();
      } while (queue.messages.size > 0);
      if (queue.deadLetters.size > 0) throw new Error("Ingest gave up on an upload");
    },
    async stop() {
      client.close();
      await runtime.stop();
    },
  };
}

/** Runs the built `serve` on a folder, in a process of its own, for as long as `use` takes. */
export async function withBuiltServe<T>(folder: string, use: (client: ReturnType<typeof clientOf>) => Promise<T>) {
  const [program, ...args] = jobtrail("serve", "--data", folder, "--port", "0");
  const serve = spawn(program, args, { env: QUIET_ENV, stdio: ["ignore", "ignore", "pipe"] });
  try {
    for await (const line of createInterface({ input: serve.stderr })) if (line.includes("connection.json")) break;
    const client = clientOf(await readConnection(folder));
    return await use(client).finally(client.close);
  } finally {
    serve.kill();
    await once(serve, "close");
  }
}
