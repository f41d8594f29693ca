import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readPbsHistory } from "../../../lib/client/library/pbs-history.ts";
import { folderWith, jobtrail, jobtrailJson } from "../../support/cli.ts";
import { pbsnodes, qstat, record, T0, wholeJob } from "../../support/pbs.ts";

const bob = { user: "bob", group: "biology", queue: "long" };

/** Jobs 1 and 2 are older than the log: 1 was running at its start, and 2 was waiting. */
const DAYS = {
  first: [
    record(0, "Q", "3.srv", { queue: "batch" }),
    record(5, "Q", "4[].srv", { queue: "batch" }),
    record(600, "E", "1.srv", { ...bob, ctime: -900, start: -800, end: 600, exit: 1, exec_host: "n1/0-7" }),
    record(600, "S", "2.srv", { ...bob, ctime: -700, start: 600, exec_host: "n1/0-1" }),
    record(700, "U", "R9.srv", "requestor=eve@login1"),
  ].join(""),
  following: [
    record(3000, "S", "3.srv", { user: "ann", queue: "batch", ctime: 0, start: 3000, exec_host: "n2/0" }),
    record(3500, "D", "2.srv", "requestor=root@srv"),
    record(3700, "E", "2.srv", { ...bob, ctime: -700, start: 600, end: 3700, exit: 271 }),
    record(7300, "D", "3.srv", "requestor=ann@login1"),
  ].join(""),
};

const history = (files = DAYS) => readPbsHistory(folderWith(files), { timezone: "UTC" });
const brief = (event) => event && `${event.type} ${event.id}`;
const queueOf = (replay) => replay.jobs().map(({ id, state }) => `${id} ${state}`);

describe("a history", () => {
  it("has every event once, by time, however many files hold it", async () => {
    const { start, end } = await history();
    const events = (await history({ ...DAYS, copy: DAYS.first })).events();
    expect([start, end]).toEqual([T0, T0 + 7300]);
    expect(events.map(({ type }) => type).join("")).toBe("QQESUSDED");
    expect(events[4].attributes).toEqual({ requestor: "eve@login1" });
  });

  it("has each job's events and the catalogue", async () => {
    const past = await history();
    expect(past.events("2.srv.example.org").map(brief)).toEqual(["S 2.srv", "D 2.srv", "E 2.srv"]);
    expect(
      past
        .jobs()
        .map(({ id }) => id)
        .sort(),
    ).toEqual(["1.srv", "2.srv", "3.srv", "4[].srv"]);
  });

  it("refuses a zone that does not exist", async () => {
    await expect(readPbsHistory([], { timezone: "Oslo" })).rejects.toThrow('"Oslo" is not a time zone');
  });
});

describe("a replay", () => {
  it("begins with the jobs that are older than the log", async () => {
    const replay = (await history()).replay();
    expect(queueOf(replay)).toEqual(["1.srv running", "2.srv queued"]);
    expect(replay.counts()).toEqual({ queued: 1, running: 1, queuedCores: 2, runningCores: 8 });
  });

  it("peeks without moving, steps one event at a time, and gives nothing at the end", async () => {
    const replay = (await history()).replay();
    expect([replay.peek(), replay.peek()].map(brief)).toEqual(["Q 3.srv", "Q 3.srv"]);
    expect(replay.counts().queued).toBe(1);
    const seen = [];
    for (let next = replay.peek(); next; next = replay.peek()) {
      expect([replay.step(), replay.time]).toEqual([next, next.time]);
      seen.push(`${next.type}:${replay.counts().queued}/${replay.counts().running}`);
    }
    // Job 2 holds its cores from its D to its E; job 3 has no E, so its D ends it.
    expect(seen.join(" ")).toBe("Q:2/1 Q:2/1 E:2/0 S:1/1 U:1/1 S:0/2 D:0/2 E:0/1 D:0/0");
    expect([replay.peek(), replay.step()]).toEqual([undefined, undefined]);
  });

  it("goes to any time, even before the log, but only forward", async () => {
    const past = await history();
    expect(queueOf(past.replay(T0 - 850))).toEqual(["1.srv queued"]);
    const replay = past.replay().advanceTo(T0 + 600);
    expect(queueOf(replay)).toEqual(["2.srv running", "3.srv queued"]);
    expect(replay.countsBy("user").get("ann")).toMatchObject({ queued: 1 });
    expect(() => replay.advanceTo(T0)).toThrow("cannot go back");
  });

  it("moves a job from queue to queue", async () => {
    const past = await history({ log: record(0, "Q", "1.srv", "queue=route") + record(9, "Q", "1.srv", "queue=long") });
    expect(
      [0, 9].map((time) => [
        ...past
          .replay(T0 + time)
          .countsBy("queue")
          .keys(),
      ]),
    ).toEqual([["route"], ["long"]]);
  });
});

describe("the commands", () => {
  it("replay --at counts by user, group and queue", async () => {
    const folder = folderWith(DAYS);
    expect(await jobtrailJson(["replay", folder, "--at", "2025-03-03T00:10"])).toMatchObject({
      ...{ at: T0 + 600, queued: 1, running: 1 },
      users: [
        { name: "bob", running: 1, runningCores: 2 },
        { name: "ann", queued: 1 },
      ],
      groups: [{ name: "biology" }, { name: null }],
      queues: [{ name: "long" }, { name: "batch" }],
    });
    const { stdout, stderr } = await jobtrail(["replay", folder, "--at", "2025-04-01"]);
    expect(stdout).toBe("At 2025-04-01 00:00:00: 0 queued, 0 running\n");
    expect(stderr).toContain("the records run from 2025-03-03 00:00:00 to 2025-03-03 02:01:40");
  });

  it("replay --every gives a series", async () => {
    const { stdout } = await jobtrail(["replay", folderWith(DAYS), "--every", "1h", "--format", "csv"]);
    expect(stdout.trim().split(/\r?\n/).slice(1)).toEqual([
      `${T0},total,,2,1,3,8`,
      `${T0 + 3600},total,,0,2,0,3`,
      `${T0 + 7200},total,,0,1,0,1`,
    ]);
  });

  it("replay needs a time and an accounting log", async () => {
    const folder = folderWith({ ...DAYS, qstat: qstat.text({ "1.srv": "R" }) });
    expect(await jobtrail(["replay", folder])).toMatchObject({ code: 2, stderr: expect.stringContaining("--at") });
    const { code, stderr } = await jobtrail(["replay", join(folder, "qstat"), "--at", "0"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("found no PBS accounting log")]);
  });

  it("history lists one job's records with their attributes", async () => {
    const { events } = await jobtrailJson(["history", folderWith(DAYS), "--job", "2.srv", "--type", "D,E"]);
    expect(events).toMatchObject([{ time: T0 + 3500, attributes: { requestor: "root@srv" } }, { type: "E" }]);
  });

  it("usage sums hours, efficiency and reruns, within a window and a filter", async () => {
    const [Q, S, E] = wholeJob("1.srv", 0, { user: "__proto__", wall: 3600, cpu: 7200 });
    const lost = record(-1800, "S", "1.srv", { start: -1800, exec_host: "n1/0-3" }) + record(-900, "R", "1.srv");
    const folder = folderWith({
      log: [lost, Q, S, E, ...wholeJob("2.srv", 0, { ...bob, wall: 900, exit: 1 })].join(""),
    });
    const { total, usage } = await jobtrailJson(["usage", folder]);
    expect(total).toMatchObject({ jobs: 2, failedJobs: 1, coreHours: 6 });
    const sums = { jobs: 1, failedJobs: 0, coreHours: 5, cpuHours: 2, cpuEfficiency: 0.5, reruns: 1, lostCoreHours: 1 };
    expect(usage).toMatchObject([{ name: "__proto__", ...sums }, { name: "bob" }]);
    const { stdout } = await jobtrail(["usage", folder, "--by", "queue", "--group", "physics", "--from", "2025-03-03"]);
    expect(stdout).toMatch(/^QUEUE.*\nTOTAL.*\nbatch +1 +0 +4\.00 +2\.00 +50% +0 +0\.00 +0\.00\n/);
  });

  it("nodes shows nodes, queues and totals", async () => {
    const nodes = pbsnodes.json({ n1: { state: "free", np: 4, jobs: "0/1.srv" }, n2: { state: "down", np: 4 } });
    const folder = folderWith({ nodes, jobs: qstat.text({ "1.srv": { exec_host: "n1/0" }, "2.srv": "H" }) });
    const { stdout } = await jobtrail(["nodes", folder]);
    expect(stdout).toMatch(/^n2 +down +4 +0 +0$/m);
    expect(stdout).toMatch(/^batch +0 +1 +1 +0 +1$/m);
    expect(stdout).toContain("At 2025-03-03 00:00:00: 2 nodes, 1 down; 4 slots up, 3 free");
  });
});
