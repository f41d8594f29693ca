import { appendFileSync, copyFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { checkReport, poolLog, SCRATCH } from "./support/logs.ts";
import { Meter } from "./support/meter.ts";
import { percentile, seconds } from "./support/processes.ts";
import { megabytes, result, whole } from "./support/results.ts";
import { startService, withBuiltServe } from "./support/service.ts";

const ROUTES = ["/v1/report", "/v1/jobs", "/v1/jobs?state=Completed"];
const CLIENTS = 20;
const REQUESTS_EACH = 50;

/** Loads a service, and counts what an idle tick, each route and a small append then cost. */
async function load(jobs: number) {
  const [log, folder] = [poolLog(jobs), join(SCRATCH, `scale-${jobs}`)];
  const service = await startService({ folder });
  const meter = new Meter(service.runtime.services);
  await service.uploadFile("pool/pool.log", log.path);
  await service.catchUp();
  const readUnits = new Map([["an idle tick", (await meter.during(service.runtime.report)).readUnits]]);
  // Each route's first request, before anything is cached.
  for (const route of ROUTES) readUnits.set(`\`${route}\``, (await meter.during(() => service.get(route))).readUnits);
  checkReport(await service.get("/v1/report"), log);

  const grown = `${log.path}.grown`;
  copyFileSync(log.path, grown);
  appendFileSync(grown, readFileSync(poolLog(1).path).subarray(0, 1024));
  const { s3BytesRead } = await meter.during(() => service.uploadFile("pool/pool.log", grown).then(service.catchUp));
  await service.stop();
  return { folder, readUnits, s3BytesRead, logBytes: statSync(log.path).size, storedBytes: meter.storedBytes };
}

/** Each client asks again as soon as it has its answer. */
async function latencies(folder: string): Promise<void> {
  await withBuiltServe(folder, async (client) => {
    for (const route of ROUTES) {
      const times: number[] = [];
      const ask = async (requests: number) => {
        for (let count = 0; count < requests; count++) times.push(1000 * (await seconds(() => client.request(route))));
      };
      await ask(200);
      times.length = 0;
      await Promise.all(Array.from({ length: CLIENTS }, () => ask(REQUESTS_EACH)));
      const slow = percentile(times, 0.95);
      const measured = `${whole(slow)} ms at the 95th percentile, ${whole(percentile(times, 0.5))} ms at the median`;
      result(`\`${route}\` at 200,000 jobs, ${CLIENTS} clients`, measured, ["100 ms", slow < 100]);
    }
  });
}

export async function scale(): Promise<void> {
  const [small, large] = [await load(2000), await load(200_000)];
  const read = large.s3BytesRead;
  result(`Read from S3 when 1 KB is appended to ${megabytes(large.logBytes)}`, `${whole(read)} bytes`, [
    "128 KB",
    read <= 128_000,
  ]);
  for (const [what, units] of large.readUnits) {
    const before = small.readUnits.get(what) ?? 0;
    result(`Read units of ${what}`, `${before} at 2,000 jobs, ${units} at 200,000`, ["twice", units <= 2 * before]);
  }
  result("Stored in DynamoDB", `${whole(large.storedBytes / 200_000)} bytes a job`);
  await latencies(large.folder);
}
