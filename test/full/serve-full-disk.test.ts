import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { folderWith, jobtrail } from "../support/cli.ts";
import { randomPool } from "../support/condor-log.ts";
import { spawnService } from "../support/service.ts";

const MIB = 1024 * 1024;

/** A tmpfs of 64 MiB in a mount namespace of its own, which takes no privilege and goes when its holder does. */
async function smallDisk() {
  const mountPoint = folderWith();
  const script = 'mount -t tmpfs -o size=64m tmpfs "$0" && echo mounted && exec cat';
  const holder = spawn("unshare", ["--map-root-user", "--mount", "sh", "-c", script, mountPoint], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  onTestFinished(() => void holder.stdin.end());
  const [said] = await Promise.race([once(holder.stdout, "data"), once(holder, "exit")]);
  if (String(said) !== "mounted\n") throw new Error("Could not mount a tmpfs: this test needs user namespaces");
  const root = `/proc/${holder.pid}/root${mountPoint}`;
  const filler = join(root, "filler");
  return {
    data: join(root, "data"),
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(64 * MIB))).toThrow("ENOSPC"),
    free: () => rmSync(filler),
  };
}

async function spawned(folder) {
  const service = await spawnService(folder);
  onTestFinished(() => service.stop("SIGKILL"));
  return service;
}

it("refuses an upload that would fill the disk, and goes on serving", async () => {
  const { data } = await smallDisk();
  const service = await spawned(data);
  await expect(service.upload("h", "huge.log", Buffer.alloc(70 * MIB))).rejects.toMatchObject({
    name: "InsufficientStorage",
    message: "The disk of jobtrail serve is full",
  });
  expect(service.output.stderr).toContain("Refused an upload, as the disk is nearly full");
  expect(readdirSync(join(data, "jobtrail.objects"))).toEqual([]);

  const pool = randomPool({ jobs: 20 });
  await service.upload("h", "job.log", pool.text);
  await service.caughtUp();
  expect((await service.get("/v1/report")).counts).toEqual(pool.counts);
});

it("fails doctor, for the administrator and on a submit host, while uploads are refused", async () => {
  const { data } = await smallDisk();
  const service = await spawned(data);
  writeFileSync(join(data, "../other"), Buffer.alloc(40 * MIB));
  for (const target of [
    ["--data", data],
    ["--host", "h"],
  ]) {
    const { code, stdout } = await jobtrail(["doctor", ...target], { env: service.env });
    expect(stdout).toMatch(/failed +uploads +Uploads fail with InsufficientStorage \(507\)/);
    expect(code).toBe(1);
  }
});

it("stops with a clear error when the disk fills during ingest, and loses nothing", async () => {
  const disk = await smallDisk();
  const pool = randomPool({ jobs: 3000 });
  const full = `jobtrail: the disk that holds ${disk.data} is full. Free some space and start again`;
  const first = await spawned(disk.data);
  await first.upload("h", "job.log", pool.text);
  disk.fill();
  expect(await first.ended).toMatchObject({ code: 1, stderr: expect.stringContaining(full) });
  disk.free();
  disk.fill();
  expect(await jobtrail(["serve", "--data", disk.data, "--port", "0"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(full),
  });

  disk.free();
  const second = await spawned(disk.data);
  await second.caughtUp();
  expect(await second.get("/v1/report")).toMatchObject({ counts: pool.counts, sites: pool.sites });
  expect(await second.all("/v1/jobs", "jobs")).toHaveLength(3000);
});
