import {
  appendFileSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, describe, expect, it, vi } from "vitest";
import { jobtrail } from "../support/cli.ts";
import { logText, submit, T0 } from "../support/condor-log.ts";
import { startService } from "../support/service.ts";
import { GROWING, SECRET } from "./samples.ts";
import { mirrorOf } from "./sync-support.ts";

const log = (...ids) => logText(ids.map((id) => submit(id, T0)));

const service = await startService();
afterAll(() => service.stop());

describe("what is sent", () => {
  it("is each log, under any name, with its zone and time, and the service reads it", async () => {
    const names = ["a b+c%20&?#é.log", "deep/er/EventLog", "line\nbreak"];
    const mirror = mirrorOf(service, Object.fromEntries(names.map((name, n) => [name, log(`${n + 1}.0`)])));
    utimesSync(join(mirror.folder, names[0]), T0, T0 + 0.5);
    const flags = ["--timezone", "Asia/Tokyo"];
    expect(await mirror.sync(flags)).toMatchObject({
      code: 0,
      stderr: "",
      stdout: expect.stringMatching(/Sent 3 files/),
    });
    expect(await mirror.paths()).toEqual(names);
    const { bytes, metadata } = await mirror.object(names[0]);
    expect(String(bytes)).toBe(log("1.0"));
    expect(metadata).toMatchObject({ timezone: "Asia/Tokyo", mtime: `${T0}.5` });
    await service.caughtUp();
    const jobs = await service.all(`/v1/jobs?host=${mirror.host}`, "jobs");
    expect(jobs.map(({ submitted }) => submitted - T0)).toEqual([-32_400, -32_400, -32_400]);

    expect((await mirror.sync(flags)).stdout).toBe("Sent 0 files (0 B); 3 unchanged\n");
    await mirror.sync();
    expect((await mirror.object(names[0])).metadata.timezone).toBe("UTC");
  });

  it("is never a program, a credential or data, even one that quotes a log", async () => {
    const quoted = log("1.0");
    const mirror = mirrorOf(service, {
      "job.log": quoted,
      "empty.log": "",
      "flow/a.dag": "JOB a a.sub\n",
      "flow/a.sub": "executable = a\nqueue\n",
      "flow/a.err": "Segmentation fault\n",
      "flow/table.csv": "1,2\n",
      "results.out": "42\n",
      "results.err": "0.1\n",
      "lone.sub": "queue\n",
      "notes.log": "Dear diary\n",
      wrapper: `#!/bin/sh\ncat <<EOF\n${quoted}EOF\n`,
      program: `\x7fELF\n${quoted}`,
      "mail.log": `${quoted}-----BEGIN PRIVATE KEY-----\n`,
      x509up_u1000: quoted,
      "userkey.pem": quoted,
      "events.root": quoted,
      ".ssh/config": quoted,
    });
    const { stdout } = await mirror.sync(["--verbose"]);
    expect(await mirror.paths()).toEqual(["empty.log", "flow/a.dag", "flow/a.err", "flow/a.sub", "job.log"]);
    expect(stdout).toContain("skipped wrapper: a script\n");
  });

  it("is not a file with one line like a listing's, a link to a credential, or a status command's raw output", async () => {
    const listing = "Job Id: 7.pbs01\n\tjob_state = Q\n";
    const failedQuery = "Fatal error trying to connect to the server\n";
    const mirror = mirrorOf(service, {
      "sim.o7": "Job Id: 7.pbs01\nTOKEN=1\n",
      "app.conf": "web\n  password = 1\n  state = on\n",
      "notes.txt": failedQuery,
      "crab-status.txt": failedQuery,
      "tabs.txt": listing,
      "wrapped.stdout": `${listing}${" ".repeat(200)}\n${GROWING["xml.out"]}`,
      "flow/a.dag": "JOB a a.sub\n",
      ".aws/config": "secret\n",
      ".aws/b.err": "secret\n",
      ".git/annex/key": log("1.0"),
      "state/sync-0123456789abcdef.output/0.txt": listing,
    });
    symlinkSync("../.aws/config", join(mirror.folder, "flow/a.out"));
    symlinkSync("../.aws", join(mirror.folder, "flow/settings"));
    symlinkSync(".git/annex/key", join(mirror.folder, "annexed.log"));
    const { stdout } = await mirror.sync(["--verbose"]);
    expect(await mirror.paths()).toEqual(["annexed.log", "crab-status.txt", "flow/a.dag", "tabs.txt"]);
    expect(stdout).toContain("skipped flow/a.out: a link to a credential\n");
    expect(stdout).toContain("skipped app.conf: only resembles a log\n");
  });

  it("has no secrets, in plain, gzip or UTF-16 files; packed files without any go as they are", async () => {
    const text = GROWING["text.log"];
    const utf16 = (content) => Buffer.from(`\ufeff${content}`, "utf16le");
    const clean = { "clean.log.gz": gzipSync(log("1.0"), { level: 1 }), "clean16.log": utf16(log("1.0")) };
    const mirror = mirrorOf(service, { "a.log": text, "b.log.gz": gzipSync(text), "c.log": utf16(text), ...clean });
    writeFileSync(join(mirror.folder, "mac.log"), text.replaceAll("\n", "\r"));
    expect((await mirror.sync()).stderr).toContain("mac.log: its lines end in a bare CR");
    expect(await mirror.paths()).not.toContain("mac.log");
    const { bytes } = await mirror.object("a.log");
    expect(String(bytes)).toContain('Environment = ""\n');
    expect(String(bytes)).not.toContain(SECRET);
    expect(gunzipSync((await mirror.object("b.log.gz")).bytes)).toEqual(bytes);
    expect((await mirror.object("c.log")).bytes).toEqual(bytes);
    for (const [path, content] of Object.entries(clean)) expect((await mirror.object(path)).bytes).toEqual(content);
  });

  it("follows patterns and a prefix, and is nothing in a dry run", async () => {
    const mirror = mirrorOf(service, { "a.log": log("1.0"), "b.txt": log("2.0"), "old/c.log": log("3.0") });
    const flags = ["--include", "*.log", "--exclude", "old", "--prefix", "users/ann"];
    const dry = await mirror.sync([...flags, "--dry-run", "--qstat"]);
    expect(dry.stdout).toMatch(/^would run qstat -f\nwould upload a.log \(\d+ B\)\nWould send 1 file /);
    expect([await mirror.paths(), readdirSync(mirror.state)]).toEqual([[], []]);
    await mirror.sync(flags);
    expect(await mirror.paths()).toEqual(["users/ann/a.log"]);
  });
});

describe("many small logs", () => {
  const logs = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`job${n}.log`, log(`${n + 1}.0`)]));

  it("bring a suggestion of --pack", async () => {
    expect((await mirrorOf(service, logs).sync(["--dry-run"])).stdout).toContain("50 of them are small: --pack");
  });

  it("go as one object with it, after the status reports", async () => {
    const mirror = mirrorOf(service, { ...logs, "z/crab-status.txt": "Fatal error trying to connect to the server\n" });
    expect((await mirror.sync(["--pack"])).stdout).toMatch(
      /^uploaded z\/crab-status.txt .*\n(packed .*\n){50}Sent 51 files .*\n$/,
    );
    expect(await mirror.paths()).toEqual([expect.stringMatching(/^jobtrail-packs\//), "z/crab-status.txt"]);
  });
});

describe("files that change", () => {
  it("are followed through rotation and truncation, and nothing is deleted", async () => {
    const mirror = mirrorOf(service, { EventLog: log("1.0"), "cut.log": log("5.0"), "gone.log": log("6.0") });
    const at = (path) => join(mirror.folder, path);
    await mirror.sync();
    await service.caughtUp();
    appendFileSync(at("EventLog"), log("2.0"));
    renameSync(at("EventLog"), at("EventLog.old"));
    writeFileSync(at("EventLog"), log("3.0"));
    writeFileSync(at("cut.log"), "");
    rmSync(at("gone.log"));
    await mirror.sync();
    for (const path of ["EventLog", "EventLog.old", "cut.log"]) {
      expect((await mirror.object(path)).bytes).toEqual(readFileSync(at(path)));
    }
    expect(String((await mirror.object("gone.log")).bytes)).toBe(log("6.0"));
    await service.caughtUp();
    const jobs = await service.all(`/v1/jobs?host=${mirror.host}`, "jobs");
    expect(jobs.map(({ id }) => id)).toEqual(["1.0", "2.0", "3.0", "5.0", "6.0"]);
  });

  it("give a warning when they can no longer be read, and their objects stay", async () => {
    const mirror = mirrorOf(service, { "a.log": log("1.0"), "b.log.gz": gzipSync(log("2.0")) });
    await mirror.sync();
    rmSync(join(mirror.folder, "a.log"));
    symlinkSync("nowhere", join(mirror.folder, "a.log"));
    symlinkSync(".", join(mirror.folder, "loop"));
    writeFileSync(join(mirror.folder, "b.log.gz"), gzipSync(log("2.0", "3.0")).subarray(0, -9));
    writeFileSync(join(mirror.folder, "c.log"), log("4.0"));
    const { code, stderr } = await mirror.sync();
    expect(code).toBe(0);
    expect(stderr).toMatch(/cannot read a.log: no such file.*\n.*cannot read b.log.gz: The gzip data is damaged/);
    expect(await mirror.paths()).toEqual(["a.log", "b.log.gz", "c.log"]);
    expect(String(gunzipSync((await mirror.object("b.log.gz")).bytes))).toBe(log("2.0"));
  });

  it("are picked up by a watch, which keeps a second run out until it is stopped", async () => {
    const mirror = mirrorOf(service, { "a.log": log("1.0") });
    const watch = mirror.start(["--watch", "--interval", "0.1"]);
    const patience = { timeout: 60_000 };
    await vi.waitFor(() => expect(watch.output.stdout).toContain("Sent 1 file"), patience);
    expect(await mirror.sync()).toMatchObject({ code: 1, stderr: expect.stringContaining("another sync of") });
    appendFileSync(join(mirror.folder, "a.log"), log("2.0"));
    await vi.waitFor(
      async () => expect(String((await mirror.object("a.log")).bytes)).toBe(log("1.0", "2.0")),
      patience,
    );
    watch.child.kill("SIGTERM");
    expect((await watch.ended).code).toBe(0);
    expect((await mirror.sync()).code).toBe(0);
  });
});

describe("a wrong set-up", () => {
  it.each([
    [[], { JOBTRAIL_BUCKET: undefined }, 2, "set JOBTRAIL_BUCKET"],
    [["--host", "../other"], {}, 2, "--host must be one name"],
    [["--prefix", "../other"], {}, 2, "--prefix must be a plain path"],
    [["--state", "/dev/null/state"], {}, 2, "Choose another folder with --state"],
    [["--bucket", "absent"], {}, 3, "NoSuchBucket"],
    [[], { AWS_SECRET_ACCESS_KEY: "wrong" }, 3, "SignatureDoesNotMatch"],
  ])("%j %j exits %i", async (flags, env, code, message) => {
    const run = await mirrorOf(service, { "a.log": log("1.0") }).sync(flags, env);
    expect(run).toEqual({ code, stdout: "", stderr: expect.stringContaining(message) });
  });

  it("exits 2 for a folder that is not there", async () => {
    const run = await jobtrail(["sync", "nowhere", "--host", "a"], { env: service.env });
    expect(run).toMatchObject({ code: 2, stderr: "jobtrail: cannot read nowhere: no such file or folder\n" });
  });
});

describe("likely mistakes", () => {
  it("--crab-status warns if there is no project to run it for", async () => {
    expect(await mirrorOf(service, { "job.log": log("1.0") }).sync(["--crab-status"])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("found no CRAB project"),
    });
  });

  it("the API's address in place of the S3 endpoint's is named as such", async () => {
    const wrong = { AWS_ENDPOINT_URL: service.env.JOBTRAIL_URL };
    const said = expect.stringContaining("the answer (404) is not from an S3 endpoint");
    expect(await mirrorOf(service).sync([], wrong)).toMatchObject({ code: 3, stderr: said });
    const env = { ...service.env, ...wrong };
    expect(await jobtrail(["doctor", "--host", "one"], { env })).toMatchObject({ code: 1, stdout: said });
  });
});
