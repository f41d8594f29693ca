import { cpSync, rmSync } from "node:fs";
import { PutObjectCommand } from "@aws-sdk/client-s3";
import { expect, it } from "vitest";
import { allEntries } from "../../lib/core/dataset.ts";
import { FLAWED_FILES } from "../../lib/core/file-flaws.ts";
import { readPaths } from "../../lib/offline/read.ts";
import { encodePack } from "../../lib/parse/file-pack.ts";
import { planRebuild } from "../../lib/service/admin/rebuild.ts";
import { entitiesOf, entityKey } from "../../lib/service/store/entities.ts";
import { pbsJobs } from "../../lib/systems/pbs/model/job-type.ts";
import { UTC } from "../../lib/util/zone.ts";
import { execute, logText, submit, T0, terminate } from "../support/condor-log.ts";
import { wholeJob } from "../support/pbs.ts";
import { jobsIn, later, pausedService } from "./in-process.ts";

const life = (job) => logText([submit(`${job}.0`, T0), execute(`${job}.0`, T0 + 5), terminate(`${job}.0`, T0 + 70)]);
const anyHost = (rows) => rows.map(({ host, ...row }) => row);

async function filesIn(dataset, host, range) {
  const files = [];
  for await (const file of allEntries((after) => dataset.files(host, { ...range, after }))) files.push(file);
  return anyHost(files);
}

it("sends 1,000 new logs in two requests, and then makes none", async () => {
  const host = (await pausedService()).host("ap");
  for (let job = 1; job <= 1000; job++) host.append(`job${job}.log`, life(job));
  later(5);
  expect(await host.sync({ pack: true })).toEqual({ lists: 1, heads: 0, uploads: 1 });
  expect(await host.sync({ pack: true })).toEqual({ lists: 0, heads: 0, uploads: 0 });
});

it("answers as without packs: wherever they cut a file, across a switch, with notes lost, and from a copy", async () => {
  const service = await pausedService();
  const { dataset } = service;
  const [plain, packed] = [service.host("plain"), service.host("packed")];
  const paths = ["a.log", "j1", "j12", "j12.5", "j123", "j1234.log", "j124/x.log", "j129", "j13.log", "j2", "z/é.log"];
  const growTo = async (from, to, options, every = 1) => {
    for (const [at, path] of paths.entries()) {
      const text = life(at + 1);
      if (at % every === 0) plain.append(path, text.slice(from * text.length, to * text.length));
    }
    cpSync(plain.folder, packed.folder, { recursive: true, preserveTimestamps: true });
    await Promise.all([plain.sync(), packed.sync(options)]);
  };
  const expectSame = async () => {
    await service.catchUp({ newestFirst: true });
    expect(anyHost(await packed.jobs())).toEqual(anyHost(await plain.jobs()));
    for (const range of [
      { limit: 2 },
      { limit: 1, prefix: "j12" },
      { limit: 1, prefix: "j123", descending: true },
      { limit: 3, descending: true },
    ]) {
      const timeless = async (host) => (await filesIn(dataset, host, range)).map(({ modified, ...file }) => file);
      expect(await timeless("packed")).toEqual(await timeless("plain"));
    }
  };
  await growTo(0, 0.2, { pack: true });
  await growTo(0.2, 0.4, { pack: true });
  await expectSame();
  rmSync(`${packed.folder}.state`, { recursive: true });
  await growTo(0.4, 0.8, { pack: true });
  expect(await packed.keys()).toHaveLength(3);
  await expectSame();
  await growTo(0.8, 1, { pack: false }, 2);
  await expectSame();
  expect((await packed.jobs()).filter(({ state }) => state === "Completed").length).toBeGreaterThanOrEqual(6);
  expect((await planRebuild(service.services, "packed")).gone).toEqual([]);

  const copy = await packed.copyOfBucket();
  const offline = async (folder, options = {}) => {
    const reading = await readPaths([folder], { zone: UTC, ...options });
    return JSON.stringify([await jobsIn(reading.dataset, "local")]).replaceAll(folder, "");
  };
  expect(await offline(copy)).toEqual(await offline(plain.folder));
  expect(await offline(copy, { include: ["j12*"] })).toEqual(await offline(plain.folder, { include: ["j12*"] }));
});

it("takes back what a packed copy's half-written record gave, once the file has an object of its own", async () => {
  const service = await pausedService();
  const host = service.host("pbs");
  const text = wholeJob("1.pbs").join("").replace(/\n$/, " Exit_status=137\n");
  host.append("20250303", text.slice(0, -3));
  await host.sync({ pack: true });
  later(300);
  await service.catchUp();
  expect(await service.dataset.items(pbsJobs, "pbs", "1.pbs")).toMatchObject([{ exitCode: 1 }]);
  host.append("20250303", text.slice(-3));
  await host.sync({ pack: false });
  await service.catchUp();
  expect(await service.dataset.items(pbsJobs, "pbs", "1.pbs")).toMatchObject([{ exitCode: 137 }]);
  const stored = await entitiesOf(service.services).get(entityKey(pbsJobs, "pbs", "1.pbs"));
  expect(stored.body.sources).toHaveLength(1);
});

it("commits a pack as one batch, also where its files share jobs", async () => {
  const { services, queue, host, catchUp } = await pausedService();
  const ap = host("ap");
  for (let job = 1; job <= 30; job++) for (const path of [`job${job}.log`, "all.log"]) ap.append(path, life(job));
  await ap.sync({ pack: true });
  expect(queue.messages.size).toBe(1);
  const rollups = new Set();
  services.dynamo.middlewareStack.add((next) => (args) => {
    if (args.input.Item?.pk.S.startsWith("rollup/")) rollups.add(args.input.Item.pk.S);
    return next(args);
  });
  await catchUp();
  expect(rollups.size).toBe(1);
  expect((await ap.jobs()).map(({ files }) => files.length)).toEqual(Array(30).fill(2));
});

it.each([
  ["is cut short", encodePack([]).subarray(0, 20), "unexpected end"],
  [
    "leaves its folder",
    encodePack([{ path: "../other/a.log", modifiedMs: 0, bytes: Buffer.from(life(1)) }]),
    "below its folder",
  ],
])("refuses a pack that %s, with a caveat", async (_, Body, cause) => {
  const { services, dataset, host, catchUp } = await pausedService();
  const path = "jobtrail-packs/1700000000000-0.pack";
  await services.s3.send(new PutObjectCommand({ Bucket: services.settings.bucket, Key: `logs/ap/${path}`, Body }));
  await catchUp();
  const offline = await readPaths([await host("ap").copyOfBucket()], { host: "ap" });
  for (const each of [dataset, offline.dataset]) {
    expect(await each.totals(FLAWED_FILES, { hosts: ["ap"], by: ["path", "cause"] })).toMatchObject([
      { path: expect.stringContaining(path), cause: expect.stringContaining(cause) },
    ]);
  }
});
