import { DeleteObjectCommand } from "@aws-sdk/client-s3";
import { expect, it } from "vitest";
import { folderWith, jobtrailJson } from "../support/cli.ts";
import { randomPool, T0 } from "../support/condor-log.ts";
import { folderService, jobLog } from "../support/folder-service.ts";

it("gives a host the numbers of its corrected zone, counts no job twice, and leaves other hosts alone", async () => {
  const { admin, upload, caughtUp, get, all } = await folderService();
  const { text } = randomPool({ seed: 3, jobs: 30 });
  const files = { "job.log": text, "copy of/job+1.log": text };
  for (const [path, content] of Object.entries(files)) await upload("alpha", path, content);
  await upload("alpha2", "job.log", jobLog("1.0"));
  await caughtUp();
  const other = await get("/v1/report?host=alpha2");

  expect((await admin("host", "add", "alpha", "--timezone", "Asia/Tokyo")).stderr).toContain(
    "run jobtrail host rebuild",
  );
  expect(await admin("host", "rebuild", "alpha")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Queued 2 files"),
  });
  await caughtUp();

  const offline = (query) =>
    jobtrailJson([query, ".", "--host", "alpha", "--timezone", "Asia/Tokyo"], { cwd: folderWith(files) });
  expect(await all("/v1/jobs?host=alpha", "jobs")).toEqual((await offline("jobs")).jobs);
  expect(await get("/v1/report?host=alpha")).toEqual(await offline("report"));
  expect(await get("/v1/report?host=alpha2")).toEqual(other);
});

it("applies a new default site, but not over missing logs unless told to", async () => {
  const { admin, adminJson, upload, caughtUp, get, all, s3, connection } = await folderService();
  await admin("host", "add", "alpha", "--timezone", "UTC", "--site", "Old");
  await upload("alpha", "1.log", jobLog("1.0"));
  await upload("alpha", "2.log", jobLog("2.0"));
  await caughtUp();
  await s3.send(new DeleteObjectCommand({ Bucket: connection.bucket, Key: "logs/alpha/2.log" }));
  await admin("host", "add", "alpha", "--site", "New");
  expect(await adminJson("host", "list")).toEqual({
    hosts: [{ host: "alpha", timezone: "UTC", site: "New", lastUpload: expect.any(Number) }],
  });

  expect(await admin("host", "rebuild", "alpha")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("such as 2.log"),
  });
  await caughtUp();
  expect(Object.keys((await get("/v1/report")).sites)).toEqual(["Old"]);

  expect((await admin("host", "rebuild", "alpha", "--allow-missing")).code).toBe(0);
  await caughtUp();
  expect(await all("/v1/jobs", "jobs")).toMatchObject([
    { id: "1.0", site: "New", submitted: T0 },
    { id: "2.0", site: "Old", submitted: T0 },
  ]);
  expect((await get("/v1/report")).sites).toMatchObject({ New: { goodJobs: 1 }, Old: { goodJobs: 1 } });
});

it("counts a folder from two hosts once, with no caveat, while one of them is hidden", async () => {
  const { admin, upload, caughtUp, get, all } = await folderService();
  for (const host of ["alpha", "beta"]) {
    await upload(host, "job.log", randomPool({ seed: 3, jobs: 5 }).text);
    await caughtUp();
  }
  const seen = async () => {
    const { jobs, caveats } = await get("/v1/jobs");
    const isDoubled = /count twice/.test((await admin("doctor")).stdout);
    return [jobs.length, caveats.map(({ kind }) => kind), isDoubled];
  };
  await admin("host", "add", "alpha", "--hidden");
  await admin("host", "add", "alpha", "--timezone", "UTC");
  expect(await seen()).toEqual([5, [], false]);
  expect(await all("/v1/jobs?host=alpha", "jobs")).toHaveLength(5);
  await admin("host", "add", "alpha", "--no-hidden");
  expect(await seen()).toEqual([10, ["same-logs-twice"], true]);
});
