import { execFile } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { GetObjectCommand } from "@aws-sdk/client-s3";
import { afterAll, beforeEach, expect, it } from "vitest";
import { HOST_TAG, uploaderPolicy } from "../../lib/service/access/uploader-policy.ts";
import { startCheckpoint } from "../support/aws/checkpoint.ts";
import { folderWith, jobtrail } from "../support/cli.ts";
import { logText, submit, T0 } from "../support/condor-log.ts";
import { startMinio } from "../support/minio.ts";
import { toolPath } from "../support/moto.ts";

// Real clients upload to MinIO, through a proxy that allows only what the policy allows a principal tagged "alpha".
const minio = await startMinio();
const { bucket, credentials } = minio;
afterAll(minio.stop);

let checkpoint: Awaited<ReturnType<typeof startCheckpoint>>;
beforeEach(async () => {
  checkpoint = await startCheckpoint(minio.endpoint);
  checkpoint.principals.set(credentials.accessKeyId, {
    statements: uploaderPolicy(`arn:aws:s3:::${bucket}`).Statement,
    context: { [`aws:PrincipalTag/${HOST_TAG}`]: "alpha" },
  });
  return checkpoint.stop;
});

const environment = (home: string) => ({
  PATH: process.env.PATH,
  HOME: home,
  XDG_STATE_HOME: home,
  JOBTRAIL_BUCKET: bucket,
  AWS_ENDPOINT_URL: checkpoint.url,
  AWS_ACCESS_KEY_ID: credentials.accessKeyId,
  AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
  AWS_REGION: "us-east-1",
  AWS_EC2_METADATA_DISABLED: "true",
});

const exitCode = (program, args, env) =>
  promisify(execFile)(program, args, { env }).then(
    () => 0,
    ({ code }) => code,
  );

/** Each mirrors a folder to logs/<host>/<client>/, and gives its exit code. */
const CLIENTS = {
  aws: (folder, host, env) =>
    exitCode("aws", ["--endpoint-url", checkpoint.url, "s3", "sync", folder, `s3://${bucket}/logs/${host}/aws/`], env),
  rclone(folder, host, env) {
    const remote = ["--s3-provider=Other", "--s3-env-auth", `--s3-endpoint=${checkpoint.url}`, "--s3-no-check-bucket"];
    const tuning = ["--s3-upload-cutoff=5M", "--retries=1", "--low-level-retries=1"];
    return exitCode(
      toolPath("minio", "rclone"),
      ["copy", ...remote, ...tuning, folder, `:s3:${bucket}/logs/${host}/rclone/`],
      env,
    );
  },
  jobtrail: async (folder, host, env) =>
    (await jobtrail(["sync", folder, "--host", host, "--prefix", "jobtrail"], { env })).code,
};

const event = logText([submit("1.0", T0)]);

it.each(Object.keys(CLIENTS))("lets %s mirror a growing log as its own host, and as no other", async (client) => {
  const folder = folderWith({ "run 1/small.log": event, "large.log": event.repeat(Math.ceil(9e6 / event.length)) });
  const env = environment(folderWith());
  expect(await CLIENTS[client](folder, "alpha", env)).toBe(0);
  appendFileSync(join(folder, "large.log"), event);
  expect(await CLIENTS[client](folder, "alpha", env)).toBe(0);

  const { Body } = await minio.s3.send(new GetObjectCommand({ Bucket: bucket, Key: `logs/alpha/${client}/large.log` }));
  expect(readFileSync(join(folder, "large.log")).equals(await Body.transformToByteArray())).toBe(true);
  expect(checkpoint.refused()).toEqual([]);

  const before = checkpoint.callsOf(credentials.accessKeyId).length;
  expect(await CLIENTS[client](folder, "beta", env)).toBeGreaterThan(0);
  const asBeta = checkpoint.callsOf(credentials.accessKeyId).slice(before);
  expect(new Set(asBeta.map(({ allowed }) => allowed))).toEqual(new Set([false]));
});
