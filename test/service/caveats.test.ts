import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { afterAll, expect, it } from "vitest";
import { caveatsOf } from "../../lib/questions/caveats.ts";
import { checkHosts } from "../../lib/service/admin/checks/hosts.ts";
import { storedDataset } from "../../lib/service/store/stored-dataset.ts";
import { adsText, completedAd } from "../support/condor-ads.ts";
import { logText, randomPool, submit, T0 } from "../support/condor-log.ts";
import { qstat, wholeJob } from "../support/pbs.ts";
import { MODIFIED, read } from "../support/read.ts";
import { startService } from "../support/service.ts";

const service = await startService();
afterAll(() => service.stop());

const log = logText([submit("1.0", T0), submit("2.0", T0)]);
const damaged = log.replace("...\n", "...\ndisk full\n");
const caveats = (hosts, query = {}) => caveatsOf(storedDataset(service.services), { hosts, ...query });

async function upload(host, files) {
  for (const [path, content] of Object.entries(files))
    await service.upload(host, path, content, { mtime: MODIFIED, timezone: "UTC" });
  await service.caughtUp();
}

it("names damaged, refused and fruitless files as the command does, until each is mended", async () => {
  const files = { "a.log": damaged, "b.log.gz": gzipSync(log).subarray(0, 12), "c.dag.dagman.out": "???\n" };
  await upload("flawed", files);
  const found = await caveats(["flawed"]);
  expect(found).toEqual(await caveatsOf((await read(files, { host: "flawed" })).dataset, { hosts: ["flawed"] }));
  expect(found).toMatchObject([
    { kind: "unread-files", message: expect.stringMatching(/^3 files.*a.log.*b.log.*c.dag/) },
  ]);
  expect((await caveats(["flawed"], { systems: ["pbs"] }))[0].message).toMatch(/^1 file.*b.log.gz/);
  expect(await caveats(["flawed"], { window: { from: MODIFIED + 86_400 } })).toEqual([]);

  await upload("flawed", { "a.log": log, "b.log.gz": gzipSync(log), "c.dag.dagman.out": "" });
  expect(await caveats(["flawed"])).toEqual([]);
});

it("has none for empty files, empty queues and what lies beside logs", async () => {
  const files = {
    "job.log": logText([submit("7.0", T0)]),
    "new.log": "",
    "qstat.json": qstat.json({}),
    "qstat.xml": "<Data></Data>\n",
    README: "Each listing begins with a line such as\n\n  Job Id: 12.srv\n",
    "run.sh": "#!/bin/sh\nqstat -f\n",
    "job.out": "half a li",
    "job.err": "",
  };
  await upload("whole", files);
  expect(await caveats(["whole"])).toEqual([]);
  expect(await caveatsOf((await read(files)).dataset, { hosts: ["local"] })).toEqual([]);
});

it("names a lost history file as the command does, while the next one grows and until it comes", async () => {
  const file = (...ids) => adsText(ids.map((id) => completedAd(`${id}.0`, { CompletionDate: T0 + 1000 * id })));
  const files = { "history.20250303T010000": file(1, 2), history: file(5, 6, 7) };
  await upload("ap", { ...files, history: file(5) });
  await upload("ap", files);
  const found = await caveats(["ap"]);
  expect(found).toMatchObject([{ kind: "missing-rotation" }]);
  expect(found).toEqual(await caveatsOf((await read(files, { host: "ap" })).dataset, { hosts: ["ap"] }));
  await upload("ap", { "history.20250303T020000": file(3, 4) });
  expect(await caveats(["ap"])).toEqual([]);
});

it("tells of one folder from two hosts, to those who ask about both, and in doctor", async () => {
  const { text } = randomPool({ seed: 4, jobs: 8 });
  await upload("old", { EventLog: text.slice(0, text.indexOf("...\n", 2000) + 4), own: wholeJob("1.a").join("") });
  await upload("new", { "spool/EventLog": text, own: wholeJob("1.b").join("") });
  const message = expect.stringMatching(/1 file .*spool\/EventLog \(also from old\)/);
  expect(await caveats(["new", "old"])).toEqual([{ kind: "same-logs-twice", host: "new", message }]);
  expect(await caveats(["new"])).toEqual([]);
  const outcomes = await checkHosts(service.services, Date.now() / 1000);
  expect(outcomes).toContainEqual(expect.objectContaining({ status: "failed", detail: message }));

  const later = MODIFIED + 9 * 86_400;
  await service.upload("new", "spool/EventLog", text + log, { mtime: later, timezone: "UTC" });
  await service.caughtUp();
  expect(await caveats(["new", "old"], { window: { from: MODIFIED } })).toHaveLength(1);
  expect(await caveats(["new", "old"], { window: { from: later } })).toEqual([]);
});

it.each([
  ["two-streams.xz", "packed with xz"],
  ["nested.tar.xz", "a tar archive"],
])("refuses %s from another client, with the cause and the cure", async (name, cause) => {
  await upload("raw", { [name]: readFileSync(new URL(`../parse/packed/${name}`, import.meta.url)) });
  const { files } = await service.get(`/v1/files?host=raw&path=${name}`);
  expect(files).toMatchObject([{ status: "refused", problems: [{ code: "packed" }] }]);
  expect((await caveats(["raw"]))[0].message).toMatch(new RegExp(`${cause}.*jobtrail sync`));
});
