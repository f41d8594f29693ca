import { PutObjectCommand } from "@aws-sdk/client-s3";
import { afterEach, beforeEach, expect, it } from "vitest";
import { siteReport } from "../../lib/questions/report.ts";
import { startBacking } from "../../lib/serve/backing.ts";
import { createReportHandler } from "../../lib/service/aggregate/handler.ts";
import { BATCH_LIMITS } from "../../lib/service/ingest/batches.ts";
import { createIngestHandler } from "../../lib/service/ingest/handler.ts";
import { storedDataset } from "../../lib/service/store/stored-dataset.ts";
import { inParallel } from "../../lib/util/concurrency.ts";
import { evict, execute, logText, submit, T0, terminate } from "../support/condor-log.ts";
import { read } from "../support/read.ts";
import { startService } from "../support/service.ts";
import { sized } from "../support/sized.ts";

const [RUNS, JOBS, LOGS] = [sized(20_000, 6000), sized(200_000, 10_000), sized(20_000, 1100)];
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const SLOW = { timeout: 1_800_000 };

let service;
beforeEach(async () => {
  service = await startService();
});
afterEach(() => service.stop());

async function caughtUp() {
  const { queue } = service.runtime.backing;
  await expect.poll(() => queue.messages.size, SLOW).toBe(0);
  await service.caughtUp();
  expect((await service.get("/v1/hosts")).hosts).toMatchObject([{ pending: 0 }]);
}

async function expectOfflineReport(files, machines = 500) {
  const expected = await siteReport((await read(files)).dataset, ["local"], {
    machines,
  });
  expect(await service.get(`/v1/report?machines=${machines}`)).toEqual(expected);
  return expected;
}

it(`a job with ${RUNS} runs`, SLOW, async () => {
  const runs = times(RUNS, (run) => [
    execute("7.0", T0 + run * 300, { site: `Site_${run % 7}`, machine: `wn${(run * 7919) % 5000}` }),
    evict("7.0", T0 + run * 300 + 1 + ((run * 31) % 280), run % 3 === 0 ? { exitCode: 1 } : {}),
  ]);
  const text = logText([submit("7.0", T0), ...runs.flat()]);
  for (const share of [0.9, 1]) {
    await service.upload("pool", "job.log", text.slice(0, text.length * share));
    await caughtUp();
  }
  expect((await expectOfflineReport({ "job.log": text })).total.badRuns).toBe(Math.ceil(RUNS / 3));
  const job = await service.get("/v1/jobs/pool/condor/7.0");
  expect([job.starts, job.runs.length]).toEqual([RUNS, RUNS]);
});

it(`a cluster of ${JOBS} jobs between two runs of the schedule`, SLOW, async () => {
  const count = JOBS;
  await service.upload("pool", "job.log", logText(times(count, (proc) => submit(`9.${proc}`, T0))));
  await caughtUp();
  expect((await service.get("/v1/report")).counts.Wait).toBe(count);
  const entered = new Set();
  for (const { tick } of await service.all("/v1/changes", "ticks")) {
    for (let cursor = ""; cursor !== null; ) {
      const { states, next } = await service.get(`/v1/changes/${tick}?limit=1000${cursor && `&cursor=${cursor}`}`);
      for (const { id } of states.Wait.entered) entered.add(id);
      cursor = next;
    }
  }
  expect(entered.size).toBe(count);
});

it(`${LOGS} logs of one job each, on as many machines`, SLOW, async () => {
  const count = LOGS;
  const life = (id, job) => [
    submit(id, T0),
    execute(id, T0 + job, { site: "Site_A", machine: `wn${job}` }),
    terminate(id, T0 + 2 * job + 1, { exitCode: job % 2 }),
  ];
  const files = Object.fromEntries(times(count, (job) => [`logs/job${job}.log`, logText(life(`${job + 1}.0`, job))]));
  await inParallel(Object.entries(files), ([path, text]) => service.upload("pool", path, text), 8);
  await expect.poll(() => service.runtime.backing.queue.messages.size, SLOW).toBe(0);
  // One call takes a bounded number of ticks.
  await service.caughtUp();
  await caughtUp();
  expect((await expectOfflineReport(files, 10_000)).machineCount).toBe(count);
  expect((await service.all("/v1/files?status=read", "files")).length).toBe(count);
});

it("a log too large for one invocation", SLOW, async () => {
  const { services, queue, stop } = await startBacking();
  try {
    const Body = logText(times(3000, (job) => [submit(`${job + 1}.0`, T0), terminate(`${job + 1}.0`, T0 + 9)]).flat());
    await services.s3.send(new PutObjectCommand({ Bucket: services.settings.bucket, Key: "logs/pool/job.log", Body }));
    const ingest = createIngestHandler(services, { ...BATCH_LIMITS, entities: 500, sliceBytes: 4096 });
    // Each invocation has time for one batch, and hands the rest back to the queue.
    const handled = new Set();
    for (const [messageId, { body }] of queue.messages) {
      let left = 60_000;
      const answer = await ingest({ Records: [{ messageId, body }] }, { getRemainingTimeInMillis: () => (left /= 10) });
      expect(answer.batchItemFailures).toEqual([]);
      handled.add(messageId);
    }
    await createReportHandler(services)();
    expect(handled.size).toBeGreaterThanOrEqual(6);
    expect((await siteReport(storedDataset(services), ["pool"])).total.goodJobs).toBe(3000);
  } finally {
    await stop();
  }
});
