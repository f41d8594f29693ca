import { readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { DeleteObjectCommand } from "@aws-sdk/client-s3";
import { expect, it, vi } from "vitest";
import { findSilentLogs } from "../../lib/questions/diagnosis/silence.ts";
import { rotationCaveats } from "../../lib/systems/condor/caveats.ts";
import { CONDOR_JOBS } from "../../lib/systems/condor/entities.ts";
import { adsText, completedAd } from "../support/condor-ads.ts";
import { T0 } from "../support/condor-log.ts";
import { later, pausedService } from "./in-process.ts";
import { header, rotate, start } from "./rotating-log.ts";

it("sends nothing for a log or a history that is renamed or compressed", async () => {
  const host = (await pausedService()).host("ap");
  const at = (path) => join(host.folder, path);
  host.append("EventLog", header(1) + start(1));
  host.append("history", adsText([completedAd("7.0")]));
  await host.sync();
  rotate(host, 2);
  renameSync(at("history"), at("history.20250303T120000"));
  host.append("history", adsText([completedAd("8.0")]));
  expect(await host.sync()).toMatchObject({ uploads: 2 });
  writeFileSync(at("EventLog.2.gz"), gzipSync(readFileSync(at("EventLog.old"))));
  writeFileSync(at("EventLog.old"), header(1));
  expect(await host.sync()).toMatchObject({ uploads: 0 });
  expect((await host.keys()).map((key) => key.replace(/y\.\d+T\d+/, "y"))).toEqual([
    "logs/ap/EventLog.20250303T000001-1",
    "logs/ap/EventLog.20250303T000002-2",
    "logs/ap/history-7-0",
    "logs/ap/history-8-0",
  ]);
});

it("names a rotation that sync never saw, and calls a log silent only once its newest file is", async () => {
  const service = await pausedService();
  const { dataset } = service;
  const host = service.host("ap");
  const now = Date.now() / 1000;
  host.append("EventLog", header(1) + start(1));
  utimesSync(join(host.folder, "EventLog"), T0, T0);
  const silent = () => findSilentLogs(dataset, { host: "ap", type: CONDOR_JOBS, now, from: 0, quietFrom: now });
  await host.sync();
  await service.catchUp();
  expect(await silent()).toMatchObject([{ subject: "EventLog" }]);
  for (const sequence of [2, 3, 4]) rotate(host, sequence);
  await host.sync();
  await service.catchUp();
  expect(await silent()).toEqual([]);
  const [caveat] = await rotationCaveats({ dataset, hosts: ["ap"] });
  expect(caveat.message).toContain("lacks file 2 of EventLog,");
});

it("makes no request in an idle pass, lists once a day or after a crash, and leaves what has expired", async () => {
  const { host: hostNamed, services } = await pausedService();
  const host = hostNamed("ap");
  for (const job of [1, 2]) host.append(`${job}.log`, start(job));
  later(5);
  expect(await host.sync()).toEqual({ lists: 1, heads: 0, uploads: 2 });
  expect(await host.sync()).toEqual({ lists: 0, heads: 0, uploads: 0 });
  const [notes] = readdirSync(`${host.folder}.state`);
  writeFileSync(join(`${host.folder}.state`, `${notes}.unsaved`), "");
  expect(await host.sync()).toEqual({ lists: 1, heads: 0, uploads: 0 });
  await services.s3.send(new DeleteObjectCommand({ Bucket: services.settings.bucket, Key: "logs/ap/1.log" }));
  later(86_400);
  expect(await host.sync()).toEqual({ lists: 1, heads: 0, uploads: 0 });
  vi.useRealTimers();
  rmSync(`${host.folder}.state`, { recursive: true });
  expect(await host.sync()).toEqual({ lists: 1, heads: 1, uploads: 1 });
});
