import { expect, it } from "vitest";
import { crabLog, FAILED, FINISHED, HOUR, loggedProxyFailure, ownTask, RUNNING, SUBMITTED } from "../support/crab.ts";
import { startAlerting } from "../support/crab-alerts.ts";

const DAY = 24 * HOUR;
const FAILING = { jobs: { failed: 11, finished: 9, running: 80 }, errors: { 8001: 11 } };
const told = async (service, kind: string) =>
  (await service.alerts(`kind=${kind}`)).map(({ host, summary }) => `${host}: ${summary}`);

it("warns once of the deadline, by the clock alone, if there are jobs to resubmit", async () => {
  const service = await startAlerting({ rules: { "task-deadline": { days: 5 } } });
  await service.put("crab.log", ownTask(crabLog([FAILED]), "failed"), "failed");
  await service.put("crab.log", ownTask(crabLog([FAILED]), "mended"), "mended");
  await service.put("crab.log", ownTask(crabLog([FAILED, FINISHED]), "mended"), "mended");
  await service.pass(17 * DAY - 1);
  expect(await told(service, "task-deadline")).toEqual([]);
  await service.pass(1);
  await service.put("crab.log", ownTask(crabLog([FAILED, FAILED]), "failed"), "failed");
  expect(await told(service, "task-deadline")).toEqual(["failed: 5 days left, 12 of 100 jobs failed"]);
});

it("tells once of a task whose reports show no progress", async () => {
  const service = await startAlerting({ rules: { "task-stalled": { hours: 3 } } });
  const polls = (count: number) => crabLog(Array(count).fill(RUNNING));
  await service.put("crab.log", polls(3));
  expect(await told(service, "task-stalled")).toEqual([]);
  await service.put("crab.log", polls(4));
  await service.put("crab.log", polls(9));
  expect(await told(service, "task-stalled")).toEqual(["lx: running, no progress for 3 hours"]);
});

it("tells once that most jobs so far have failed, however the share swings", async () => {
  const service = await startAlerting();
  const even = { jobs: { failed: 11, finished: 11, running: 78 } };
  const reports = [{ jobs: { failed: 9, running: 91 } }, FAILING, even, { jobs: { failed: 50, idle: 50 } }];
  for (const count of [1, 2, 3, 4]) await service.put("crab.log", crabLog(reports.slice(0, count)));
  expect(await told(service, "task-failing")).toEqual(["lx: 11 of the 20 jobs that have ended failed"]);
  expect(await told(service, "task-failed")).toEqual([]);
});

it("tells once that queries have been failing for hours", async () => {
  const service = await startAlerting();
  let log = crabLog([RUNNING]);
  for (const hours of [2, 7, 8]) {
    log += loggedProxyFailure(SUBMITTED + hours * HOUR);
    await service.put("crab.log", log);
    expect(await told(service, "task-stale")).toEqual(hours === 2 ? [] : ["lx: last seen 2025-06-01 09:00 UTC"]);
  }
});

it("does not take a report that is still being printed for a failed query", async () => {
  const service = await startAlerting();
  const log = crabLog([RUNNING, RUNNING], SUBMITTED, 12 * HOUR);
  const caught = log.slice(0, log.lastIndexOf("INFO", log.lastIndexOf("Status on the scheduler")));
  await service.put("crab.log", ownTask(caught, "finishes"), "finishes");
  await service.put("crab.log", ownTask(caught, "hangs"), "hangs");
  await service.put("crab.log", ownTask(log, "finishes"), "finishes");
  expect(await told(service, "task-stale")).toEqual([]);
  await service.pass(600);
  expect(await told(service, "task-stale")).toEqual(["hangs: last seen 2025-06-01 08:00 UTC"]);
});

it("tells once of a silent host, but not of one whose work is over", async () => {
  const service = await startAlerting({ rules: { "host-silent": { hours: 2 } } });
  await service.put("crab.log", ownTask(crabLog([RUNNING]), "busy"), "busy");
  await service.put("crab.log", ownTask(crabLog([FINISHED]), "done"), "done");
  await service.pass(HOUR);
  expect(await told(service, "host-silent")).toEqual([]);
  await service.pass(HOUR);
  await service.pass(HOUR);
  expect(await told(service, "host-silent")).toEqual(["busy: no upload for 2 hours"]);
  await service.put("crab.log", ownTask(crabLog([RUNNING, RUNNING]), "busy"), "busy");
  await service.pass(2 * HOUR);
  expect(await told(service, "host-silent")).toHaveLength(2);
});

it.each([true, false])("has a switch for each kind (on: %s)", async (enabled) => {
  const kinds = ["host-silent", "task-deadline", "task-failed", "task-failing", "task-stale", "task-stalled"];
  const service = await startAlerting({ rules: Object.fromEntries(kinds.map((kind) => [kind, { enabled }])) });
  await service.put("crab.log", crabLog([FAILING, FAILING], SUBMITTED, DAY) + loggedProxyFailure(SUBMITTED + 2 * DAY));
  await service.put("other.log", crabLog([{ ...FAILED, task: "250501_000000:bob_crab_old" }]));
  await service.pass(20 * DAY);
  expect((await service.alerts()).map(({ kind }) => kind).sort()).toEqual(enabled ? kinds : []);
});
