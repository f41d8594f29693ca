import { PutObjectCommand } from "@aws-sdk/client-s3";
import { expect, it, onTestFinished, vi } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { localClients } from "../../lib/serve/clients.ts";
import { listTokens, revokeToken } from "../../lib/service/store/tokens.ts";
import { folderWith } from "../support/cli.ts";
import { logText, randomPool } from "../support/condor-log.ts";
import { startService } from "../support/service.ts";

const pool = randomPool({ seed: 3, jobs: 30 });

async function started(options = {}) {
  const service = await startService(options);
  onTestFinished(service.stop);
  return service;
}

it("shows an upload as pending from its acknowledgement until it is in the report", async () => {
  const service = await started();
  const pending = async () => (await service.get("/v1/hosts")).hosts.map((host) => [host.host, host.pending > 0]);
  await service.upload("alice", "job.log", pool.text);
  expect(await pending()).toEqual([["alice", true]]);
  await service.ingested();
  expect(await pending()).toEqual([["alice", true]]);
  await service.caughtUp();
  expect(await pending()).toEqual([["alice", false]]);
  expect(await service.get("/v1/report")).toMatchObject({ counts: pool.counts, sites: pool.sites });
  expect(service.logged).toEqual([]);
});

it("finds at its start an upload whose event was lost", async () => {
  const folder = folderWith();
  await (await startService({ folder })).stop();
  const backing = await startBacking({ folder });
  await backing.services.s3.send(new PutObjectCommand({ Bucket: "jobtrail", Key: "logs/h/job.log", Body: pool.text }));
  await backing.queue.remove(backing.queue.receive()[0].id);
  await backing.stop();

  const service = await startService({ folder });
  await service.caughtUp();
  expect((await service.get("/v1/report")).counts).toEqual(pool.counts);
  await service.stop();
});

it("replaces the folder's token once it has been revoked", async () => {
  const folder = folderWith();
  const first = await startService({ folder });
  await revokeToken(first.services, (await listTokens(first.services))[0].id, 1);
  await first.stop();
  const second = await startService({ folder });
  expect((await second.request("/v1/report")).status).toBe(200);
  expect((await second.request("/v1/report", first.connection.token)).status).toBe(401);
  await second.stop();
});

async function labBucket() {
  const lab = await startBacking();
  onTestFinished(lab.stop);
  const { s3 } = localClients(lab.endpoint, lab.credentials);
  return {
    put: (Key, Body) => s3.send(new PutObjectCommand({ Bucket: "jobtrail", Key, Body })),
    polling: { bucket: "jobtrail", endpoint: lab.endpoint, credentials: lab.credentials, seconds: 0.02 },
  };
}

it("follows another store's bucket, only reading, and only what changed", async () => {
  const lab = await labBucket();
  await lab.put("logs/h/a b+c.log", logText(pool.events.slice(0, 40)));
  const service = await started({ polling: lab.polling });
  const calls = [];
  service.services.s3.middlewareStack.add((next, { commandName }) => (call) => {
    calls.push(commandName);
    return next(call);
  });
  await lab.put("logs/h/a b+c.log", pool.text);
  const agrees = async () => {
    await service.caughtUp();
    expect(await service.get("/v1/report")).toMatchObject({ counts: pool.counts, sites: pool.sites });
  };
  await vi.waitFor(agrees, 30_000);
  expect(new Set(calls)).toEqual(new Set(["ListObjectsV2Command", "HeadObjectCommand", "GetObjectCommand"]));

  const listsAlone = () => expect(calls.slice(-5)).toEqual(Array(5).fill("ListObjectsV2Command"));
  await vi.waitFor(listsAlone, 30_000);
  await expect(service.upload("h", "x.log", "x")).rejects.toThrow("This service reads s3://jobtrail: upload there");
});

it("reads, once the store is back, what an outage made it give up on", async () => {
  const lab = await labBucket();
  const service = await started({ polling: lab.polling });
  let state = "up";
  service.services.s3.middlewareStack.add((next, { commandName }) => (call) => {
    if (state === "up" && commandName === "HeadObjectCommand") state = "down";
    if (state === "down") throw new Error("The store is down");
    return next(call);
  });
  await lab.put("logs/h/job.log", pool.text);
  const { deadLetters } = service.runtime.backing.queue;
  await vi.waitUntil(() => deadLetters.size > 0 && service.logged.join().includes("Polling the bucket failed"), 30_000);
  expect((await service.get("/v1/hosts")).hosts).toMatchObject([{ host: "h", pending: 1 }]);
  state = "back";
  await vi.waitUntil(() => deadLetters.size === 0, 30_000);
  await service.caughtUp();
  expect((await service.get("/v1/report")).counts).toEqual(pool.counts);
});

it("does not start on a bucket that it cannot list, and warns of one with no logs", async () => {
  const { polling, put } = await labBucket();
  await expect(startService({ polling: { ...polling, bucket: "other" } })).rejects.toThrow(
    "cannot list s3://other/logs/",
  );
  const credentials = { ...polling.credentials, secretAccessKey: "wrong" };
  await expect(startService({ polling: { ...polling, credentials } })).rejects.toThrow("check the secret access key");
  await put("condor/job.log", pool.text);
  expect((await started({ polling })).logged).toEqual([expect.stringContaining("nothing under logs/<host>/")]);
});
