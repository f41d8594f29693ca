import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { dismissalRecord } from "../../../lib/systems/crab/project-directory.ts";
import { listTaskJobs } from "../../../lib/systems/crab/questions/task.ts";
import { listTasks } from "../../../lib/systems/crab/questions/tasks.ts";
import { crabRedactor } from "../../../lib/systems/crab/redact.ts";
import { folderWith } from "../../support/cli.ts";
import { crabLog, FAILED, HOUR, logged, RUNNING, SUBMITTED, statusText, TASK } from "../../support/crab.ts";
import {
  DAY,
  finishedAt,
  mistakesIn,
  production,
  productionLogs,
  submissionLog,
} from "../../support/crab-production.ts";
import { detail, listed, NOW, parsed } from "../../support/crab-read.ts";
import { read } from "../../support/read.ts";

const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);

describe("a production of 200 tasks", async () => {
  const truth = production(1, NOW);
  const since = NOW - 2 * DAY;
  const { dataset, host } = await read(productionLogs(truth.tasks, [since - DAY, since, NOW]));
  const ask = (query) => listTasks(dataset, [host], NOW, { limit: 1000, ...query });
  const sums = (tasks) => ({
    tasks: tasks.length,
    jobsTotal: sum(tasks, ({ jobs }) => jobs.length),
    jobsFinished: sum(tasks, (task) => finishedAt(task, NOW)),
    finishedSince: sum(tasks, (task) => finishedAt(task, NOW) - finishedAt(task, since)),
  });
  const all = await ask({ since, by: "dataset", commands: true });

  it("is summed as it truly is, in all and by dataset", () => {
    expect(all).toMatchObject({ summary: { ...sums(truth.tasks), tasksBlocked: 65 }, needAttention: 65, caveats: [] });
    const datasets = [...new Set(truth.tasks.map((task) => task.dataset))].sort();
    expect(all.groups).toMatchObject(
      datasets.map((name) => ({ name, ...sums(truth.tasks.filter((task) => task.dataset === name)) })),
    );
  });

  it.each([
    [{ owner: "bob" }, ({ owner }) => owner === "bob"],
    [{ name: "skim_1{1,2}?" }, ({ request }) => /_1[12]\d$/.test(request)],
    [{ state: "finished" }, ({ cause }) => cause === "finished"],
  ])("is summed over the tasks that match %j", async (filter, matches) => {
    const tasks = truth.tasks.filter(matches);
    const { summary, exitCodes } = await ask({ ...filter, since, limit: 1 });
    expect(summary).toMatchObject(sums(tasks));
    expect(sum(exitCodes, ({ jobs }) => jobs)).toBe(sum(tasks, ({ jobs }) => jobs.filter(({ error }) => error).length));
  });

  it("gets the command for each cause, or none", () => {
    expect(mistakesIn(all.tasks, truth)).toEqual([]);
    expect(all.badSites).toMatchObject([{ site: truth.badSite, tasks: 14 }]);
  });

  it("has a script that runs the resubmissions and nothing else", () => {
    const resubmissions = all.tasks.flatMap(({ nextStep }) =>
      nextStep?.action === "resubmit" ? nextStep.command : [],
    );
    expect(resubmissions).toHaveLength(47);
    expect(
      all.script
        .split("\n")
        .filter((line) => /^[^#]/.test(line))
        .sort(),
    ).toEqual(resubmissions.sort());
    expect(all.script).toContain("# ==== Too late to resubmit: 3 tasks ====");
  });

  it("lists the jobs that failed in one way", async () => {
    const { task, jobs } = truth.tasks.find(({ cause }) => cause === "site");
    const query = { exitCode: "8028", site: truth.badSite, limit: 1000 };
    const failed = jobs.filter(({ error, site }) => error && site === truth.badSite);
    expect((await listTaskJobs(dataset, [host], NOW, task, query)).jobs).toHaveLength(failed.length);
  });
});

/** A failed task from `{site: [finished, failed]}`. */
function failedAt(sites: Record<string, number[]>, code = 8028, task = TASK) {
  const jobs = Object.entries(sites).flatMap(([site, [finished, failed]]) => [
    ...Array(finished).fill({ State: "finished", SiteHistory: [site] }),
    ...Array(failed).fill({ State: "failed", SiteHistory: [site], Error: [code, "It broke"] }),
  ]);
  const failed = jobs.filter(({ Error: error }) => error).length;
  const below = [JSON.stringify(Object.fromEntries(jobs.map((job, index) => [index + 1, job])))];
  return {
    task,
    scheduler: "FAILED",
    jobs: { failed, finished: jobs.length - failed },
    errors: { [code]: failed },
    below,
  };
}

describe("my code or a site", () => {
  const stepAfter = async (report) => (await detail({ log: crabLog([report]) })).nextStep;
  it.each([
    [{ T2_A_B: [0, 14], T2_DE_DESY: [40, 0] }, 8028, undefined],
    [{ T2_IT_Bari: [0, 14], T2_DE_DESY: [40, 0] }, 8028, "T2_IT_Bari"],
    [{ T2_IT_Bari: [0, 14], T2_DE_DESY: [40, 0] }, 8001, "T2_IT_Bari"],
    [{ T2_IT_Bari: [0, 14], T2_DE_DESY: [40, 0] }, 50660, undefined],
    [{ T2_IT_Bari: [0, 30], T2_IT_Pisa: [1, 30], T2_DE_DESY: [30, 0] }, 8028, "T2_IT_Bari,T2_IT_Pisa"],
    [{ T2_IT_Bari: [80, 14], T2_DE_DESY: [6, 0] }, 8028, undefined],
    [{ T2_IT_Bari: [20, 20], T2_DE_DESY: [25, 15] }, 8028, undefined],
  ])("with %j and exit code %i blacklists %s", async (sites, code, blacklist) => {
    expect(/--siteblacklist=(\S+)/.exec((await stepAfter(failedAt(sites, code))).command)?.[1]).toBe(blacklist);
  });

  it("gives the evidence, and keeps the blacklist that the task was submitted with", async () => {
    const submission = submissionLog({ task: TASK, request: "crab_ttbar", dataset: "/A/B/AOD", submitted: SUBMITTED });
    const log =
      submission.replace("config.Data", "config.Site.blacklist = ['T3_*']\nconfig.Data") +
      crabLog([failedAt({ T2_IT_Bari: [0, 14], T2_DE_DESY: [40, 0] })]);
    const redactor = crabRedactor({ grows: true });
    expect(await detail({ sent: log.replace(/.*\n/g, (line) => redactor.line(line)) })).toMatchObject({
      dataset: "/A/B/AOD",
      nextStep: {
        cause: "site",
        command: expect.stringContaining(" '--siteblacklist=T3_*,T2_IT_Bari'"),
        evidence: expect.arrayContaining(["At T2_IT_Bari 14 of 14 jobs failed, against 0 of 40 elsewhere."]),
      },
    });
  });

  it("tells across tasks what none shows alone, and warns where no site would be left", async () => {
    const reports = Array.from({ length: 8 }, (_, index) =>
      failedAt({ T2_IT_Bari: [1, 2], T2_DE_DESY: [20, 0] }, 8028, `${TASK}${index}`),
    );
    expect((await listed({ log: crabLog(reports.slice(0, 1)) })).tasks[0].nextStep.cause).toBe("transient");
    const { tasks, script } = await listed(
      { log: crabLog([failedAt({ T2_IT_Bari: [5, 5] }), ...reports]) },
      { commands: true },
    );
    expect(tasks[0].nextStep).toMatchObject({ needsPerson: true, advice: expect.stringContaining("leaves no site") });
    expect(script.match(/^crab resubmit .* --siteblacklist=T2_IT_Bari$/gm)).toHaveLength(8);
  });

  it("forgets where jobs failed once they have been resubmitted", async () => {
    const log = crabLog([failedAt({ T2_IT_Bari: [0, 14], T2_DE_DESY: [40, 0] }), RUNNING, FAILED]);
    expect((await detail({ log })).sites).toEqual([]);
  });

  it.each([
    [{ 60323: 6, 8028: 3, 50660: 3 }, NOW],
    [{ 8028: 6, 50664: 3, 137: 3 }, SUBMITTED + 23 * DAY],
  ])("advises no resubmission under the exit codes %j where the next step is none", async (errors, now) => {
    const { exitCodes } = await detail({ log: crabLog([{ ...FAILED, errors }]) }, now);
    expect(exitCodes.map(({ advice }) => /resubmit/i.test(advice))).toEqual([false, false, false]);
  });
});

it("keeps hostile names as text in the script", async () => {
  const names = ["$(touch a)", "`touch b`", "'; touch c; '", "x\rtouch d", "\u2028touch e #", "\\", '" && touch f "'];
  const reports = names.flatMap((name, index) => [
    { ...FAILED, task: `${TASK}${index}${name}`, directory: `/p/${name}` },
    { ...FAILED, task: `${TASK}_b${index}${name}`, directory: null },
    { ...FAILED, task: `${TASK}_c${index}${name}`, directory: `/p/${name}`, errors: { 8001: 12 } },
  ]);
  const { script } = await listed({ log: reports.map((report) => statusText(report)).join("") }, { commands: true });
  const cwd = folderWith({});
  const calls = execFileSync("sh", ["-c", `crab() { printf '%s|' "$@"; echo; }\n${script}`], { cwd, encoding: "utf8" });
  expect(readdirSync(cwd)).toEqual([]);
  expect(calls.trimEnd().split("\n")).toHaveLength(3 * names.length);
  expect(calls).toContain("resubmit|-d|/p/'; touch c; '|--maxjobruntime=1750|");
});

it("lists a task that was submitted and never queried, and says that its jobs are missing", async () => {
  const log = submissionLog({ task: TASK, request: "crab_ttbar", dataset: "/A/B/AOD", submitted: SUBMITTED });
  expect(await listed({ log })).toMatchObject({
    tasks: [{ taskName: TASK, state: "not queried", nextStep: { command: "crab status -d /work/crab_ttbar" } }],
    summary: { tasksWithoutJobs: 1, progress: null },
    caveats: [{ kind: "never-queried" }],
  });
  expect(await parsed(log)).toEqual([]);
  expect(await listed({ log: log + crabLog([RUNNING]) })).toMatchObject({ tasks: [{ state: "running" }], caveats: [] });
});

it("says so when the reports begin too late to tell what finished since a time", async () => {
  const log = logged(SUBMITTED + 30 * HOUR, statusText(RUNNING));
  expect((await listed({ log }, { since: SUBMITTED + HOUR })).caveats).toMatchObject([{ kind: "no-earlier-report" }]);
  expect(await listed({ log }, { since: SUBMITTED - HOUR })).toMatchObject({
    summary: { finishedSince: 40 },
    caveats: [],
  });
});

it("leaves a dismissed task out of the sums until it is restored", async () => {
  const [log, own] = [crabLog([FAILED]), dismissalRecord(TASK, true, NOW - 60)];
  expect(await listed({ log, own })).toMatchObject({
    total: 1,
    needAttention: 0,
    summary: { jobsTotal: 0 },
    exitCodes: [],
  });
  expect(await listed({ log, own: own + dismissalRecord(TASK, false, NOW) })).toMatchObject({ needAttention: 1 });
});
