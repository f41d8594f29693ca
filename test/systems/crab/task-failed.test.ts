import { expect, it } from "vitest";
import { dismissalRecord } from "../../../lib/systems/crab/project-directory.ts";
import {
  crabLog,
  FAILED,
  FAILED_AGAIN,
  FINISHED,
  HOUR,
  KILLED,
  logged,
  loggedProxyFailure,
  RESUBMITTED,
  RUNNING,
  SUBMITTED,
  statusText,
  TASK,
} from "../../support/crab.ts";
import { startAlerting } from "../../support/crab-alerts.ts";

const STORY = [RUNNING, FAILED, FAILED, RESUBMITTED, FAILED_AGAIN];
const at = (index: number) => SUBMITTED + (index + 1) * HOUR;

const summaries = async (service, query = "kind=task-failed") =>
  (await service.alerts(query)).map(({ summary }) => summary).sort();

const FAILURES_ONLY = { rules: { "tasks-finished": { enabled: false } } };

it("says what failed and what to do", async () => {
  const service = await startAlerting();
  await service.put("crab.log", crabLog(STORY));
  expect(await service.alerts()).toMatchObject([
    {
      kind: "task-failed",
      host: "lx",
      subject: TASK,
      owner: "alice",
      delivered: true,
      summary: "2 of 100 jobs failed",
      details: [
        expect.stringMatching(/50664.*--maxjobruntime/),
        expect.stringContaining("2025-06-24 08:00 UTC"),
        expect.any(String),
      ],
      command: "crab resubmit -d /home/alice/crab_projects/crab_ttbar --maxjobruntime=1750",
      links: [{ label: "Task page" }, { label: "Dashboard" }],
    },
  ]);
});

it("is silent on a kill by the owner, and on failures that are already over", async () => {
  const service = await startAlerting(FAILURES_ONLY);
  const of = (name, ...reports) => reports.map((report) => ({ ...report, task: `${TASK}_${name}` }));
  await service.put("killed.log", crabLog(of("killed", RUNNING, KILLED)));
  await service.put("mended.log", crabLog(of("mended", RUNNING)));
  await service.put("mended.log", crabLog(of("mended", RUNNING, FAILED, RESUBMITTED, FINISHED)));
  await service.put("new.txt", statusText(FINISHED), "lx", at(5));
  await service.put("old.txt", statusText(FAILED), "lx", at(1));
  expect(await service.alerts()).toEqual([]);
});

it("takes neither a failed query nor missing job data for a recovery, and tells the real one once", async () => {
  const service = await startAlerting(FAILURES_ONLY);
  const noData = { scheduler: null, above: ["Cannot retrieve the status_cache file."] };
  let log = "";
  const kindsAfter = async (text: string) => {
    log += text;
    await service.put("crab.log", log);
    await service.pass(1);
    return (await service.alerts()).map(({ kind }) => kind);
  };
  await kindsAfter(logged(at(0), statusText(FAILED)));
  await kindsAfter(loggedProxyFailure(at(1)));
  await kindsAfter(logged(at(2), statusText(noData)));
  expect(await kindsAfter(logged(at(3), statusText(FAILED)))).toEqual(["task-failed"]);
  await kindsAfter(logged(at(4), statusText(RESUBMITTED)));
  expect(await kindsAfter(logged(at(5), statusText(FINISHED)))).toEqual(["task-recovered", "task-failed"]);
});

it("tells of a resubmission that the server turned down between two uploads", async () => {
  const service = await startAlerting();
  const turnedDown = { ...FAILED, server: "RESUBMITFAILED" };
  for (const [index, report] of [FAILED, turnedDown, turnedDown].entries()) {
    await service.put("status.txt", statusText(report), "lx", at(index));
  }
  expect(await summaries(service)).toEqual(["12 of 100 jobs failed", "not resubmitted, 12 of 100 jobs failed"]);
});

it("alerts at once on a report that breaks off after its job counts, and waits for one that breaks off in them", async () => {
  const service = await startAlerting();
  const upTo = (task, words) => statusText({ ...FAILED, task }).split(words)[0];
  await service.put("a.txt", upTo(TASK, " with exit code 50664"));
  await service.put("b.txt", upTo(`${TASK}_b`, "finished"));
  expect(await service.alerts()).toMatchObject([{ subject: TASK, summary: "12 of 100 jobs failed" }]);
});

it("is not silenced by a status dated far ahead, and says that there is one", async () => {
  const service = await startAlerting();
  const ahead = at(0) + 40 * 365 * 24 * HOUR;
  await service.put("crab.log", logged(ahead, statusText(RUNNING)));
  await service.put("ahead.txt", statusText(RUNNING), "lx", ahead);
  await service.put("status.txt", statusText(FAILED), "lx", at(1));
  expect(await summaries(service)).toEqual(["12 of 100 jobs failed"]);
  expect(await service.get("/v1/tasks")).toMatchObject({
    tasks: [{ failed: true, reportedAt: at(1) }],
    caveats: [{ kind: "implausible-time", host: "lx" }],
  });
});

it("takes a task that two hosts report for one, whose newest report wins", async () => {
  const service = await startAlerting(FAILURES_ONLY);
  await service.put("crab.log", crabLog([RUNNING, FAILED]), "lx");
  await service.put("status.txt", statusText(FAILED), "laptop", at(2));
  expect(await summaries(service)).toEqual(["12 of 100 jobs failed"]);
  await service.put("status.txt", statusText(FINISHED), "laptop", at(3));
  await service.put("old.txt", statusText(FAILED), "third", at(1) + 60);
  expect((await service.alerts()).map(({ kind }) => kind).sort()).toEqual(["task-failed", "task-recovered"]);

  expect(await service.get("/v1/tasks")).toMatchObject({
    total: 1,
    summary: { jobsTotal: 100, jobsFinished: 100 },
    tasks: [{ host: "laptop", status: "CrabFinished" }],
  });
  const { history } = await service.get("/v1/tasks/ttbar");
  expect(history.map(({ finished }) => finished)).toEqual([40, 88, 88, 100]);
  expect((await service.get("/v1/tasks?host=lx")).tasks).toMatchObject([{ host: "lx", failed: true }]);
  const metrics = await (await service.request("/metrics")).text();
  expect(metrics.match(/^jobtrail_crab_tasks.* [1-9]\d*$/gm)).toEqual([
    'jobtrail_crab_tasks{host="laptop",state="CrabFinished"} 1',
  ]);
});

it("says nothing of a dismissed task", async () => {
  const service = await startAlerting();
  await service.put("crab.log", crabLog([RUNNING]));
  await service.put("jobtrail.log", dismissalRecord(TASK, true, at(0)));
  await service.put("crab.log", crabLog([RUNNING, FAILED]));
  expect(await service.alerts()).toEqual([]);
  expect(await service.get("/v1/tasks")).toMatchObject({
    needAttention: 0,
    tasks: [{ state: "dismissed", nextStep: null }],
  });
});
