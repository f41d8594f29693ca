import { setTimeout as sleep } from "node:timers/promises";
import { PutObjectCommand } from "@aws-sdk/client-s3";
import { expect, it, onTestFinished, vi } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { deliver, waitingUploads } from "../../lib/serve/delivery.ts";
import { repeat } from "../../lib/serve/repeat.ts";
import { enqueueKeys, keysOfMessage } from "../../lib/service/store/queue.ts";

async function deliveringTo(work) {
  const backing = await startBacking({ retrySeconds: 0.01, maxReceives: 3 });
  const stopper = new AbortController();
  const handler = async ({ Records }) => {
    await work(keysOfMessage(Records[0].body)[0]);
    return { batchItemFailures: [] };
  };
  const delivery = deliver(backing.queue, handler, { stopping: stopper.signal, onError: () => {} });
  onTestFinished(async () => {
    stopper.abort();
    await delivery.idle().then(backing.stop);
  });
  const drained = () => vi.waitFor(() => expect(backing.queue.messages.size).toBe(0), 30_000);
  return { ...backing, drained };
}

it("works on several files at once, but never twice on one", async () => {
  const busy = [];
  const seen = [];
  const { services, drained } = await deliveringTo(async (key) => {
    seen.push([...busy, key]);
    busy.push(key);
    await sleep(5);
    busy.splice(busy.indexOf(key), 1);
  });
  await enqueueKeys(
    services,
    [..."aaaabbcdef"].map((name) => `logs/h/${name}`),
  );
  await drained();
  expect(seen).toHaveLength(10);
  expect(seen.filter((keys) => new Set(keys).size < keys.length)).toEqual([]);
  expect(Math.max(...seen.map((keys) => keys.length))).toBe(4);
});

it("reads status reports, small files and other hosts' logs while a backlog holds every worker", async () => {
  const started = [];
  let release;
  const stuck = new Promise((resolve) => {
    release = resolve;
  });
  const { services, drained } = await deliveringTo(async (key) => {
    started.push(key.slice("logs/".length));
    if (key.includes("backlog")) await stuck;
  });
  const put = (path, bytes) =>
    services.s3.send(new PutObjectCommand({ Bucket: "jobtrail", Key: `logs/${path}`, Body: Buffer.alloc(bytes) }));
  for (let at = 0; at < 6; at++) await put(`pool/backlog-${at}`, 300_000);
  await put("pool/task/crab.log", 300_000);
  await put("pool/any-name", 100);
  await put("other/log", 300_000);
  await vi.waitFor(() => expect(started).toHaveLength(7), 30_000);
  expect(started.slice(4)).toEqual(["pool/task/crab.log", "pool/any-name", "other/log"]);
  release();
  await drained();
  expect(started).toHaveLength(9);
});

it("counts an upload as waiting from its acknowledgement until it is read, even as a dead letter", async () => {
  let tries = 0;
  const { services, queue, drained } = await deliveringTo((key) => {
    if (key === "logs/h/bad" && ++tries <= 3) throw new Error("not now");
  });
  const put = (Key) => services.s3.send(new PutObjectCommand({ Bucket: "jobtrail", Key, Body: "x" }));
  await put("logs/h/bad");
  expect(waitingUploads(queue).get("h")).toEqual({ count: 1, lastUpload: expect.closeTo(Date.now() / 1000, -2) });
  await put("logs/h/good");
  await drained();
  expect([tries, queue.deadLetters.size, waitingUploads(queue).get("h").count]).toEqual([3, 1, 1]);

  await put("logs/h/bad");
  await drained();
  expect([tries, waitingUploads(queue).size]).toEqual([4, 0]);
});

it("repeats work without overlap, and goes on after a failure", async () => {
  const stopper = new AbortController();
  const steps = [];
  const work = async () => {
    steps.push("start");
    await sleep(5);
    steps.push("end");
    throw new Error("failed");
  };
  const schedule = repeat(0.001, work, { stopping: stopper.signal, onError: () => steps.push("told") });
  await expect(schedule.run()).rejects.toThrow("failed");
  await vi.waitFor(() => expect(steps.length).toBeGreaterThan(12), 30_000);
  stopper.abort();
  await schedule.idle();
  expect(steps.join(" ")).toMatch(/^(start end told ?){4,}$/);
});
