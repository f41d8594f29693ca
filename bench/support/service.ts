import { createReadStream, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { PutObjectCommand } from "@aws-sdk/client-s3";
import { localClients } from "../../lib/serve/clients.ts";
import type { Connection } from "../../lib/serve/connection.ts";
import { type RuntimeOptions, startRuntime } from "../../lib/serve/runtime.ts";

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
