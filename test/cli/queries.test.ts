import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { folderWith, jobtrail, jobtrailJson } from "../support/cli.ts";
import { evict, execute, hold, imageSize, logText, randomPool, submit, T0, terminate } from "../support/condor-log.ts";

const HOUR = 3600;

function ran(id, start, hours, site, machine, exitCode = 0) {
  return [submit(id, start), execute(id, start, { site, machine }), terminate(id, start + hours * HOUR, { exitCode })];
}

const EVENTS = [
  ...ran("1.0", T0, 1, "Small", "s1"),
  ...ran("2.0", T0, 2, "Big", "b1"),
  ...ran("2.1", T0 + 24 * HOUR, 1, "Big", "b1"),
  ...[0, 1, 2, 3].flatMap((proc) => ran(`3.${proc}`, T0 + proc * HOUR, 0.5, "Big", "hole", 1)),
  submit("10.0", T0),
  execute("10.0", T0, { site: "Small", machine: "s1" }),
  imageSize("10.0", T0 + 60, 512 * 1024),
  evict("10.0", T0 + HOUR / 4),
  hold("10.0", T0 + HOUR / 4, { reason: "Over its memory", code: 34 }),
];
const input = logText(EVENTS);

describe("report", () => {
  it("shows the total, sites by good jobs, then machines with sample jobs", async () => {
    expect(await jobtrail(["report", "-"], { input })).toEqual({
      code: 0,
      stderr: "",
      stdout: `\
SITE   GOOD JOBS  GOOD HOURS  FAILED JOBS  FAILED RUNS  FAILED HOURS  PREEMPTED HOURS  MEAN IMAGE MB  CORE HOURS
TOTAL          3        4.00            4            4          2.00             0.25          512.0        6.25
Big            2        3.00            4            4          2.00             0.00              -        5.00
Small          1        1.00            0            0          0.00             0.25          512.0        1.25

Machines with the most failed runs:
MACHINE  SITE  FAILED RUNS  FAILED HOURS  GOOD JOBS  SAMPLE JOBS
hole     Big             4          2.00          0  3.3 3.2 3.1

Jobs now: 0 Wait, 0 Idle, 0 Running, 1 Held, 7 Completed, 0 Removed
`,
    });
  });

  it("shows five machines in the table, and sorts sites with numbers for names like any other", async () => {
    const failing = [1, 2, 3, 4, 5, 6, 7].flatMap((n) => ran(`${n}.0`, T0, 1, "7", `node${n}`, 1));
    const { stdout } = await jobtrail(["report", "-"], {
      input: logText([...failing, ...ran("9.0", T0, 1, "Z", "z")]),
    });
    expect(stdout.match(/^node\d/gm)).toHaveLength(5);
    expect(stdout.match(/^(TOTAL|7|Z) /gm)).toEqual(["TOTAL ", "Z ", "7 "]);
  });

  it("gives the generator's own tally for a folder with a gzip copy and a file that is no log", async () => {
    const pool = randomPool({ seed: 3, jobs: 120, until: T0 + 2 * HOUR });
    const folder = folderWith({ "a/job.log": pool.text, "b/copy.log.gz": gzipSync(pool.text), "notes.txt": "Hello\n" });
    const { stdout, stderr } = await jobtrail(["report", folder, "--format", "json"]);
    expect(JSON.parse(stdout)).toMatchObject({ counts: pool.counts, sites: pool.sites });
    expect(stderr).toMatch(/^jobtrail: passed over 1 file of no known format/);
  });

  it.each([
    [["--from", "2025-03-04"], 1],
    [["--to", String(T0 + 2 * HOUR)], 1],
    [["--from", "2025-03-03T04:00+02:00", "--to", "2025-03-03T03:00Z"], 1],
    [["--timezone", "Europe/Zurich", "--from", "2025-03-03 02:00"], 2],
    [["--from", "7d"], 0],
    [["--site", "Big"], 2],
    [["--system", "pbs"], 0],
  ])("counts good jobs with %j", async (flags, goodJobs) => {
    expect((await jobtrailJson(["report", "-", ...flags], { input })).total.goodJobs).toBe(goodJobs);
  });

  it("writes one CSV table, or a row for each day and site", async () => {
    const cells = async (flags, count) =>
      (await jobtrail(["report", "-", "--format", "csv", ...flags], { input })).stdout
        .trim()
        .split("\n")
        .map((line) => line.split(",").slice(0, count).join());
    expect(await cells(["--machines", "1"], 5)).toEqual([
      "level,site,machine,goodJobs,goodSeconds",
      "total,,,3,14400",
      "site,Big,,2,10800",
      "site,Small,,1,3600",
      "machine,Big,hole,0,0",
    ]);
    expect(await cells(["--step", "day", "--site", "Big"], 5)).toEqual([
      "from,to,level,site,goodJobs",
      `${T0},${T0 + 24 * HOUR},total,,1`,
      `${T0},${T0 + 24 * HOUR},site,Big,1`,
      `${T0 + 24 * HOUR},${T0 + 48 * HOUR},total,,1`,
      `${T0 + 24 * HOUR},${T0 + 48 * HOUR},site,Big,1`,
    ]);
  });
});

describe("jobs", () => {
  it.each([
    [[], "1.0 2.0 2.1 3.0 3.1 3.2 3.3 10.0"],
    [["--state", "held"], "10.0"],
    [["--site", "Small"], "1.0 10.0"],
    [["--machine", "b1", "--from", "2025-03-04"], "2.1"],
    [["--order", "desc", "--limit", "2"], "10.0 3.3"],
    [["--user", "nobody"], ""],
  ])("lists with %j", async (flags, ids) => {
    const { jobs } = await jobtrailJson(["jobs", "-", ...flags], { input });
    expect(jobs.map(({ id }) => id).join(" ")).toBe(ids);
  });

  it("shows times in the logs' zone, and why a job is held", async () => {
    const { stdout } = await jobtrail(["jobs", "-", "--state", "Held", "--timezone", "Asia/Tokyo"], { input });
    expect(stdout).toBe(`\
ID    STATE  EXIT  SUBMITTED            SINCE                STARTS  RUN TIME  SITE   HOLD REASON
10.0  Held   -     2025-03-03 00:00:00  2025-03-03 00:15:00       1   0:15:00  Small  Over its memory
`);
  });

  it("reads in this machine's zone unless told another", async () => {
    const { jobs } = await jobtrailJson(["jobs", "-", "--host", "far"], { input, env: { TZ: "Asia/Tokyo" } });
    expect(jobs[0]).toMatchObject({ host: "far", submitted: T0 - 9 * HOUR });
  });

  it("chooses files in a folder by pattern", async () => {
    const log = (id) => logText([submit(id, T0)]);
    const folder = folderWith({
      "a.log": log("1.0"),
      "b.txt": log("2.0"),
      "x/c.log": log("3.0"),
      "old/d.log": log("4.0"),
    });
    const { jobs } = await jobtrailJson(["jobs", folder, "--include", "*.log", "--exclude", "old"]);
    expect(jobs.map(({ id }) => id)).toEqual(["1.0", "3.0"]);
  });
});

describe("job", () => {
  it("shows runs and changes, for the id as the log spells it", async () => {
    const { stdout } = await jobtrail(["job", "010.000.000", "-"], { input });
    expect(stdout).toContain("Last hold     Over its memory (code 34, subcode 0)\n");
    expect(stdout).toMatch(/2025-03-03 00:00:00 +2025-03-03 00:15:00 +0:15:00 +held +- +Small +s1\n/);
    expect(stdout).toMatch(/2025-03-03 00:15:00 +Held\n$/);
  });

  it("says that there is no such job", async () => {
    expect(await jobtrail(["job", "99", "-"], { input })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("no job 99"),
    });
  });
});

describe("diff", () => {
  it("lists what entered and exited each state", async () => {
    const cwd = folderWith({ "old.log": logText(EVENTS.slice(0, 2)), "new/job.log": logText(EVENTS.slice(0, 4)) });
    const { states } = await jobtrailJson(["diff", "old.log", "new"], { cwd });
    expect(Object.keys(states)).toHaveLength(6);
    expect(states).toMatchObject({
      Wait: { entered: ["2.0"], exited: [] },
      Running: { entered: [], exited: ["1.0"] },
      Completed: { entered: ["1.0"], exited: [] },
    });
    expect((await jobtrail(["diff", "old.log", "new"], { cwd })).stdout).toContain("Exited Running: 1.0\n");
    expect((await jobtrail(["diff", "old.log", "new", "--format", "csv"], { cwd })).stdout).toBe(
      "state,change,id\nWait,entered,2.0\nRunning,exited,1.0\nCompleted,entered,1.0\n",
    );
  });
});

describe("has-pending-jobs and job-failed", () => {
  it.each([
    ["a held job", input, 1, 1],
    ["a success and a failure", logText([...ran("1.0", T0, 1), ...ran("2.0", T0, 1, "A", "a", 1)]), 0, 1],
    ["only a failure", logText(ran("1.0", T0, 1, "A", "a", 1)), 0, 0],
    ["an empty log", "", 0, 1],
    ["no log", "Dear diary\n", 2, 2],
    ["another system's log", "Task name: 250303_101500:ann_crab_a\nStatus on the CRAB server: NEW\n", 2, 2],
  ])("answer for %s", async (_name, input, pending, failed) => {
    expect(await jobtrail(["has-pending-jobs", "-"], { input })).toMatchObject({ code: pending, stdout: "" });
    expect(await jobtrail(["job-failed", "-"], { input })).toMatchObject({ code: failed, stdout: "" });
  });

  it("take an empty log beside its submit file for a log, and give no answer past a file that cannot be read", async () => {
    const folder = folderWith({ "job.log": "", "job.sub": "executable = a\nqueue\n" });
    expect((await jobtrail(["has-pending-jobs", folder])).code).toBe(0);
    symlinkSync("nowhere", join(folder, "other.log"));
    const run = await jobtrail(["has-pending-jobs", folder]);
    expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining("cannot tell") });
  });

  it("can be spelled as options", async () => {
    const cwd = folderWith({ "held.log": input, "failed.log": logText(ran("1.0", T0, 1, "A", "a", 1)) });
    const code = async (...args) => (await jobtrail(args, { cwd })).code;
    expect(await code("--has-pending-jobs", "held.log")).toBe(1);
    expect(await code("--timezone", "UTC", "--has-pending-jobs=failed.log")).toBe(0);
    expect(await code("--job-failed", "failed.log")).toBe(0);
  });
});

describe("parse and files", () => {
  const damaged = `${logText(EVENTS.slice(0, 1))}stray line\n${logText(EVENTS.slice(1))}`;
  const offset = damaged.indexOf("stray");

  it("warn of damage with file and offset, and read the rest", async () => {
    const cwd = folderWith({ "job.log": damaged });
    const { code, stdout, stderr } = await jobtrail(["parse", "job.log"], { cwd });
    expect(code).toBe(0);
    expect(stderr).toMatch(new RegExp(`^jobtrail: job.log: byte ${offset}: .+\n$`));
    expect(JSON.parse(stdout)).toMatchObject({
      condor: { events: EVENTS.length },
      problems: [{ path: "job.log", offset }],
    });
  });

  it("give each system's part, and each file's status, when no file is a log", async () => {
    const cwd = folderWith({ "notes.txt": "Hello\n" });
    const answer = await jobtrailJson(["parse", "."], { cwd });
    expect(Object.keys(answer)).toEqual(["condor", "pbs", "pegasus", "crab", "slurm", "problems"]);
    expect(await jobtrail(["files", "."], { cwd })).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/notes.txt +- +unknown/),
    });
  });

  it("list each file's status", async () => {
    const cwd = folderWith({ "a.log": input, "b.log": damaged, "c.txt": "Hello\n" });
    const { files } = await jobtrailJson(["files", "."], { cwd });
    expect(files.map(({ path, status }) => `${path} ${status}`)).toEqual([
      "a.log read",
      "b.log partial",
      "c.txt unknown",
    ]);
  });
});
