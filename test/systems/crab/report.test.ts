import { describe, expect, it } from "vitest";
import { TASK_STATUSES } from "../../../lib/systems/crab/model/report.ts";
import {
  crabLog,
  FAILED,
  FINISHED,
  jobRows,
  logged,
  RUNNING,
  SUBMITTED,
  statusText,
  TASK,
} from "../../support/crab.ts";
import { parsed } from "../../support/crab-read.ts";
import { read } from "../../support/read.ts";

const one = async (report: object) => (await parsed(statusText(report)))[0];
const warning = (text: string) => `Warning:\t\t\t${text}`;

describe("the overall status", () => {
  const none = { scheduler: null };
  it.each([
    [{ server: "NEW on command RESUBMIT", scheduler: "FAILED" }, "Submitted", false],
    [{ scheduler: "FAILED", below: ["Resubmit request sent to the server."] }, "Submitted", false],
    [{ ...none, server: "SUBMITREFUSED" }, "WaitingForRecovery", true],
    [{ server: "RESUBMITFAILED", scheduler: "COMPLETED" }, "WaitingForRecovery", true],
    [{ server: "KILLED", scheduler: "COMPLETED" }, "CrabFinished", false],
    [{ server: "KILLED", scheduler: "FAILED" }, "WaitingForRecovery", false],
    [{ server: "QUEUED on command KILL" }, "WaitingForRecovery", false],
    [{ scheduler: "FAILED (KILLED)" }, "WaitingForRecovery", false],
    [{ server: "KILLED", above: [warning("Killed by CRAB because of the quota")] }, "WaitingForRecovery", true],
    [{ scheduler: "ERROR" }, "WaitingForRecovery", true],
    [{ ...none, above: ["The task failed to bootstrap on the Grid scheduler."] }, "WaitingForRecovery", true],
    [{ ...none, above: ["Files are purged from Grid scheduler after 40 days."] }, "Unknown", false],
    [{ ...none, above: ["Waiting for the Grid scheduler to bootstrap your task"] }, "Submitted", false],
    [{ ...none, above: ["Task bootstrapped at 2025-06-01 08:03:00 UTC. 9 seconds ago"] }, "Bootstrapped", false],
    [{ ...none, server: "TAPERECALL on command SUBMIT" }, "TapeRecall", false],
    [{ ...none, server: "UPLOADED" }, "Submitted", false],
    [{ jobs: { failed: 99, running: 1 } }, "InProgress", false],
    [{ task: "250601_080000:alice_crab_FAILED" }, "InProgress", false],
    [{ ...none, server: "SOMETHINGNEW" }, "Unknown", false],
  ])("of %j is %s, failed %s", async (report, status, failed) => {
    expect(await one(report)).toMatchObject({ status, failed });
  });

  it("has twelve values", () => {
    expect(new Set(TASK_STATUSES).size).toBe(12);
  });
});

describe("a report", () => {
  it("gives the task's name in parts, its machines and its links", async () => {
    expect(await one(FAILED)).toMatchObject({
      taskId: "250601_080000",
      owner: "alice",
      requestName: "crab_ttbar",
      submitted: SUBMITTED,
      scheduler: "crab3@schedd7.example.org",
      taskWorker: "crab-prod-tw01",
      helpUrl: "https://crab.example.org/task/250601_080000%3Aalice_crab_ttbar",
      projectDirectory: "/home/alice/crab_projects/crab_ttbar",
      jobsTotal: 100,
      jobCounts: { failed: 12, finished: 88 },
      errorCounts: { 50664: 9, 8028: 3 },
    });
  });

  it("counts main and tail jobs, but neither probes nor the jobs that tails redo", async () => {
    const below = [
      ...jobRows("Probe jobs status:", { "no output": 5 }),
      "",
      ...jobRows("Main jobs status:", { finished: 7, "rescheduled as tail jobs": 3 }),
      ...jobRows("Tail jobs status:", { finished: 4, running: 2 }),
    ];
    const { jobCounts, jobsTotal } = await one({ below });
    expect([jobCounts, jobsTotal]).toEqual([{ finished: 11, running: 2 }, 13]);
  });

  it("keeps published files apart from jobs", async () => {
    const [done, failed] = jobRows("Publication status of 1 dataset(s):\t", { done: 70, failed: 30 });
    const below = [
      done,
      "(from CRAB internal bookkeeping in transferdb)",
      failed,
      "\nPublication error summary:\n\n\t30 files failed to publish with following error message:\n\n\t\tNo parent\n",
      "Output dataset:\t\t\t/A/alice-b/USER\nOutput dataset DAS URL:\t\thttps://das.example.org/?input=%2FA",
    ];
    const task = await one({ ...FINISHED, below });
    expect(task.jobCounts).toEqual({ finished: 100 });
    expect(task.publication).toEqual({
      state: "reported",
      fileCounts: { done: 70, failed: 30 },
      filesTotal: 100,
      errors: [{ files: 30, message: "No parent" }],
      datasets: [{ name: "/A/alice-b/USER", url: "https://das.example.org/?input=%2FA" }],
    });
  });

  it("quotes verbose errors without counting them or taking them for warnings", async () => {
    const below = [
      "Error Summary:\n\n 5 jobs failed with exit code 8001:\n",
      "\t 5 jobs failed with following error message: (for example, job 1-2)\n\n\t\tWarning: slow\n\t\tBad alloc\n",
      " 2 jobs failed in postprocessing step:\n\nCould not find exit code details for 1 jobs.\n\nHave a look at it",
      " 7 jobs failed with exit code 1",
    ];
    const { errorCounts, errorMessages, warnings } = await one({ below });
    expect(errorCounts).toEqual({ 8001: 5, 90000: 2, Unknown: 1 });
    expect(errorMessages).toEqual([{ code: "8001", jobs: 5, exampleJob: "1-2", message: "Warning: slow Bad alloc" }]);
    expect(warnings).toEqual([]);
  });

  it("takes a refusal's reason from its last warning, over several lines", async () => {
    const above = [
      warning("The following sites overlap"),
      warning("Too many: the maximum number of\n\t\t\t\tjobs in each task is 10000"),
      "Warning: Incompatible CRABClient version v1",
    ];
    expect(await one({ server: "SUBMITREFUSED", scheduler: null, above })).toMatchObject({
      warningCategories: ["SiteListConflict", "Unknown"],
      failureReason: "Too many: the maximum number of jobs in each task is 10000",
      failureCategory: "TooManyJobs",
    });
  });

  it("gives the sign of a time to its hours alone, and survives JSON", async () => {
    const below = [
      "Summary of run jobs:",
      " * CPU eff: -0% min, 160% max, 94% ave",
      " * Waste: -1:59:55 (-0% of total)",
    ];
    const task = await one({ ...FAILED, below });
    expect(task.runSummary).toEqual({
      memoryMb: null,
      runtimeSeconds: null,
      cpuPercent: { min: 0, max: 160, ave: 94 },
      wasteSeconds: -5,
      wastePercent: 0,
    });
    expect(JSON.parse(JSON.stringify(task))).toStrictEqual(task);
  });

  it("is not voided by a line that it does not know", async () => {
    expect(await one({ ...FAILED, above: ["Brand new label:\t42", "\u0000\u0001"] })).toEqual(await one(FAILED));
  });

  it("keeps a job state called __proto__ as text", async () => {
    const { jobCounts } = await one({ jobs: JSON.parse('{"__proto__": 3}') });
    expect(Object.entries(jobCounts)).toEqual([["__proto__", 3]]);
  });
});

describe("a file", () => {
  it.each([
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["spaces for tabs", (text) => text.replaceAll("\t", "    ")],
    ["a prompt above", (text) => `\ufeff[alice@login ~]$ crab status\n${text}`],
    ["colours", (text) => text.replace(/failed|Task name|12/g, "\u001b[91m$&\u001b[0m")],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("reads the same with %s", async (_, change) => {
    for (const text of [statusText(FAILED), crabLog([FAILED])]) {
      expect(await parsed(change(text))).toEqual(await parsed(text));
    }
  });

  it("gives each task's last report, in the order of their first", async () => {
    const other = "250101_000000:bob_crab_other";
    const text = [RUNNING, { ...FINISHED, task: other }, FAILED].map((report) => statusText(report)).join("");
    expect((await parsed(text)).map(({ taskName, status }) => [taskName, status])).toEqual([
      [TASK, "WaitingForRecovery"],
      [other, "CrabFinished"],
    ]);
  });

  it("gives no task for a submission alone, and is still a log", async () => {
    const content = `Success: Your task has been delivered.\nTask name: ${TASK}\nLog file is /x/crab.log\n`;
    expect(await parsed(content)).toEqual([]);
    expect((await read({ content })).files[0]).toMatchObject({ system: "crab", status: "read" });
  });

  it.each([
    ["old-client", statusText(FAILED).replace("Status on the CRAB server:", "Task status:")],
    ["line-endings", statusText(FAILED).replaceAll("\n", "\r")],
    ["line-endings", crabLog([FAILED]).replaceAll("\n", "\r")],
  ])("says why it gives no task (%s)", async (code, content) => {
    expect((await read({ content })).files[0]).toMatchObject({ status: "partial", problems: [{ code }] });
  });

  it("is not claimed for merely naming a label", async () => {
    const { files } = await read({ "notes.md": "Look at `Status on the CRAB server:` first.\n" });
    expect(files[0].status).toBe("unknown");
  });

  it("reads an old client's stamps in the file's zone, and a new one's in UTC", async () => {
    const modern = logged(SUBMITTED, statusText(RUNNING));
    const old = modern.replaceAll(".000 UTC:", ",000:");
    const at = async (text) => (await parsed(text, { timezone: "Europe/Zurich" }))[0].reportedAt;
    expect([await at(modern), await at(old)]).toEqual([SUBMITTED, SUBMITTED - 7200]);
  });

  it("trusts its order over a clock that steps back", async () => {
    expect((await parsed(crabLog([FAILED, RUNNING], SUBMITTED + 600, -30)))[0].status).toBe("InProgress");
  });
});
