import { describe, expect, it } from "vitest";
import { offlineAnswers, readWorkflow } from "../../support/workflow-answers.ts";

const START = "** condor_scheduniv_exec.40.0 (CONDOR_DAGMAN) STARTING UP";
const log = (...messages) => messages.map((message, index) => `03/03/25 00:00:${10 + index} ${message}\n`).join("");
const event = (state, id = "41.0.0") => `Event: ULOG_${state} for HTCondor Node a (${id})`;
const readLog = (content, options?) => readWorkflow({ "x.dag.dagman.out": content }, options);
const statesOf = (node) => node.attempts.map(({ events }) => events.map(({ state }) => state));

const RECOVERED = log(
  START,
  event("SUBMIT"),
  event("EXECUTE"),
  event("JOB_EVICTED"),
  "****************",
  START,
  "Running in RECOVERY mode... >>>>",
  event("SUBMIT"),
  event("EXECUTE"),
  event("JOB_EVICTED"),
  event("EXECUTE"),
  event("JOB_TERMINATED"),
  "Node a job proc (41.0.0) completed successfully.",
  START,
  "Running in RECOVERY mode... >>>>",
  event("JOB_TERMINATED"),
  "Node a job proc (41.0.0) completed successfully.",
  "Running POST script of Node a...",
  "...done with RECOVERY mode <<<<",
  "POST Script of node a died on signal 9",
  "**** condor_scheduniv_exec.40.0 (condor_DAGMAN) pid 9 EXITING WITH STATUS 1",
);

describe(".dagman.out", () => {
  it("applies once what a recovery prints again, and keeps what DAGMan had missed", async () => {
    const node = await (await readLog(RECOVERED)).node("a");
    expect(statesOf(node)).toEqual([
      [
        "SUBMIT",
        "EXECUTE",
        "JOB_EVICTED",
        "EXECUTE",
        "JOB_TERMINATED",
        "JOB_SUCCESS",
        "POST_SCRIPT_STARTED",
        "POST_SCRIPT_FAILURE",
      ],
    ]);
    expect(node.trouble.why).toBe("The POST script was killed by signal 9.");
  });

  it("counts a killed DAGMan's time up to its last line", async () => {
    const { runs, wallSeconds, status } = await (await readLog(RECOVERED)).detail();
    expect(runs.map(({ start, end, exited }) => [end - start, exited])).toEqual([
      [3, false],
      [7, false],
      [7, true],
    ]);
    expect([wallSeconds, status]).toEqual([17, "failed"]);
  });

  it("is still running when DAGMan exits in order to restart", async () => {
    const { workflows } = await readLog(
      log(START, event("SUBMIT"), "**** x (condor_DAGMAN) pid 9 EXITING WITH STATUS 3"),
    );
    expect(workflows).toMatchObject([{ status: "running", ended: null, counts: { Idle: 1 } }]);
  });

  it("reads old wordings, tags, fractions, long years and an event's own stamp", async () => {
    const { node } = await readLog(
      [
        "3/3/2025 00:00:01.250 (D_ALWAYS) (pid:7) Event: ULOG_SUBMIT for Condor Job a (041.000)",
        "03/03/25 00:00:09 Event: ULOG_EXECUTE for Condor Node a (41.0.0) {03/03/25 00:00:05}",
        "03/03/25 00:00:19 Event: ULOG_JOB_TERMINATED for Condor Node a (41.0.0) (03/03/25 00:00:15)",
        "03/03/25 00:00:19 Node a job proc (41.0.0) failed with signal 11.\r\n",
      ].join("\r\n"),
    );
    expect((await node("a")).attempt).toMatchObject({
      schedId: "41.0",
      queueSeconds: 4,
      runSeconds: 10,
      main: { exitCode: -11 },
    });
  });

  it("follows the clock through the hour that occurs twice", async () => {
    const lines = [
      `01:50:00 ${event("SUBMIT")}`,
      `01:05:00 ${event("EXECUTE")} {11/02/25 01:59:00}`,
      `01:30:00 ${event("JOB_TERMINATED")}`,
    ];
    const { node } = await readLog(lines.map((line) => `11/02/25 ${line}\n`).join(""), {
      timezone: "America/New_York",
    });
    const times = (await node("a")).attempt.events.map(({ at }) => new Date(at * 1000).toISOString().slice(11, 16));
    expect(times).toEqual(["05:50", "05:59", "06:30"]);
  });

  it.each([
    ["a day over 12", "13/03/25", "", "2025-03-13"],
    ["dots", "04.03.2025", "", "2025-03-04"],
    ["dashes", "13-03-2025", "", "2025-03-13"],
    ["an event's own stamp", "04/03/25", "03/04/25", "2025-03-04"],
    ["a day over 12, with own stamps alike", "13/03/25", "13/03/25", "2025-03-13"],
  ])("tells that the day comes first by %s", async (_, date, own, day) => {
    const { reading, workflows, node } = await readLog(
      `${date} 10:00:00 ${START}\n${date} 10:00:09 ${event("SUBMIT")}${own && ` {${own} 10:00:09}`}\n`,
    );
    const started = Date.parse(`${day}T10:00Z`) / 1000;
    expect(reading.files).toMatchObject([{ status: "read", problems: [] }]);
    expect(workflows).toMatchObject([{ started }]);
    expect((await node("a")).attempt.events).toMatchObject([{ at: started + 9 }]);
  });

  it.each([
    ["03/03/25", "04/03/25", []],
    ["04/03/25", "05/03/25", [{ caveat: "ambiguous-dates" }]],
    ["12/03/25", "13/03/25", [{ caveat: "ambiguous-dates" }]],
  ])("tells it by midnight from %s to %s, and says if that was too late", async (before, after, problems) => {
    const { reading, workflows } = await readLog(
      `${before} 23:59:00 ${START}\n${before} 23:59:09 ${event("SUBMIT")}\n${after} 00:01:00 **** condor_dagman EXITING WITH STATUS 0\n`,
    );
    expect(reading.files).toMatchObject([{ problems }]);
    expect(workflows).toMatchObject([{ wallSeconds: 120 }]);
  });

  it("keeps the month first for a rescue run a month later", async () => {
    const { workflows } = await readLog(
      log(START, event("SUBMIT")) +
        log("****", START).replaceAll("03/03", "04/03") +
        `04/03/25 00:01:00 **** condor_dagman EXITING WITH STATUS 0\n`,
    );
    expect(workflows).toMatchObject([{ ended: Date.UTC(2025, 3, 3, 0, 1) / 1000 }]);
  });

  it("says once that it guessed the year", async () => {
    const { reading, workflows } = await readLog(`3/3 00:00:01 ${START}\n3/3 00:00:02 ${event("SUBMIT")}\n`);
    expect(reading.files).toMatchObject([{ status: "read", problems: [{ code: "no-year" }] }]);
    expect(workflows).toMatchObject([{ started: Date.UTC(2025, 2, 3) / 1000 + 1 }]);
  });

  it("counts in the total the nodes that only DAGMan knows of", async () => {
    const { detail } = await readLog(log(START, "Dag contains 30 total nodes", event("SUBMIT")));
    expect(await detail()).toMatchObject({
      total: 30,
      unsubmitted: 29,
      statistics: { jobs: { total: 30, incomplete: 30 } },
    });
  });

  it("gives the same in reads of any size", async () => {
    const files = {
      "x.dag.dagman.out": `${RECOVERED}${"03/03/25 00:01:00 filler\n".repeat(11_000)}${log(START, event("SUBMIT", "50.0.0"))}`,
    };
    expect(await offlineAnswers(files, { chunkBytes: 37 })).toEqual(await offlineAnswers(files));
  });
});
