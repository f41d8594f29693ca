import { mkdirSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, it } from "vitest";
import { QueryError, readEvents, Summary } from "../../lib/index.ts";
import { event, execute, logText, randomPool, submit, T0, terminate } from "../support/condor-log.ts";

const folder = mkdtempSync(join(tmpdir(), "jobtrail-library-"));
afterAll(() => rmSync(folder, { recursive: true }));

const UTC = { timezone: "UTC" };
const pool = randomPool({ seed: 4, jobs: 60, until: T0 + 7200 });

function write(name, content, modified = T0) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, Array.isArray(content) ? logText(content) : content);
  utimesSync(path, modified, modified);
  return path;
}

const summaryOf = (name, content, modified) => Summary.read(write(name, content, modified), UTC);

async function eventsIn(paths, options = {}) {
  const events = [];
  for await (const each of readEvents(paths, { ...UTC, ...options })) events.push(each);
  return events;
}

describe("readEvents", () => {
  it("gives every event as written, also those that change nothing", async () => {
    const path = write("events.log", [
      execute("3.1", T0, { site: "A", machine: "m" }),
      event(40, "3.1", T0 + 1, ["Finished"]),
      event(99, "-1.-1", T0),
    ]);
    const [first, second, third] = await eventsIn(path);
    expect(first).toMatchObject({ type: "executing", id: "3.1", site: "A", machine: "m", offset: 0 });
    expect(second).toStrictEqual({
      ...{ path, code: 40, type: "file-transfer", id: "3.1", cluster: 3, proc: 1, subproc: 0, at: T0 + 1 },
      ...{ offset: first.text.length + "...\n".length, text: "040 (003.001.000) 2025-03-03 00:00:01 Finished\n" },
    });
    expect(third).toMatchObject({ type: "unknown", id: null });
  });

  it("reads a folder, with gzip and JSON, passes over other files and reports damage", async () => {
    write("mixed/a.log.gz", gzipSync(logText(pool.events, { encoding: "json" })));
    const damaged = write(
      "mixed/b.log",
      `${logText([submit("1.0", T0)])}oops\n${logText([terminate("1.0", T0)]).trimEnd()}`,
    );
    write("mixed/notes.txt", "nothing here");
    const problems = [];
    const events = await eventsIn(join(folder, "mixed"), { onProblem: (problem) => problems.push(problem) });
    expect(events.map(({ code }) => code)).toEqual([...pool.events.map(({ code }) => code), 0, 5]);
    expect(problems).toMatchObject([{ path: damaged, code: "stray-line" }]);
  });

  it("keeps two logs apart that are read in turns", async () => {
    const pools = [1, 2].map((seed) => randomPool({ seed, jobs: 500 }));
    const readers = pools.map(({ text }, index) => readEvents(write(`turns${index}.log`, text), UTC));
    const seen = [[], []];
    for (let step = 0; step < 2000; step++)
      for (const index of [0, 1]) seen[index].push((await readers[index].next()).value.at);
    await Promise.all(readers.map((reader) => reader.return()));
    expect(seen).toEqual(pools.map(({ events }) => events.slice(0, 2000).map(({ at }) => at)));
  });
});

it.each([
  ["a missing path", () => [join(folder, "missing.log")], /no such file/],
  ["a file that is no log", () => [write("words.txt", "words")], /words\.txt/],
  ["an unknown zone", () => [write("zone.log", ""), { timezone: "Mars/Olympus" }], /not a time zone/],
])("refuses %s", async (_name, args, message) => {
  await expect(eventsIn(...args())).rejects.toThrow(message);
  await expect(Summary.read(...args())).rejects.toThrow(QueryError);
});

describe("Summary", () => {
  it("counts and lists jobs, and its changes add up to the counts", async () => {
    const summary = await summaryOf("pool.log", pool.text);
    expect(summary.counts()).toEqual(pool.counts);
    const running = Object.keys(pool.states).filter((id) => pool.states[id] === "Running");
    expect(summary.jobs("Running").map(({ id }) => id)).toEqual(running.sort());
    expect([summary.job(running[0]).state, summary.job("9.9")]).toEqual(["Running", null]);
    expect((await summary.report()).sites).toMatchObject(pool.sites);
    const left = { ...pool.counts };
    const changes = summary.changes();
    for (const { from, to } of changes) {
      left[to]--;
      if (from) left[from]++;
    }
    expect(Object.values(left)).toEqual([0, 0, 0, 0, 0, 0]);
    expect(changes.map(({ at }) => at)).toEqual(changes.map(({ at }) => at).sort());
  });

  it("times completed jobs, leaving out spans that the log lacks", async () => {
    const timed = [30, 10, 20].flatMap((wait, proc) => [
      submit(`1.${proc}`, T0),
      execute(`1.${proc}`, T0 + wait),
      terminate(`1.${proc}`, T0 + 11 * wait),
    ]);
    const summary = await summaryOf("timed.log", [...timed, terminate("2.0", T0), execute("3.0", T0)]);
    expect(summary.completed().map(({ id }) => id)).toEqual(["2.0", "1.1", "1.2", "1.0"]);
    expect(summary.timings()).toMatchObject({
      wait: { count: 3, total: 60, min: 10, median: 20, p90: 30, max: 30, mean: 20 },
      run: { count: 3, total: 600 },
      turnaround: { count: 3, total: 660 },
    });
    expect(summary.timings(summary.jobs("Running"))).toEqual({ wait: null, run: null, turnaround: null });
  });

  it("merges overlapping readings of one path, in either order, into the whole", async () => {
    const whole = await summaryOf("rotating.log", pool.text);
    const early = await summaryOf("rotating.log", pool.events.slice(0, 150));
    const late = await summaryOf("rotating.log", pool.events.slice(100), T0 + 60);
    const before = early.jobs();
    for (const merged of [await early.merge(late), await (await late.merge(early)).merge(early)]) {
      expect(merged.jobs()).toEqual(whole.jobs());
      expect(await merged.report()).toEqual(await whole.report());
      expect(merged.files).toMatchObject([{ modified: T0 + 60 }]);
    }
    expect(early.jobs()).toEqual(before);
    await expect(early.merge(await Summary.read(write("far.log", ""), { host: "far" }))).rejects.toThrow(/hosts/);
  });

  it("diffs two readings", async () => {
    const queued = [submit("1.0", T0), submit("1.1", T0)];
    const [before, after] = [
      await summaryOf("old.log", queued),
      await summaryOf("new.log", [...queued, execute("1.1", T0)]),
    ];
    expect(before.diff(after).states).toMatchObject({
      Wait: { entered: [], exited: ["1.1"] },
      Running: { entered: ["1.1"], exited: [] },
    });
  });

  it("is active while a job is pending, and for a day after the last change", async () => {
    const pending = await summaryOf("pending.log", [submit("1.0", T0)]);
    const over = await summaryOf("over.log", [terminate("1.0", T0, { exitCode: 1 })]);
    expect([await pending.isActive(), await over.isActive(T0 + 86_399), await over.isActive(T0 + 86_400)]).toEqual([
      true,
      true,
      false,
    ]);
    expect([pending.hasPendingJobs(), pending.jobFailed(), over.hasPendingJobs(), over.jobFailed()]).toEqual([
      true,
      false,
      false,
      true,
    ]);
  });
});

it("refuses a misspelt filter, which would otherwise match nothing", async () => {
  const summary = await summaryOf("filters.log", [submit("1.0", T0)]);
  expect(() => summary.jobs("held")).toThrow(/"held" is not a state. Choose from Wait/);
  await expect(summary.report({ system: "htcondor" })).rejects.toThrow(/Choose from condor, pbs/);
  await expect(summary.report({ from: new Date(T0 * 1000) })).rejects.toThrow(/epoch seconds/);
});
