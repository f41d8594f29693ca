import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import { DeleteObjectCommand } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { listJobs } from "../../lib/questions/jobs.ts";
import { siteReport } from "../../lib/questions/report.ts";
import { updateHostSettings } from "../../lib/service/store/host-settings.ts";
import { storedDataset } from "../../lib/service/store/stored-dataset.ts";
import { NODES } from "../../lib/systems/pegasus/entities/node.ts";
import {
  evict,
  execute,
  hold,
  jobAd,
  logText,
  randomPool,
  release,
  submit,
  T0,
  terminate,
} from "../support/condor-log.ts";
import { FAILED, FINISHED, SUBMITTED, statusText } from "../support/crab.ts";
import { read } from "../support/read.ts";
import { startService } from "../support/service.ts";

const life = (id, at = T0, exitCode = 0) => [
  submit(id, at),
  execute(id, at + 60, { site: "Site_A" }),
  terminate(id, at + 660, { exitCode }),
];

let service;
let host;
let hostCount = 0;
let bytesFetched = 0;

beforeAll(async () => {
  service = await startService();
  const count = (next) => async (args) => {
    const result = await next(args);
    if (args.input.Range) bytesFetched += result.output.ContentLength;
    return result;
  };
  service.services.s3.middlewareStack.add(count, { step: "initialize" });
});
afterAll(() => service.stop());
beforeEach(() => {
  host = `host${++hostCount}`;
});

async function sync(path, content, metadata) {
  await service.upload(host, path, content, metadata);
  await service.caughtUp();
}

const report = () => service.get(`/v1/report?host=${host}`);
const jobs = () => service.all(`/v1/jobs?host=${host}`, "jobs");
const fileAt = async (path) =>
  (await service.all(`/v1/files?host=${host}`, "files")).find((file) => file.path === path);

async function expectOfflineAnswer(files, options) {
  const { dataset } = await read(files, { host, ...options });
  expect(await report()).toEqual(await siteReport(dataset, [host]));
  expect(await jobs()).toEqual((await listJobs(dataset, [host], { limit: 1000 })).jobs);
}

describe("a file that grows", () => {
  it("gives the generator's own totals, wherever uploads cut it", async () => {
    const { text, counts, sites } = randomPool({ seed: 3, jobs: 40, until: T0 + 6000 });
    for (const share of [0.001, 0.21, 0.5, 0.83, 1]) await sync("job.log", text.slice(0, text.length * share));
    expect(await report()).toMatchObject({ counts, sites });
    await expectOfflineAnswer({ "job.log": text });
  });

  it("keeps what it knew of a job that comes after thousands of new ones", async () => {
    const [submitted, ...rest] = life("1.0");
    const start = logText([submitted]);
    await sync("job.log", start);
    const burst = Array.from({ length: 2100 }, (_, proc) => submit(`2.${proc}`, T0 + 1));
    await sync("job.log", start + logText([...burst, ...rest]));
    expect((await report()).counts).toMatchObject({ Wait: 2100, Completed: 1 });
    expect((await service.get(`/v1/jobs?host=${host}&state=Completed`)).jobs).toMatchObject([{ submitted: T0 }]);
  });

  it("costs the size of what was appended", async () => {
    const text = logText(life("1.0")) + logText([jobAd(submit("1.0", T0), { Note: "x".repeat(900) })]).repeat(600);
    await sync("job.log", text);
    bytesFetched = 0;
    const appended = logText(life("2.0"));
    await sync("job.log", text + appended);
    expect(bytesFetched).toBe(4096 + appended.length);
    expect((await report()).counts.Completed).toBe(2);
  });

  it("leaves a half-written event for the next upload, and says so", async () => {
    const text = logText(life("1.0"));
    await sync("job.log", text.slice(0, -40));
    expect(await fileAt("job.log")).toMatchObject({ status: "partial", bytesRead: text.indexOf("005 "), problems: [] });
    expect(await jobs()).toMatchObject([{ state: "Running" }]);
    await sync("job.log", text);
    expect(await fileAt("job.log")).toMatchObject({ status: "read", bytesRead: text.length });
  });

  it("reads an event that lacks only its newline, and takes it back if that line grows", async () => {
    const unfinished = logText(life("1.0")).slice(0, -1);
    await sync("job.log", unfinished);
    expect((await report()).total.goodJobs).toBe(1);
    await sync("job.log", `${unfinished} was not the end\n`);
    expect(await report()).toMatchObject({ counts: { Running: 1, Completed: 0 }, total: { goodJobs: 0 }, sites: {} });
  });

  it("holds that last event back, as pending, until the object has settled", async () => {
    const slow = await startService({ settings: { settleSeconds: 600 } });
    try {
      await slow.upload(host, "job.log", logText(life("1.0")).slice(0, -1));
      await expect
        .poll(async () => (await slow.get("/v1/jobs")).jobs, { timeout: 30_000 })
        .toMatchObject([{ state: "Running" }]);
      await slow.runtime.report();
      expect((await slow.get("/v1/hosts")).hosts[0].pending).toBeGreaterThan(0);
    } finally {
      await slow.stop();
    }
  });
});

describe("history outlives the file", () => {
  it.each([
    ["shorter", [...life("3.0")]],
    ["as long", [...life("3.0"), ...life("4.0")]],
    ["longer", [...life("3.0"), ...life("4.0"), ...life("5.0")]],
  ])("when it is rewritten %s", async (_, events) => {
    await sync("job.log", logText([...life("1.0"), ...life("2.0")]));
    await sync("job.log", logText(events));
    expect((await report()).total.goodJobs).toBe(2 + events.length / 3);
  });

  it("when it is emptied, and when it is deleted", async () => {
    await sync("job.log", logText(life("1.0")));
    await sync("job.log", "");
    await service.s3.send(new DeleteObjectCommand({ Bucket: service.connection.bucket, Key: `logs/${host}/job.log` }));
    await service.caughtUp();
    expect(await jobs()).toMatchObject([{ id: "1.0", state: "Completed" }]);
  });
});

describe("a job counts once", () => {
  it("in a copy, a gzip copy and a UTF-16 copy", async () => {
    const { text, counts, sites } = randomPool({ seed: 5, jobs: 10 });
    await service.upload(host, "a.log", text);
    await service.upload(host, "a.log.gz", gzipSync(text));
    await sync("windows.log", Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"));
    expect(await report()).toMatchObject({ counts, sites });
    expect((await service.all(`/v1/files?host=${host}`, "files")).map(({ status }) => status)).toEqual([
      "read",
      "read",
      "read",
    ]);
  });

  it("but a reused id is two jobs, each listed under its own state", async () => {
    await sync("job.log", logText([...life("1.0"), submit("1.0", T0 + 9000)]));
    for (const state of ["Completed", "Wait"]) {
      expect((await service.get(`/v1/jobs?host=${host}&state=${state}`)).jobs).toMatchObject([{ id: "1.0", state }]);
    }
    expect(await service.all(`/v1/jobs?host=${host}&limit=1`, "jobs")).toMatchObject([
      { state: "Completed" },
      { state: "Wait" },
    ]);
    expect(await service.get(`/v1/jobs/${host}/condor/1.0`)).toMatchObject({
      state: "Wait",
      earlier: [{ exitCode: 0 }],
    });
  });

  it("and a run moves to its site, samples too, when another file names it", async () => {
    const events = [1, 2, 3, 4].map((n) => [
      submit(`${n}.0`, T0),
      execute(`${n}.0`, T0 + 60),
      terminate(`${n}.0`, T0 + n * 90_000, { exitCode: 1 }),
    ]);
    const files = { "nodes.log": logText(events.flat()) };
    await sync("nodes.log", files["nodes.log"]);
    expect((await report()).machines).toMatchObject([{ site: "other", sampleJobs: ["4.0", "3.0", "2.0"] }]);
    files["own.log"] = logText(events[3].toSpliced(2, 0, jobAd(events[3][1], { GLIDEIN_Site: "Site_B" })));
    await sync("own.log", files["own.log"]);
    expect((await report()).machines).toMatchObject([
      { site: "other", sampleJobs: ["3.0", "2.0", "1.0"] },
      { site: "Site_B", sampleJobs: ["4.0"] },
    ]);
    await expectOfflineAnswer(files);
  });
});

describe("zones and times", () => {
  const submitted = async () => (await jobs()).map((job) => job.submitted - T0);

  it("takes the file's zone, else its host's, else UTC as assumed", async () => {
    await sync("1.log", logText(life("1.0")));
    await updateHostSettings(service.services, host, (settings) => ({ ...settings, timezone: "Asia/Tokyo" }));
    await sync("2.log", logText(life("2.0")));
    await sync("3.log", logText(life("3.0")), { timezone: "America/Chicago" });
    expect(await submitted()).toEqual([0, -9 * 3600, 6 * 3600]);
    expect(await fileAt("1.log")).toMatchObject({ timezone: "UTC", timezoneAssumed: true });
    expect(await fileAt("2.log")).toMatchObject({ timezone: "Asia/Tokyo", timezoneAssumed: false });
  });

  it("reads a file anew, and only once, when its zone is corrected", async () => {
    await sync("job.log", logText(life("1.0")));
    await sync("job.log", logText(life("1.0")), { timezone: "Europe/Zurich" });
    expect(await submitted()).toEqual([-3600]);
    expect((await report()).total.goodJobs).toBe(1);
  });

  it("corrects the zone of a file that has grown meanwhile", async () => {
    await sync("job.log", logText(life("1.0").slice(0, 2)));
    await sync("job.log", logText(life("1.0")), { timezone: "America/Chicago" });
    expect(await jobs()).toMatchObject([{ submitted: T0 + 6 * 3600, runningSeconds: 600 }]);
  });

  it("takes back what a half-written line said, though the zone changed before the rest came", async () => {
    const dag = "JOB split split.sub\nSCRIPT POST split check.sh\n";
    const nodes = async () => (await storedDataset(service.services).rows(NODES, host, { limit: 9 })).entries;
    await sync("run/survey.dag", dag.slice(0, dag.indexOf("plit check")));
    expect(await nodes()).toHaveLength(2);
    await sync("run/survey.dag", dag, { timezone: "America/Chicago" });
    expect(await nodes()).toMatchObject([{ row: { name: "split" } }]);
  });

  it("keeps what a log said before it rotated, though the new one names a zone", async () => {
    await sync("EventLog", logText(life("1.0").slice(0, 2)));
    await sync("EventLog", logText(life("1.0").slice(2)), { timezone: "Europe/London" });
    expect(await jobs()).toMatchObject([{ state: "Completed", submitted: T0, starts: 1 }]);
    expect((await report()).sites).toMatchObject({ Site_A: { goodJobs: 1, goodSeconds: 600 } });
  });

  it("refuses a file whose zone is unknown, rather than guess", async () => {
    await sync("job.log", logText(life("1.0")), { timezone: "Mars/Olympus" });
    expect(await fileAt("job.log")).toMatchObject({
      status: "refused",
      problems: [{ code: "unknown-timezone", message: expect.stringContaining("Mars/Olympus") }],
    });
    await sync("job.log", logText(life("1.0")), { timezone: "UTC" });
    expect(await submitted()).toEqual([0]);
  });

  it("orders saved reports of one second by the fraction of their mtime, not by their names", async () => {
    await sync("b-first.txt", statusText(FAILED), { mtime: `${SUBMITTED + 9000}.25` });
    await sync("a-second.txt", statusText(FINISHED), { mtime: `${SUBMITTED + 9000}.5` });
    const { tasks } = await service.get(`/v1/tasks?host=${host}`);
    expect(tasks).toMatchObject([{ status: "CrabFinished", reportedAt: SUBMITTED + 9000 }]);
  });

  it("dates MM/DD by the mtime metadata, and a later copy makes no new job", async () => {
    const text = logText(life("1.0"), { dates: "legacy" });
    await sync("job.log", text, { mtime: `${T0 + 700}.123456789` });
    await sync("copy.log", text, { mtime: T0 + 400 * 86_400 });
    expect(await submitted()).toEqual([0]);
  });
});

describe("no silent zero", () => {
  it("gives each file a fate, and a bad one blocks no other", async () => {
    const text = logText(life("1.0"));
    await service.upload(host, "empty.log", "");
    await service.upload(host, "data.root", randomBytes(600_000).fill(1, 0, 2));
    await service.upload(host, "stray.log", `${text}a job wrote this\n${logText(life("2.0"))}`);
    await service.upload(host, "cut.log.gz", gzipSync(logText(life("3.0"))).subarray(0, -6));
    await sync("garbage.gz", Buffer.from("1f8b0800ffffffffffffffffffff", "hex"));
    const files = await service.all(`/v1/files?host=${host}`, "files");
    expect(files.map(({ path, status, problems }) => [path, status, problems[0]?.code])).toEqual([
      ["cut.log.gz", "partial", "broken-gzip"],
      ["data.root", "unknown", "unknown-format"],
      ["empty.log", "read", undefined],
      ["garbage.gz", "refused", "broken-gzip"],
      ["stray.log", "partial", expect.any(String)],
    ]);
    expect((await fileAt("stray.log")).problems[0].offset).toBe(text.length);
    expect((await report()).total.goodJobs).toBe(3);
  });

  it("reads an absolute path that was put after the host's prefix", async () => {
    await sync("/var/log/job.log", logText(life("1.0")));
    expect(await fileAt("/var/log/job.log")).toMatchObject({ status: "read" });
    expect((await report()).total.goodJobs).toBe(1);
  });

  it.each([1, 40_000])("tells of gzip data beyond %i NUL bytes, but not of the padding alone", async (nuls) => {
    const padded = Buffer.concat([gzipSync(logText(life("1.0"))), Buffer.alloc(nuls)]);
    await service.upload(host, "padded.gz", padded);
    await sync("hole.gz", Buffer.concat([padded, gzipSync(logText(life("2.0")))]));
    expect(await fileAt("padded.gz")).toMatchObject({ status: "read", problems: [] });
    expect(await fileAt("hole.gz")).toMatchObject({ status: "partial", problems: [{ code: "broken-gzip" }] });
    expect((await report()).total.goodJobs).toBe(1);
  });

  it("keeps an old file active until its jobs end, in whichever file", async () => {
    const [first, second, last] = life("1.0");
    await sync("EventLog.old", logText([first, second]), { mtime: T0 });
    expect((await fileAt("EventLog.old")).active).toBe(true);
    await sync("EventLog", logText([last]));
    expect([(await fileAt("EventLog.old")).active, (await fileAt("EventLog")).active]).toEqual([false, true]);
  });
});

describe("Entered and Exited", () => {
  it("are the set differences between ticks, with the log's times", async () => {
    const first = [submit("1.0", T0), submit("2.0", T0), submit("3.0", T0), execute("3.0", T0 + 5)];
    await sync("job.log", logText(first));
    const second = [
      ...life("1.0").slice(1),
      hold("2.0", T0 + 70),
      release("2.0", T0 + 80),
      evict("3.0", T0 + 90),
      execute("3.0", T0 + 95),
    ];
    await sync("job.log", logText([...first, ...second]));
    const { ticks } = await service.get(`/v1/changes?host=${host}`);
    const moved = ({ states }) => Object.entries(states).filter(([, { entered, exited }]) => entered + exited > 0);
    expect(ticks.map((tick) => Object.fromEntries(moved(tick)))).toEqual([
      { Wait: { entered: 0, exited: 2 }, Idle: { entered: 1, exited: 0 }, Completed: { entered: 1, exited: 0 } },
      { Wait: { entered: 2, exited: 0 }, Running: { entered: 1, exited: 0 } },
    ]);
    const { states } = await service.get(`/v1/changes/${ticks[0].tick}?host=${host}`);
    expect(states.Completed.entered).toEqual([{ host, system: "condor", id: "1.0", at: T0 + 660 }]);
    expect(states.Wait.exited.map(({ id }) => id)).toEqual(["1.0", "2.0"]);
    expect(states.Running).toEqual({ entered: [], exited: [] });
  });
});
