import { describe, expect, it } from "vitest";
import { movedExamples } from "../../../scripts/examples.ts";
import { folderWith, jobtrail, jobtrailJson } from "../../support/cli.ts";
import {
  crabLog,
  FAILED,
  FINISHED,
  HOUR,
  jobRows,
  KILLED,
  RUNNING,
  SUBMITTED,
  statusText,
} from "../../support/crab.ts";
import { detail, listed, NOW } from "../../support/crab-read.ts";

const DAY = 24 * HOUR;
const DIRECTORY = "/home/alice/crab_projects/crab_ttbar";
const named = (name: string, report: object) => ({ ...report, task: `250601_080000:alice_crab_${name}` });
const REFUSED = { server: "SUBMITREFUSED", scheduler: null, above: ["Warning:\t9000 MB is above the allowed maximum"] };

describe("the list", () => {
  const files = {
    a: crabLog([named("a_finished", FINISHED)]),
    b: crabLog([named("b_killed", KILLED)]),
    c: crabLog([named("c_running", RUNNING)]),
    d: crabLog([named("d_stalled", RUNNING), named("d_stalled", RUNNING)], SUBMITTED, 25 * HOUR),
    e: crabLog([named("e_failing", { jobs: { failed: 30, finished: 5, idle: 65 }, errors: { 8028: 30 } })]),
    f: crabLog([named("f_failed", FAILED)]),
    g: crabLog([named("g_refused", REFUSED)]),
  };

  it("puts first the tasks that need attention, then those under way", async () => {
    const { tasks } = await listed(files);
    expect(tasks.map(({ requestName, attention }) => [requestName.slice(7), ...attention])).toEqual([
      ["failed", "failed"],
      ["refused", "failed"],
      ["failing", "mostly-failing"],
      ["stalled", "stalled"],
      ["running"],
      ["killed"],
      ["finished"],
    ]);
  });

  it("sums over all its pages", async () => {
    const first = await listed(files, { limit: 1 });
    expect(first).toMatchObject({ total: 7, needAttention: 4, counts: { InProgress: 3, WaitingForRecovery: 3 } });
    expect(first.exitCodes).toMatchObject([
      { code: "8028", jobs: 33, tasks: 2 },
      { code: "50664", jobs: 9, tasks: 1 },
    ]);
    const rest = await listed(files, { cursor: first.next });
    expect([...first.tasks, ...rest.tasks]).toEqual((await listed(files)).tasks);
    expect(rest.next).toBeNull();
  });

  it.each([
    [{ attention: true }, 4],
    [{ attention: false }, 3],
    [{ status: "CrabFinished" }, 1],
    [{ owner: "bob" }, 0],
  ])("filters by %j", async (query, total) => {
    expect((await listed(files, query)).tasks).toHaveLength(total);
  });

  it.each([
    [2 * DAY, 21, ["failed"]],
    [23 * DAY - 1, 1, ["failed", "deadline"]],
    [23 * DAY, 0, ["failed"]],
    [30 * DAY, 0, []],
  ])("at the age of %i seconds leaves %i days to resubmit", async (age, daysLeftToResubmit, attention) => {
    const [task] = (await listed({ f: files.f }, {}, SUBMITTED + age)).tasks;
    expect(task).toMatchObject({ daysLeftToResubmit, attention, progress: 0.88, resubmitBy: SUBMITTED + 23 * DAY });
  });
});

describe("the next command", () => {
  const failedWith = (errors: object, more = {}) => ({ ...FAILED, errors, ...more });
  const memory = (most: number) => ({ below: ["Summary of run jobs:", ` * Memory: 1MB min, ${most}MB max, 9MB ave`] });
  const resubmit = `crab resubmit -d ${DIRECTORY}`;
  const showErrors = `crab status -d ${DIRECTORY} --verboseErrors`;
  const saying = (message: string) => ({
    below: [JSON.stringify({ 1: { State: "failed", Error: [message.includes("memory") ? 50660 : 90000, message] } })],
  });
  const killedAt = (used, requested) => saying(`excessive memory use (${used} used vs. ${requested} requested)`);
  it.each([
    [failedWith({ 8028: 12 }), resubmit],
    [failedWith({ 50664: 12 }), `${resubmit} --maxjobruntime=1750`],
    [failedWith({ 50660: 12 }, memory(2900)), `${resubmit} --maxmemory=4000`],
    [
      failedWith({ 50660: 12 }, { above: ["Warning:\tTask requests 4500 MB of memory"] }),
      `${resubmit} --maxmemory=5000`,
    ],
    [failedWith({ 50660: 12 }, memory(8000)), showErrors],
    [failedWith({ 50660: 12 }, killedAt(8412, 8000)), `${resubmit} --maxmemory=10000`],
    [failedWith({ 50660: 12 }, killedAt(10_300, 10_000)), showErrors],
    [failedWith({ 50660: 12 }, killedAt(5100, 5000)), showErrors],
    [failedWith({ 50664: 12 }, { above: ["Warning:\tTask requests 2750 minutes of runtime"] }), showErrors],
    [failedWith({ 8001: 12 }), showErrors],
    [failedWith({ 60323: 2, 8028: 10 }), showErrors],
    [failedWith({ 90000: 12 }, saying("Disk quota exceeded")), showErrors],
    [failedWith({ 139: 12 }), resubmit],
    [failedWith({ 139: 100 }, { jobs: { failed: 100 } }), showErrors],
    [failedWith({}, { directory: "/a b/it's $(x)" }), "crab resubmit -d '/a b/it'\\''s $(x)'"],
    [
      failedWith({}, { directory: null }),
      "crab remake --task=250601_080000:alice_crab_ttbar; crab resubmit -d crab_ttbar",
    ],
    [REFUSED, "crab submit"],
    [{ scheduler: null, above: ["The task failed to bootstrap"] }, "crab submit"],
    [{ ...KILLED, above: ["Warning:\tKilled by CRAB because of the quota"] }, "crab submit"],
    [{ ...RUNNING, server: "KILLFAILED" }, `crab kill -d ${DIRECTORY}`],
    [{ ...FINISHED, below: jobRows("Publication status:", { failed: 2 }) }, `${resubmit} --publication`],
    [{ scheduler: null, above: ["Task bootstrapped at 8. 4000 seconds ago"] }, `crab status -d ${DIRECTORY} --long`],
    [KILLED, undefined],
    [RUNNING, undefined],
    [FINISHED, undefined],
  ])("for %j is %s", async (report, command) => {
    expect((await detail({ status: statusText(report) })).nextStep?.command).toBe(command);
  });

  it("leads to a recovery task once CRAB takes no more resubmissions", async () => {
    const { nextStep } = await detail({ status: statusText(FAILED) }, SUBMITTED + 23 * DAY);
    expect(nextStep).toMatchObject({ action: "recovery-task", command: `crab report -d ${DIRECTORY}` });
  });

  it("comes with advice for each exit code, and warns where resubmitting will not do", async () => {
    const task = await detail({ status: statusText(failedWith({ 8001: 2, 8028: 9, 4242: 1 })) });
    expect(task.exitCodes.map(({ code, advice }) => [code, advice])).toEqual([
      ["8028", expect.stringContaining("resubmit")],
      ["8001", expect.stringContaining("new task")],
      ["4242", expect.stringContaining("--verboseErrors")],
    ]);
    expect(task.nextStep.advice).toContain("need a new task");
  });
});

it("finds a task by a short name only if no other has it", async () => {
  const first = statusText(FAILED);
  expect((await detail({ first }, NOW, "ttbar")).failed).toBe(true);
  const second = statusText({ task: "250602_080000:alice_crab_ttbar" });
  await expect(detail({ first, second }, NOW, "crab_ttbar")).rejects.toThrow("2 tasks are called crab_ttbar");
  expect(await detail({ first }, NOW, "other")).toBeNull();
});

describe("the command", () => {
  it("tells the examples apart", async () => {
    const { stdout } = await jobtrail(["tasks", "crab"], { cwd: folderWith(movedExamples()) });
    expect(stdout).toMatch(/^624 of 800 jobs finished, 78% of the jobs/);
    expect(stdout).toMatch(/crab_ttbar +failed +223\/240 +92% +17 /m);
    expect(stdout).toMatch(/crab_minbias +refused .*TooManyJobs/m);
    expect(stdout).toMatch(/^ .*crab_zjets +running/m);
    expect(stdout).toMatch(/^ .*crab_muon_skim +finished/m);
    expect(stdout).toMatch(/^50660 +14 +1 +out of memory/m);
  });

  it("prints a script, and leaves a task out of it once that is dismissed", async () => {
    const id = new Date(Date.now() - DAY * 2000).toISOString().slice(2, 10).replaceAll("-", "");
    const start = Date.now() / 1000 - 25 * HOUR;
    const log = crabLog(
      [RUNNING, FAILED].map((report) => ({ ...report, task: `${id}_000000:alice_crab_ttbar` })),
      start,
      2 * HOUR,
    );
    const place = { cwd: folderWith({ "p/crab_ttbar/crab.log": log }) };
    const run = async (...args) => (await jobtrail(args, place)).stdout;
    expect(await run("tasks", "p")).toMatch(
      /^88 of 100 jobs .*; 48 since .*; 1 task will not finish without you.\n[\s\S]*^! /m,
    );
    expect(await run("tasks", "p", "--commands")).toMatch(
      /^#!\/bin\/sh\n[\s\S]*\ncrab resubmit -d \S+ --maxjobruntime=1750\n$/,
    );
    expect(await run("dismiss", "ttbar", "p")).toContain("in p/crab_ttbar/jobtrail.log");
    expect(await run("tasks", "p", "--commands")).not.toContain("resubmit");
  });

  it("gives one field of the jobs in one state", async () => {
    const jobs = { 1: { State: "failed", Error: [8021, "Bad read"] }, 2: { State: "running" } };
    const cwd = folderWith({ status: statusText({ ...RUNNING, below: [JSON.stringify(jobs)] }) });
    const args = ["task", "ttbar", "status", "--state", "failed", "--field", "error"];
    expect(await jobtrailJson(args, { cwd })).toEqual({ jobs: [{ id: "1", error: "Bad read" }], caveats: [] });
  });

  it("says nothing of the other files in a project folder", async () => {
    const cwd = folderWith({ "a/crab.log": crabLog([FAILED]), "a/.requestcache": "x", "a/inputs/PSetDump.py": "x" });
    expect(await jobtrail(["tasks", "."], { cwd })).toMatchObject({
      stdout: expect.stringContaining("1 task,"),
      stderr: "",
    });
  });

  it("exits 2 for a task that is not there", async () => {
    expect(await jobtrail(["task", "nothing", "examples/crab"])).toMatchObject({ code: 2, stdout: "" });
  });
});

describe("likely mistakes", () => {
  const projects = () => ({ cwd: folderWith({ "projects/crab_ttbar/crab.log": crabLog([FAILED]) }) });

  it("--status failed says which status failed tasks have", async () => {
    expect(await jobtrail(["tasks", "projects", "--status", "failed"], projects())).toEqual({
      code: 0,
      stdout: "No CRAB task matches.\n",
      stderr: expect.stringContaining("failed tasks are WaitingForRecovery"),
    });
    expect((await jobtrail(["tasks", "projects", "--status", "Unknown"], projects())).stderr).toBe("");
  });

  it("a project folder in place of a name gets the command that was meant", async () => {
    expect(await jobtrail(["task", "projects/crab_ttbar/"], projects())).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("jobtrail task crab_ttbar projects/crab_ttbar/"),
    });
  });
});
