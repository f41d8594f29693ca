import { describe, expect, it } from "vitest";
import { caveatsOf } from "../../../lib/questions/caveats.ts";
import { CONDOR_JOBS } from "../../../lib/systems/condor/entities.ts";
import { HISTORY_FILES } from "../../../lib/systems/condor/model/history-files.ts";
import { adsText, completedAd } from "../../support/condor-ads.ts";
import { event, execute, logText, randomPool, seededRandom, submit, T0, terminate } from "../../support/condor-log.ts";
import { read } from "../../support/read.ts";

const YEAR = 365 * 86_400;

async function answer(files, window = undefined) {
  const reading = await read(files);
  const caveats = await caveatsOf(reading.dataset, { hosts: ["local"], window });
  const jobs = [...reading.items(CONDOR_JOBS)];
  return { jobs, caveats, kinds: caveats.map(({ kind }) => kind), runs: jobs.flatMap(({ runs }) => runs) };
}

describe.each(["text", "xml", "json"])("a global %s log", (encoding) => {
  const rotation = (sequence, created = T0 + 3600 * sequence, address = "192.0.2.1:9618") => {
    const info = `Global JobLog: ctime=${created} id=ap.1.${sequence} sequence=${sequence} size=0`;
    const SubmitHost = `<${address}>`;
    const submitted = event(0, `${sequence}.0`, created, [`Job submitted from host: ${SubmitHost}`], { SubmitHost });
    return logText([event(8, "-1.-1", created, [info], { Info: info }), submitted], { encoding });
  };

  it("names the files that it skips, within the window", async () => {
    const files = { "EventLog.2": rotation(998), "EventLog.1": rotation(999), EventLog: rotation(1002) };
    expect((await answer(files)).caveats).toMatchObject([
      {
        kind: "missing-rotation",
        message: expect.stringMatching(/files 1000 to 1001 of EventLog, .* 2025-04-13T15:00Z/),
      },
    ]);
    expect((await answer(files, { from: T0 + 3600 * 1003 })).kinds).toEqual([]);
  });

  it("has a gap if a file was overwritten unread, and none if it was read under any name", async () => {
    const versions = (...numbers) => numbers.map((sequence) => ({ path: "EventLog", content: rotation(sequence) }));
    expect((await answer(versions(1, 3))).kinds).toEqual(["missing-rotation"]);
    expect((await answer(versions(999, 1000, 1001))).kinds).toEqual([]);
    for (const path of ["EventLog.old", "archive/saved.log"]) {
      expect((await answer([...versions(1, 3), { path, content: rotation(2) }])).kinds).toEqual([]);
    }
  });

  it.each([
    [{ march: [1, 2], april: [4, 5] }, ["missing-rotation"]],
    [{ march: [1, 2], april: [3, 4] }, []],
    [{ live: [1, 5], a: [2], b: [3, 4] }, []],
    [{ all: [1, 2, 3, 4], copy: [2], later: [5] }, []],
  ])("is one log when kept in the folders %j", async (folders, kinds) => {
    const files = Object.entries(folders).flatMap(([folder, numbers]) =>
      numbers.map((sequence) => [`${folder}/EventLog.${9 - sequence}`, rotation(sequence)]),
    );
    expect((await answer(Object.fromEntries(files))).kinds).toEqual(kinds);
  });

  it("has no gap where it starts again, or beside another schedd's", async () => {
    const files = {
      "a/EventLog.old": rotation(7),
      "a/EventLog": rotation(1, T0 + YEAR),
      "b/EventLog": rotation(9, undefined, "192.0.2.2:9618"),
    };
    expect((await answer(files)).kinds).toEqual([]);
  });
});

describe("history", () => {
  /** Jobs that end a minute apart, from `hour` on. */
  const file = (hour, ...ids) =>
    adsText(ids.map((id, at) => completedAd(id, { CompletionDate: T0 + 3600 * hour + 60 * at })));
  const FIRST = { "history.20250303T010200": file(1, "1.0", "2.0", "3.0") };

  it("lacks a file if ids skip across a long pause, within the window", async () => {
    const files = { ...FIRST, "spool/history": file(3, "7.0", "8.0") };
    const message = expect.stringContaining("between 2025-03-03T01:02Z and 2025-03-03T03:00Z");
    expect((await answer(files)).caveats).toMatchObject([{ kind: "missing-rotation", message }]);
    expect((await answer(files, { from: T0 + 4 * 3600 })).kinds).toEqual([]);
    const ofOneCluster = { "history.1": file(1, "1.0", "1.1"), history: file(3, "1.5", "1.6") };
    expect((await answer(ofOneCluster)).kinds).toEqual(["missing-rotation"]);
  });

  it("remembers a file once, beside a copy that was made as it grew", async () => {
    const known = async (files) => [...(await read(files)).items(HISTORY_FILES)];
    expect(await known({ ...FIRST, copy: file(1, "1.0") })).toEqual(await known(FIRST));
  });

  it.each([
    ["the pool was idle", { history: file(3, "4.0", "5.0") }],
    ["jobs are still in the queue", { history: file(1.05, "7.0", "8.0") }],
    ["the file is there", { "old/saved": file(2, "4.0", "5.0", "6.0"), history: file(3, "7.0", "8.0") }],
    ["a log has the jobs", { log: logText([submit("4.0", T0)]), history: file(3, "5.0", "6.0") }],
    ["the later one is another schedd's", { "b/history": file(3, "7.0", "8.0").replaceAll("submit.", "b.") }],
  ])("is whole where %s", async (_, others) => {
    expect((await answer({ ...FIRST, ...others })).kinds).toEqual([]);
  });
});

describe("an impossible time", () => {
  it("gives a caveat, adds no time and moves no run, wherever one stamp is off by decades", async () => {
    const random = seededRandom(4);
    for (let seed = 0; seed < 60; seed++) {
      const start = T0 - 12 * YEAR;
      const { events } = randomPool({ seed, jobs: 3, start });
      const whole = await answer({ log: logText(events) });
      expect(whole.kinds).toEqual([]);
      const moved = Math.floor(random() * events.length);
      const shift = [-20, 70][seed % 2] * YEAR;
      const found = await answer({
        log: logText(events.with(moved, { ...events[moved], at: events[moved].at + shift })),
      });
      expect(found.kinds, `seed ${seed}`).toEqual(["implausible-time"]);
      expect(found.jobs.map(({ state }) => state)).toEqual(whole.jobs.map(({ state }) => state));
      for (const [index, { seconds, end }] of found.runs.entries()) {
        expect([0, whole.runs[index].seconds], `seed ${seed}`).toContain(seconds);
        expect(Math.abs(end - start)).toBeLessThan(86_400);
      }
    }
  });

  it.each([
    ["an end that is decades late but past", [T0 - 20 * YEAR, T0 - 20 * YEAR, T0]],
    ["a start a year before its submit", [T0, T0 - YEAR, T0 + 60]],
    ["a clock that is ahead throughout", [T0 + 70 * YEAR, T0 + 70 * YEAR, T0 + 70 * YEAR + 60]],
  ])("is found in %s", async (_name, [submitted, started, ended]) => {
    const log = logText([submit("1.0", submitted), execute("1.0", started), terminate("1.0", ended)]);
    const { kinds, jobs } = await answer({ log });
    expect(kinds).toEqual(["implausible-time"]);
    expect(jobs).toMatchObject([{ state: "Completed", runningSeconds: 0, runs: [{ seconds: 0, start: null }] }]);
    expect(jobs[0].ended).toBeLessThan(T0 + YEAR);
  });
});

describe("one id", () => {
  const submitAt = (address, id, at = T0) => event(0, id, at, [`Job submitted from host: <${address}>`]);
  const run = (exitCode) => [execute("1.0", T0 + 10), terminate("1.0", T0 + 20, { exitCode })];
  const [A, B] = ["192.0.2.1:9618?sock=schedd_1_a", "192.0.2.2:9618?sock=schedd_1_a"];

  it("at two schedds is two jobs, even in one second and across rotations", async () => {
    const { jobs, kinds } = await answer({
      "a/EventLog.old": logText([submitAt(A, "1.0")]),
      "a/EventLog": logText(run(0)),
      "b/EventLog.old": logText([submitAt(B, "1.0")]),
      "b/EventLog": logText(run(1)),
      "b/job.log": logText([submitAt(B, "1.0"), ...run(1)]),
    });
    expect([jobs.map(({ exitCode }) => exitCode), kinds]).toEqual([[0, 1], []]);
  });

  it("is one job in facts with and without the schedd", () => {
    const sources = [undefined, "192.0.2.1:9618//"].map((schedd, version) => ({
      path: "job.log",
      version,
      facts: [{ code: 0, at: T0, schedd }],
    }));
    expect(CONDOR_JOBS.resolve("1.0", sources, { name: "h", site: null })).toHaveLength(1);
  });

  it("from two schedds in one file is two jobs and a caveat", async () => {
    const { jobs, kinds } = await answer({ log: logText([submitAt(A, "1.0"), submitAt(B, "1.0"), ...run(0)]) });
    expect([jobs.length, kinds]).toEqual([2, ["mixed-schedds"]]);
  });

  it("needs no caveat where a schedd restarts, or two keep to their own ids", async () => {
    const restarted = A.replace("1_a", "2_b");
    const events = [submitAt(A, "1.0"), submitAt(B, "90.0"), submitAt(restarted, "1.0", T0 + 60), submitAt(B, "91.0")];
    const { jobs, kinds } = await answer({ log: logText(events) });
    expect([jobs.length, kinds]).toEqual([3, []]);
  });
});
