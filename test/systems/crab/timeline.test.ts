import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compareSources } from "../../../lib/core/entity.ts";
import { TASKS } from "../../../lib/systems/crab/entities.ts";
import { crabRedactor } from "../../../lib/systems/crab/redact.ts";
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
  RUNNING_AGAIN,
  SUBMITTED,
  statusText,
  TASK,
} from "../../support/crab.ts";
import { detail, listed, parsed, sourceOf } from "../../support/crab-read.ts";

const at = (hours: number) => SUBMITTED + hours * HOUR;
const saved = (report: object, hours: number, path = "status.txt") => ({
  path,
  content: statusText(report),
  modified: at(hours),
});
const NO_DATA = { scheduler: null, above: ["Cannot retrieve the status_cache file."] };

describe("the report that is shown", () => {
  it("is the newest by its own time, not by path, version or a log's modified time", async () => {
    const log = { path: "z/crab.log", content: crabLog([RUNNING, FAILED]), modified: at(40) };
    const task = await detail([saved(FINISHED, 9), saved(RUNNING_AGAIN, 5), log]);
    expect(task).toMatchObject({ status: "CrabFinished", reportedAt: at(9), path: "status.txt", stale: null });
    expect(task.history.map(({ at, finished }) => [at, finished])).toEqual([
      [at(1), 40],
      [at(2), 88],
      [at(5), 88],
      [at(9), 100],
    ]);
  });

  it.each([true, false])("stays after a failed query in a log, as stale (report closed: %s)", async (closed) => {
    const log = crabLog([{ ...RUNNING, closed }]) + loggedProxyFailure(at(7));
    expect(await detail({ log })).toMatchObject({
      status: "InProgress",
      jobsTotal: 100,
      stale: { at: at(7), cause: "proxy" },
      attention: ["stale"],
      nextStep: { command: expect.stringMatching(/^voms-proxy-init .*; crab status -d /) },
    });
    expect((await detail({ log: log + logged(at(8), statusText(RUNNING)) })).stale).toBeNull();
  });

  it("shows the same failed query in the log as sync sends it", async () => {
    const log = crabLog([{ ...RUNNING, closed: false }]) + loggedProxyFailure(at(6)) + loggedProxyFailure(at(7));
    const redactor = crabRedactor({ grows: true });
    const sent = log.replace(/.*\n/g, (line) => redactor.line(line));
    expect(sent).not.toContain("DEBUG");
    expect((await detail({ sent })).stale).toMatchObject({ at: at(7), cause: "proxy" });
  });

  it("stays when saved output is overwritten by an error that names no task", async () => {
    const failure = { path: "status.txt", content: "Problems creating proxy.\n", modified: at(3) };
    const other = saved({ ...RUNNING, task: "250601_080000:alice_crab_other" }, 1, "other.txt");
    const { tasks } = await listed([saved(RUNNING, 1), failure, other]);
    expect(tasks.map(({ taskName, stale }) => [taskName === TASK, stale?.cause])).toEqual([
      [true, "proxy"],
      [false, undefined],
    ]);
    expect((await detail([saved(RUNNING, 1), failure, saved(RUNNING, 4)])).stale).toBeNull();
  });

  it("stays when the next one breaks off, though parse gives that one", async () => {
    const broken = { scheduler: null, below: ["The server answered with an error."], closed: false };
    const log = crabLog([FAILED, broken]);
    expect(await detail({ log })).toMatchObject({ failed: true, reportedAt: at(1), stale: { cause: "server" } });
    expect((await parsed(log))[0]).toMatchObject({ status: "InProgress", jobsTotal: null });
  });

  it("is not blamed for the next task's error", async () => {
    const text = `${statusText({ ...RUNNING, closed: false })}Problems creating proxy.\n`;
    const { tasks } = await listed({ all: text + statusText({ ...RUNNING, task: "250601_080001:alice_crab_b" }) });
    expect(tasks.map(({ stale }) => stale)).toEqual([null, null]);
  });

  it("is Unknown when CRAB has no job data, with what was last known", async () => {
    expect(await detail({ log: crabLog([FINISHED, NO_DATA]) })).toMatchObject({
      status: "Unknown",
      stale: { cause: "unreadable" },
      lastKnown: { at: at(1), status: "CrabFinished", finished: 100 },
      attention: [],
    });
  });
});

/** As the service does it: compacted after each arrival. */
function compactedAsTheyCome(sources) {
  let kept = [];
  for (const source of sources) kept = TASKS.compact([...kept, source].sort(compareSources));
  return kept;
}

function answer(sources) {
  const [{ row, history, lastReport, alive }] = TASKS.resolve(TASK, sources.toSorted(compareSources), null);
  return { row, history, lastReport, alive };
}

describe("compaction", () => {
  const reports = [RUNNING, FAILED, RESUBMITTED, RUNNING_AGAIN, FAILED_AGAIN, FINISHED, KILLED, NO_DATA];
  const file = fc.record({
    isLog: fc.boolean(),
    path: fc.constantFrom("a", "b", "c"),
    minute: fc.integer({ min: 0, max: 150 }),
    reports: fc.array(fc.constantFrom(...reports, { scheduler: null }), { minLength: 1, maxLength: 6 }),
  });

  it("changes no answer, in whatever order files arrive, and neither does a copy", () => {
    const agrees = (files) => {
      const sources = files.map(({ isLog, path, minute, reports }, index) => {
        const time = SUBMITTED + minute * 60 + index;
        const content = isLog ? crabLog(reports, time, 600) : reports.map((report) => statusText(report)).join("");
        return sourceOf(path, index + 1, content, time);
      });
      const whole = answer(sources);
      expect(answer(compactedAsTheyCome(sources))).toEqual(whole);
      expect(answer(compactedAsTheyCome(sources.toReversed()))).toEqual(whole);
      expect(answer([...sources, { ...structuredClone(sources[0]), version: 99 }])).toEqual(whole);
    };
    fc.assert(fc.property(fc.array(file, { minLength: 1, maxLength: 12 }), agrees), { seed: 3, numRuns: 150 });
  });

  it("bounds a task that is polled for a year, and keeps its progress", () => {
    const poll = (hours: number) => {
      const finished = Math.min(1000, Math.floor(hours * 5));
      const report = finished < 1000 ? { jobs: { finished, running: 1000 - finished } } : FINISHED;
      return sourceOf("status.txt", hours * 4 + 1, statusText(report), at(hours));
    };
    const polls = (from: number, to: number, step: number) =>
      Array.from({ length: (to - from) / step }, (_, index) => poll(from + index * step));
    const sixWeeks = TASKS.compact(polls(0, 42 * 24, 0.25));
    const year = TASKS.compact([...sixWeeks, ...polls(42 * 24, 365 * 24, 6)]);
    expect(sixWeeks.length).toBeLessThan(350);
    expect(year.length).toBeLessThanOrEqual(sixWeeks.length + 6);
    expect(year.flatMap(({ facts }) => facts).filter(({ type }) => type === "report")).toHaveLength(1);
    const { row, history } = answer(year);
    expect(row.statusSince).toBe(at(200));
    expect(history).toContainEqual(expect.objectContaining({ at: at(20), finished: 100 }));
    expect(history).toContainEqual(expect.objectContaining({ at: at(120), finished: 600 }));
  });

  it("keeps the exact time of each change in a long log", async () => {
    const polls = [RUNNING, FAILED, RUNNING_AGAIN, FAILED].flatMap((report) => Array(50).fill(report));
    const task = await detail({ log: crabLog(polls, at(72), 60) });
    expect(task.statusSince).toBe(at(72) + 150 * 60);
    expect(task.history.length).toBeLessThan(9);
  });
});
