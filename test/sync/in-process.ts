import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { GetObjectCommand, ListObjectsV2Command } from "@aws-sdk/client-s3";
import { onTestFinished, vi } from "vitest";
import { meteredSync } from "../../bench/support/sync.ts";
import { allEntries } from "../../lib/core/dataset.ts";
import { startBacking } from "../../lib/serve/backing.ts";
import { createReportHandler } from "../../lib/service/aggregate/handler.ts";
import { createIngestHandler } from "../../lib/service/ingest/handler.ts";
import { storedDataset } from "../../lib/service/store/stored-dataset.ts";
import { CONDOR_JOBS } from "../../lib/systems/condor/entities.ts";
import { folderWith } from "../support/cli.ts";

/** Moves this process's clock on, until the test ends. */
export function later(seconds: number) {
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true, now: Date.now() + seconds * 1000 });
  onTestFinished(() => void vi.useRealTimers());
}

export async function jobsIn(dataset, host) {
  const jobs = [];
  for await (const { row } of allEntries((after) => dataset.rows(CONDOR_JOBS, host, { after, limit: 1000 })))
    jobs.push(row);
  return jobs;
}

/** The bucket, queue and tables, with an ingest that runs only in `catchUp`. */
export async function pausedService() {
  const backing = await startBacking();
  onTestFinished(backing.stop);
  const { queue, endpoint, credentials } = backing;
  const services = { ...backing.services, settings: { ...backing.services.settings, settleSeconds: 0 } };
  const { bucket } = services.settings;
  const dataset = storedDataset(services);
  return {
    services,
    queue,
    dataset,
    async catchUp({ newestFirst = false } = {}) {
      while (queue.messages.size > 0) {
        const messages = [...queue.messages.values()];
        const Records = messages.map(({ id, body }) => ({ messageId: id, body }));
        const result = await createIngestHandler(services)({ Records: newestFirst ? Records.reverse() : Records });
        if (result.batchItemFailures.length > 0) throw new Error("Ingest failed");
        for (const { id } of messages) await queue.remove(id);
      }
      await createReportHandler(services)();
    },
    host(name: string) {
      const folder = join(folderWith(), "logs");
      mkdirSync(folder);
      const Prefix = `logs/${name}/`;
      const keys = async () =>
        ((await services.s3.send(new ListObjectsV2Command({ Bucket: bucket, Prefix }))).Contents ?? []).map(
          ({ Key }) => Key,
        );
      return {
        folder,
        keys,
        jobs: () => jobsIn(dataset, name),
        append(path: string, text: string) {
          mkdirSync(dirname(join(folder, path)), { recursive: true });
          appendFileSync(join(folder, path), text);
        },
        /** Returns the requests that it took. */
        async sync({ pack = false } = {}) {
          const sync = meteredSync({ s3Endpoint: endpoint, bucket, ...credentials }, folder, name, pack);
          await sync.pass().finally(sync.close);
          const { uploads, heads, lists } = sync.totals();
          return { uploads, heads, lists };
        },
        async copyOfBucket() {
          const files = {};
          for (const Key of await keys()) {
            const { Body } = await services.s3.send(new GetObjectCommand({ Bucket: bucket, Key }));
            files[Key.slice(Prefix.length)] = Buffer.from(await Body.transformToByteArray());
          }
          return folderWith(files);
        },
      };
    },
  };
}
