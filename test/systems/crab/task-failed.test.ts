import { expect, it } from "vitest";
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
  const service = await startAlerting();
  await service.put("crab.log", crabLog([RUNNING, KILLED]), "killed");
  await service.put("crab.log", crabLog([RUNNING]), "mended");
  await service.put("crab.log", crabLog([RUNNING, FAILED, RESUBMITTED, FINISHED]), "mended");
  await service.put("new.txt", statusText(FINISHED), "late", at(5));
  await service.put("old.txt", statusText(FAILED), "late", at(1));
  expect(await service.alerts()).toEqual([]);
});

it("takes neither a failed query nor missing job data for a recovery, and tells the real one once", async () => {
  const service = await startAlerting();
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
