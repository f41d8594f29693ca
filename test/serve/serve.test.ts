import { statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { GetQueueAttributesCommand } from "@aws-sdk/client-sqs";
import { expect, it, onTestFinished } from "vitest";
import { connectToFolder } from "../../lib/serve/connection.ts";
import { closeServer, listen } from "../../lib/serve/listen.ts";
import { createToken } from "../../lib/service/store/tokens.ts";
import { folderWith, jobtrail, jobtrailJson } from "../support/cli.ts";
import { randomPool } from "../support/condor-log.ts";
import { spawnService } from "../support/service.ts";

async function spawned(folder, args = []) {
  const service = await spawnService(folder, args);
  onTestFinished(() => service.stop("SIGKILL"));
  return service;
}

it("serves a folder alone, stops cleanly, and comes back with its data and secrets", async () => {
  const folder = join(folderWith(), "new", "data");
  const pool = randomPool({ seed: 5, jobs: 20 });
  const first = await spawned(folder);
  const modes = ["connection.json", "connection.env", "jobtrail.db", "jobtrail.objects"].map(
    (name) => statSync(join(folder, name)).mode & 0o777,
  );
  expect(modes).toEqual([0o600, 0o600, 0o700, 0o700]);
  const loopback = expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(first.connection).toMatchObject({
    api: loopback,
    s3Endpoint: loopback,
    bucket: "jobtrail",
    region: "us-east-1",
  });
  await first.upload("h", "job.log", pool.text);
  await first.caughtUp();

  expect(await jobtrail(["serve", "--data", folder, "--port", "0"])).toMatchObject({
    code: 2,
    stderr: `jobtrail: another jobtrail serve is using ${folder}. Stop it, or choose another folder.\n`,
  });
  const { clients, settings, deadLetterQueueUrl, connection } = await connectToFolder(folder);
  expect(connection).toEqual(first.connection);
  const made = await createToken({ ...clients, settings }, { name: "made", hosts: null, created: 1, expires: null });
  const dead = await clients.sqs.send(new GetQueueAttributesCommand({ QueueUrl: deadLetterQueueUrl }));
  expect(dead.Attributes.ApproximateNumberOfMessages).toBe("0");

  const { code, stdout, stderr } = await first.stop("SIGINT");
  expect([code, stdout, stderr.trimEnd().split("\n").length]).toEqual([0, "", 4]);
  expect(stderr).not.toContain(first.connection.token);

  const second = await spawned(folder);
  expect(second.connection).toEqual({ ...first.connection, api: loopback, s3Endpoint: loopback });
  const env = { ...second.env, JOBTRAIL_TOKEN: made.secret };
  expect((await jobtrailJson(["report"], { env })).counts).toEqual(pool.counts);
  expect((await second.stop("SIGTERM")).code).toBe(0);
});

it("refuses a busy port that it was told to use, and moves one that it chose", async () => {
  const other = createServer();
  const port = Number(new URL(await listen(other, {})).port);
  onTestFinished(() => closeServer(other));
  expect(await jobtrail(["serve", "--data", folderWith(), "--port", String(port)])).toMatchObject({
    code: 2,
    stderr: `jobtrail: cannot listen on 127.0.0.1 port ${port}: another program is using that port\n`,
  });
  const moved = createServer();
  expect(await listen(moved, { port, orAnyPort: true })).not.toContain(`:${port}`);
  await closeServer(moved);
});

it.each([
  [["--interval", "0"], "above 0"],
  [["--port", "70000"], "0 to 65535"],
  [["--poll", "s3://lab/condor"], "logs/<host>/<path>"],
  [["--poll-interval", "5"], "need --poll"],
  [["--data", "a-file"], "cannot use the data folder a-file"],
])("explains %j", async (args, reason) => {
  const { code, stderr } = await jobtrail(["serve", "--data", "data", ...args], { cwd: folderWith({ "a-file": "" }) });
  expect([code, stderr]).toEqual([2, expect.stringContaining(reason)]);
});
