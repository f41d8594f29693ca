import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { pbsLog } from "../../../bench/pbs-log.ts";
import { findJob } from "../../../lib/questions/jobs.ts";
import { siteReport } from "../../../lib/questions/report.ts";
import { usage as usageOf } from "../../../lib/questions/usage/usage.ts";
import { pbs } from "../../../lib/systems/pbs/index.ts";
import { jobsOf, record, T0, wholeJob } from "../../support/pbs.ts";
import { read } from "../../support/read.ts";

const [Q, S, E] = wholeJob("1.srv");
const bare = (type, time = 50, message = "") => record(time, type, "1.srv", message);
const attempt = (start) => ({ user: "ann", ctime: 0, start, exec_host: `n${start}/0-3` });
const lost = (start, end) => record(end, "R", "1.srv", { ...attempt(start), end, exit: -11, wall: end - start });
const started = (start) => record(start, "S", "1.srv", attempt(start));
const ended = (start, end, exit = 0) => record(end, "E", "1.srv", { ...attempt(start), end, exit, wall: end - start });

async function runsOf(lines) {
  return (await jobsOf(lines))["1.srv"].runs.map(({ outcome, seconds, machine }) => [outcome, seconds, machine]);
}

describe("states", () => {
  it.each([
    ["queued", [Q], "Idle"],
    ["started", [Q, S], "Running"],
    ["moved to another queue while running", [Q, S, bare("Q")], "Running"],
    ["put back", [Q, S, bare("R")], "Idle"],
    ["checkpointed", [Q, S, bare("C", 50, "Checkpointed")], "Running"],
    ["checkpointed and held", [Q, S, bare("C")], "Held"],
    ["restarted", [Q, S, bare("C"), bare("T", 60)], "Running"],
    ["suspended before the log began", [bare("z")], "Running"],
    ["altered", [Q, bare("a")], "Idle"],
    ["failed", [Q, S, ended(10, 110, 3)], "Completed"],
    ["deleted while running", [Q, S, bare("D"), E], "Removed"],
    ["deleted too late", [Q, S, E, bare("D", 120)], "Completed"],
    ["aborted", [Q, bare("A")], "Removed"],
    ["moved to another server", [Q, bare("M")], "Removed"],
    ["ended without having run", [Q, record(50, "E", "1.srv", { start: null, exit: 0 })], "Removed"],
  ])("a job that was %s", async (_, lines, state) => expect((await jobsOf(lines))["1.srv"].state).toBe(state));

  it("counts reservations and licences as events but not as jobs", async () => {
    const log = record(0, "L", "license", "x") + record(1, "B", "9.srv") + record(2, "A", "R4.srv") + Q;
    const { events, eventCounts, jobs } = await pbs.describe(await read({ log }));
    expect([events, eventCounts, Object.keys(jobs)]).toEqual([4, { A: 1, B: 1, L: 1, Q: 1 }, ["1.srv"]]);
  });
});

describe("a job", () => {
  it("has what its records say", async () => {
    const asked = { "Resource_List.mem": "2gb", "Resource_List.walltime": "1:00:00", "resources_used.mem": "512mb" };
    const lines = wholeJob("1.srv", 0, { ...asked, project: "ice", jobname: "fit", exit: 265 });
    expect((await jobsOf(lines, { host: "hpc" }))["1.srv"]).toMatchObject({
      ...{ user: "ann", group: "physics", account: "ice", name: "fit", queue: "batch", site: "hpc", machine: "n1" },
      ...{ submitted: T0, started: T0 + 10, ended: T0 + 110, since: T0 + 110, starts: 1, exitCode: 265, exitSignal: 9 },
      ...{ cores: 4, cpusUsed: 2, wallSeconds: 100, cpuSeconds: 200, requestedWallSeconds: 3600 },
      ...{ memoryRequestedMb: 2048, memoryUsedMb: 512, queuedSeconds: 10, runningSeconds: 100 },
    });
  });

  it("knows how long it waited and ran from its E record alone", async () => {
    expect((await jobsOf(E))["1.srv"]).toMatchObject({ queuedSeconds: 10, runningSeconds: 100, starts: 1 });
  });

  it("does not end before it starts when the clock goes back", async () => {
    const { changes } = (await jobsOf([Q, record(3000, "S", "1.srv"), record(500, "E", "1.srv")]))["1.srv"];
    expect(changes.map(({ at }) => at - T0)).toEqual([0, 3000, 3000]);
  });

  it("is found by either spelling of its server, but is not a job of another server of that name", async () => {
    const ids = ["1.srv", "1.srv.a.org", "2.srv.a.org", "2.srv.b.org", "2"];
    const reading = await read({ log: ids.map((id) => record(0, "Q", id)).join("") });
    expect(Object.keys((await pbs.describe(reading)).jobs)).toEqual(["2", "1.srv.a.org", "2.srv.a.org", "2.srv.b.org"]);
    const find = async (id) => (await findJob(reading.dataset, "local", "pbs", id)).id;
    expect([await find("1.srv"), await find("2.srv.a.org")]).toEqual(["1.srv.a.org", "2.srv.a.org"]);
  });
});

describe("runs", () => {
  const rerun = [
    ["requeued", 40, "n10"],
    ["succeeded", 100, "n60"],
  ];
  it.each([
    ["PBS Pro's rerun", [Q, started(10), lost(10, 50), started(60), ended(60, 160)], rerun],
    ["an R written twice", [Q, started(10), lost(10, 50), lost(10, 50), started(60), ended(60, 160)], rerun],
    ["Torque's empty R", [Q, started(10), bare("R"), bare("R", 51), started(60), ended(60, 160)], rerun],
    ["an E and then an R", [Q, started(10), ended(10, 50, -3), bare("R"), started(60), ended(60, 160)], rerun],
    ["R and E alone", [lost(10, 50), ended(60, 160)], rerun],
    ["repeated starts", [Q, started(10), started(20), started(60), ended(60, 160)], [rerun[1]]],
    ["a repeated E", [Q, started(60), ended(60, 160), ended(60, 160)], [rerun[1]]],
    ["a checkpoint", [started(60), bare("C", 70), bare("T", 80), ended(60, 160)], [rerun[1]]],
    ["an E for a lost run", [started(10), lost(10, 50), bare("D", 55), ended(10, 50)], [["removed", 40, "n10"]]],
    ["an abort with no E", [Q, started(10), bare("A")], [["removed", 40, "n10"]]],
    ["a job that never ran", [Q, bare("D"), record(50, "E", "1.srv", { start: null, exit: 0 })], []],
  ])("books each attempt once: %s", async (_, lines, runs) => expect(await runsOf(lines)).toEqual(runs));

  it("times Torque's lost attempt rightly in a wrong zone", async () => {
    const lines = [record(10, "S", "1.srv", attempt(10), 7200), record(50, "R", "1.srv", "", 7200)];
    expect((await jobsOf(lines))["1.srv"].runs).toMatchObject([{ end: T0 + 50, seconds: 40 }]);
  });

  it("counts an array's subjobs and not its parent, at the configured site", async () => {
    const log = ["7[].srv", "7[1].srv", "7[2].srv"].flatMap((id) => wholeJob(id)).join("");
    const { dataset } = await read({ log }, { site: "Oslo" });
    const { counts, sites } = await siteReport(dataset, ["local"]);
    expect([counts.Completed, sites.Oslo.goodJobs, sites.Oslo.goodSeconds]).toEqual([2, 2, 200]);
    expect((await usageOf(dataset, ["local"], 0)).total.jobs).toBe(2);
  });

  it.each(["pro", "torque"])("adds up to the true totals of a %s cluster's days", async (dialect) => {
    const { files, totals } = pbsLog({ jobs: 500, dialect, gapSeconds: 400 });
    const { dataset } = await read(Object.fromEntries([...files].reverse()), { chunkBytes: 1000 });
    const { counts, total } = await siteReport(dataset, ["local"]);
    expect(counts).toMatchObject({ Completed: totals.succeeded + totals.failed, Removed: totals.deleted, Running: 0 });
    expect(total).toMatchObject({ goodJobs: totals.succeeded, badRuns: totals.failed + totals.reruns });
    const usage = (await usageOf(dataset, ["local"], 0)).total;
    expect(usage).toMatchObject({ jobs: 500, reruns: totals.reruns, coreHours: totals.coreSeconds / 3600 });
  });
});

describe("several files", () => {
  const lines = [Q, started(10), lost(10, 50), started(60), started(60), ended(60, 160)];
  const whole = lines.join("");
  const withoutFiles = async (files) => ({ ...(await jobsOf(files))["1.srv"], files: null });

  it("give one job wherever they are split or a copy is cut, whatever their names", async () => {
    const expected = await withoutFiles(whole);
    for (let cut = 1; cut < lines.length; cut++) {
      const [first, second] = [lines.slice(0, cut).join(""), lines.slice(cut).join("")];
      expect(await withoutFiles({ z: first, a: second })).toEqual(expected);
      expect(await withoutFiles({ z: first, a: second, copy: first, all: whole })).toEqual(expected);
    }
    for (let cut = 1; cut < whole.length; cut += 3) {
      expect(await withoutFiles({ a: whole, z: whole.slice(0, cut) })).toEqual(expected);
    }
  });

  it("are not put out of order by an extract of E records that starts earlier", async () => {
    const jobs = await jobsOf({ extract: wholeJob("0.srv", -999)[2] + E, day1: Q + S, day2: E });
    expect(jobs["1.srv"]).toMatchObject({ state: "Completed", starts: 1 });
  });
});

describe("files as people save them", () => {
  const clean = wholeJob("1.srv", 0, { jobname: "café" }).join("");
  it.each([
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["no last newline", clean.trimEnd()],
    ["a byte-order mark", `\uFEFF${clean}`],
    ["UTF-16", Buffer.from(`\uFEFF${clean}`, "utf16le")],
    ["Latin-1", Buffer.from(clean, "latin1")],
    ["gzip", gzipSync(clean)],
    ["a prompt", `$ cat 20250303\n\n${clean}`],
    ["grep's prefix", clean.replaceAll("03/03", "20250303:03/03")],
    ["NUL bytes", `\0\0\0${clean}`],
    ["fractions of seconds", clean.replace(/(:\d\d);/g, "$1.123456;")],
  ])("%s", async (_, log) => {
    expect(await jobsOf({ log })).toEqual(await jobsOf(clean));
    expect((await read({ log })).files[0].status).toBe("read");
  });

  it("skips and reports what is no record", async () => {
    const { files } = await read({ log: `${Q}disk full\n${S.replace("03/03", "02/30")}${E}03/03/2025 00:0` });
    expect(files[0].status).toBe("partial");
    expect(files[0].problems).toMatchObject([{ code: "stray-line", offset: Q.length }, { code: "impossible-date" }]);
  });

  it("does not take records that end in a carriage return alone for one record", async () => {
    const { files } = await read({ log: clean.replaceAll("\n", "\r") });
    expect(files).toMatchObject([{ status: "partial", bytesRead: 0, problems: [{ code: "line-endings" }] }]);
  });

  it("reads a long line of unclosed quotes", async () => {
    const jobs = await jobsOf(record(0, "Q", "1.srv", `${'a="b '.repeat(200_000)}queue=last`));
    expect(jobs["1.srv"].queue).toBe("last");
  });
});

describe("the zone", () => {
  const problemsIn = async (utcOffset, timezone) => {
    const log = [0, 200].flatMap((ctime) => wholeJob(`${ctime}.srv`, ctime, {}, utcOffset)).join("");
    return (await read({ log }, { timezone })).files[0].problems;
  };

  it.each([
    [19_800, "UTC", "written at UTC+05:30 but are read in UTC (UTC+00:00)"],
    [-21_600, "Europe/Oslo", "written at UTC-06:00 but are read in Europe/Oslo (UTC+01:00)"],
  ])("is named once when it is wrong: %d s in %s", async (utcOffset, timezone, words) => {
    const notice = { code: "wrong-timezone", severity: "notice", message: expect.stringContaining(words) };
    expect(await problemsIn(utcOffset, timezone)).toMatchObject([notice]);
  });

  it("is not questioned when it is right, or when a record is merely late", async () => {
    expect(await problemsIn(3600, "Europe/Oslo")).toEqual([]);
    expect(await problemsIn(400, "UTC")).toEqual([]);
  });
});
