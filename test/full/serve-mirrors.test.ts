import { execFile } from "node:child_process";
import { appendFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { HeadObjectCommand } from "@aws-sdk/client-s3";
import { expect, it, onTestFinished } from "vitest";
import { connectToFolder, environmentOf } from "../../lib/serve/connection.ts";
import { createUploadKey } from "../../lib/serve/upload-keys.ts";
import { folderWith } from "../support/cli.ts";
import { execute, logText, submit, T0, terminate } from "../support/condor-log.ts";
import { toolPath } from "../support/moto.ts";
import { spawnService } from "../support/service.ts";
import { sized } from "../support/sized.ts";

/** More than one page of a listing. */
const FILES = sized(2500, 1100);
const AWKWARD = [
  ...["with space", "a+b", "100%", "%2F", "a&b=c", "why?", "#hash", "<tag>", `quo"te'`, "back\\slash", "semi;colon"],
  ...["star*", "[1]{2}", "$HOME", "~tilde", "é", "u\u0308", "日本語", "😀", " lead", "trail ", "..dots..", "-dash"],
  ...["__proto__", "x".repeat(200)],
];

/** As in a folder of jobs, a third are logs. Some files are empty, and one is large enough to go in parts. */
function awkwardFiles() {
  const files = Array.from({ length: FILES }, (_, n) => {
    const [folder, name] = [AWKWARD[n % 7], AWKWARD[n % AWKWARD.length]];
    const path = n % 2 ? `${folder}/${name}/${n}.log` : `${name}${n}${name.slice(0, 9)}`;
    const id = `${n + 1}.0`;
    if (n === 1) return { path, content: "data\n".repeat(2_500_000), status: "unknown" };
    if (n % 100 === 2) return { path, content: "", status: "read" };
    if (n % 3 > 0) return { path, content: "The output of a job\n", status: "unknown" };
    return { path, content: logText([submit(id, T0), execute(id, T0 + 1)]), status: "read", id };
  });
  return { files, folder: folderWith(Object.fromEntries(files.map(({ path, content }) => [path, content]))) };
}

const CLIENTS = {
  aws: (folder, { AWS_ENDPOINT_URL }) => [
    process.env.JOBTRAIL_AWS_CLI ?? "/usr/bin/aws",
    ["s3", "sync", folder, "s3://jobtrail/logs/h/", "--endpoint-url", AWS_ENDPOINT_URL, "--no-progress"],
  ],
  rclone: (folder, { AWS_ENDPOINT_URL }) => [
    toolPath("minio", "rclone"),
    [
      ...["copy", folder, ":s3:jobtrail/logs/h", "--s3-provider=Other", "--s3-env-auth", "--s3-upload-cutoff=8M"],
      ...[`--s3-endpoint=${AWS_ENDPOINT_URL}`, "--retries=1", "--low-level-retries=1", "--stats=0", "--verbose"],
    ],
  ],
};

it.each(Object.keys(CLIENTS))(
  `%s mirrors ${FILES} awkward names with one host's key`,
  { timeout: 600_000 },
  async (client) => {
    const { files, folder } = awkwardFiles();
    const data = folderWith();
    const service = await spawnService(data, ["--interval", "1"]);
    onTestFinished(() => service.stop("SIGKILL"));
    const { clients, connection } = await connectToFolder(data);
    const key = await createUploadKey({ dynamo: clients.dynamo, credentials: connection }, "h");
    const env = { ...environmentOf({ ...connection, ...key }), AWS_EC2_METADATA_DISABLED: "true", LANG: "C.UTF-8" };
    const mirror = async () => {
      const [program, args] = CLIENTS[client](folder, env);
      const options = { env: { ...env, HOME: data, PATH: process.env.PATH }, maxBuffer: 1e8 };
      const { stdout, stderr } = await promisify(execFile)(program, args, options);
      await service.caughtUp();
      return (stdout + stderr).match(/^upload: |: (Multi-thread )?Copied /gm)?.length ?? 0;
    };
    // The AWS CLI sends again any file that is newer than its object, whose time is in whole seconds.
    for (const { path } of files) utimesSync(join(folder, path), T0 + 60, T0 + 60);

    expect(await mirror()).toBe(FILES);
    const fates = (list) => new Map(list.map(({ path, status }) => [path, status]));
    expect(fates(await service.all("/v1/files", "files"))).toEqual(fates(files));
    const logs = files.filter(({ id }) => id);
    expect((await service.get("/v1/report")).counts).toMatchObject({ Running: logs.length, Completed: 0 });

    const [grown, touched] = logs;
    appendFileSync(join(folder, grown.path), logText([terminate(grown.id, T0 + 2)]));
    utimesSync(join(folder, touched.path), T0 + 120, T0 + 120);
    expect(await mirror()).toBe(1);
    expect((await service.get("/v1/report")).counts).toMatchObject({ Running: logs.length - 1, Completed: 1 });
    const { Metadata } = await service.s3.send(
      new HeadObjectCommand({ Bucket: "jobtrail", Key: `logs/h/${touched.path}` }),
    );
    expect(Metadata).toEqual(client === "rclone" ? { mtime: String(T0 + 120) } : {});
    expect(service.output.stderr).not.toMatch(/error|warning/);
  },
);
