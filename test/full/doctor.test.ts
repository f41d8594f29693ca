import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PutObjectCommand } from "@aws-sdk/client-s3";
import { expect, it, vi } from "vitest";
import { createUploadKey } from "../../lib/serve/upload-keys.ts";
import { checkChannels } from "../../lib/service/admin/checks/alerts.ts";
import { examine } from "../../lib/service/admin/doctor.ts";
import { updateHostSettings } from "../../lib/service/store/host-settings.ts";
import { createToken } from "../../lib/service/store/tokens.ts";
import { folderWith, jobtrail } from "../support/cli.ts";
import { crabLog, FAILED } from "../support/crab.ts";
import { startAlerting } from "../support/crab-alerts.ts";
import { startReceiver } from "../support/crab-receiver.ts";
import { folderService, jobLog } from "../support/folder-service.ts";
import { startService } from "../support/service.ts";

const troubles = (checks) =>
  checks.filter(({ status }) => status !== "ok").map(({ status, check, detail }) => `${status} ${check}: ${detail}`);

it("finds nothing wrong with a healthy service", async () => {
  const { admin, upload, caughtUp } = await folderService();
  await upload("alpha", "job.log", jobLog("1.0"), { timezone: "UTC" });
  await caughtUp();
  const { code, stdout } = await admin("doctor");
  expect(stdout.match(/^\w+ +\w+/gm).map((line) => line.replace(/ +/, " "))).toEqual(
    ["bucket", "uploads", "tables", "queue", "ingest", "report", "api", "tokens", "hosts", "alerts"].map(
      (check) => `ok ${check}`,
    ),
  );
  expect(code).toBe(0);
});

it("fails while a webhook does, and passes once its alerts are out", async () => {
  const receiver = await startReceiver([500]);
  const service = await startAlerting(
    { channels: { hook: { type: "webhook" } } },
    { JOBTRAIL_WEBHOOK_HOOK: receiver.url },
  );
  await service.put("crab.log", crabLog([FAILED]));
  expect(await checkChannels(service.services)).toMatchObject([
    { status: "failed", detail: expect.stringMatching(/hook fails.*500/) },
  ]);
  await service.pass(60);
  expect(await checkChannels(service.services)).toMatchObject([{ status: "ok" }]);
});

it("names each thing that is wrong", async () => {
  const { upload, caughtUp, ingested, services, runtime, connection, s3 } = await folderService({ maxReceives: 1 });
  const now = Math.floor(Date.now() / 1000);
  const later = now + 2 * 86_400;
  await s3.send(new PutObjectCommand({ Bucket: connection.bucket, Key: "logs/no-host.log", Body: Buffer.from("x") }));
  await updateHostSettings(services, "quiet", (settings) => settings);
  await upload("alpha", "assumed.log", jobLog("1.0"));
  await upload("alpha", "bad-zone.log", jobLog("2.0"), { timezone: "Mars/Olympus" });
  await caughtUp();
  await upload("alpha", "no-tick.log", jobLog("3.0"), { timezone: "UTC" });
  await ingested();
  services.s3.middlewareStack.add(() => () => Promise.reject(new Error("S3 is down")));
  await upload("alpha", "dead.log", jobLog("4.0"));
  await vi.waitFor(() => expect(runtime.backing.queue.deadLetters.size).toBe(1), { timeout: 60_000 });
  const make = (name, expires) => createToken(services, { name, hosts: null, created: now, expires });
  const [soon, old] = [await make("soon", later + 3 * 86_400), await make("old", now + 1)];

  const deployment = {
    ...runtime.backing.newClients(),
    settings: { ...services.settings },
    apiUrl: `${connection.api}/wrong`,
    deadLetterQueueUrl: services.settings.queueUrl.replace("uploads", "dead-letters"),
    aws: null,
  };
  expect(troubles(await examine(deployment, later, old.secret))).toEqual([
    "warning bucket: Names in the bucket that nothing reads: 1, such as logs/no-host.log",
    "failed queue: Dead letters: 1",
    "failed ingest: Uploads over 15 min old that have not been read: 1, such as logs/alpha/dead.log",
    "failed report: What was read 2 days ago is not in the reports yet",
    "failed report: The last sweep of the bucket was 2 days ago",
    `failed api: ${connection.api}/wrong/v1/health answers 404`,
    `warning tokens: ${soon.token.id} (soon) expires in 3 days`,
    "failed tokens: JOBTRAIL_TOKEN is expired",
    "warning hosts: alpha last uploaded 2 days ago",
    "warning hosts: Refused files of alpha: 1, such as bad-zone.log",
    "warning hosts: Logs of alpha assumed to be in UTC: 1, such as assumed.log",
    "warning hosts: quiet has never uploaded",
  ]);

  Object.assign(deployment.settings, { jobsTable: services.settings.accessTable, reportsTable: "gone" });
  expect(troubles(await examine(deployment, now))).toEqual(
    expect.arrayContaining([
      'failed tables: jobtrail-access lacks its index "list"',
      "failed tables: There is no table gone",
    ]),
  );
});

it("says that a service which left its connection.json behind is not running", async () => {
  const service = await startService();
  await service.stop();
  const folder = folderWith();
  writeFileSync(join(folder, "connection.json"), JSON.stringify(service.connection));
  const run = (...args) => jobtrail([...args, "--data", folder], { env: { AWS_MAX_ATTEMPTS: "1" } });
  expect(await run("doctor")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Check that jobtrail serve is running"),
  });
  expect(await run("token", "list")).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/^jobtrail: .*ECONNREFUSED.*still running\?\n$/),
  });
});

it("checks a submit host with its own settings", async () => {
  const { env: everyHost, services, connection } = await folderService();
  const key = await createUploadKey({ dynamo: services.dynamo, credentials: connection }, "alpha");
  const own = {
    ...everyHost,
    JOBTRAIL_URL: "",
    AWS_ACCESS_KEY_ID: key.accessKeyId,
    AWS_SECRET_ACCESS_KEY: key.secretAccessKey,
  };
  const check = async (host, env) =>
    troubles(JSON.parse((await jobtrail(["doctor", "--host", host, "--format", "json"], { env })).stdout).checks);

  expect(await check("alpha", own)).toEqual([]);
  expect(await check("beta", own)).toEqual(["failed uploads: s3://jobtrail/logs/beta/ cannot be listed: AccessDenied"]);
  expect(
    await check("alpha", {
      ...own,
      AWS_SECRET_ACCESS_KEY: "wrong",
      JOBTRAIL_URL: connection.api,
      JOBTRAIL_TOKEN: "wrong",
    }),
  ).toEqual([
    "failed uploads: s3://jobtrail/logs/alpha/ cannot be listed: SignatureDoesNotMatch",
    expect.stringMatching(/^failed queries: .* refused JOBTRAIL_TOKEN/),
  ]);
  expect(await check("alpha", everyHost)).toEqual([
    "warning uploads: This key can also list the logs of other hosts",
    "warning queries: The service has seen no upload of alpha",
  ]);
});
