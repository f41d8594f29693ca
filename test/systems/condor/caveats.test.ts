import { describe, expect, it } from "vitest";
import { caveatsOf } from "../../../lib/questions/caveats.ts";
import { CONDOR_JOBS } from "../../../lib/systems/condor/entities.ts";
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
  const rotation = (sequence, created = T0 + 3600 * sequence) => {
    const info = `Global JobLog: ctime=${created} id=ap.1.${sequence} sequence=${sequence} size=0`;
    return logText([event(8, "-1.-1", created, [info], { Info: info }), submit(`${sequence}.0`, created)], {
      encoding,
    });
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

  it("has no gap where it starts again, or beside another schedd's", async () => {
    const files = { "a/EventLog.old": rotation(7), "a/EventLog": rotation(1, T0 + YEAR), "b/EventLog": rotation(9) };
    expect((await answer(files)).kinds).toEqual([]);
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
