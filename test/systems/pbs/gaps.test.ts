import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readPbsHistory } from "../../../lib/client/library/pbs-history.ts";
import { caveatsOf } from "../../../lib/questions/caveats.ts";
import { findJob } from "../../../lib/questions/jobs.ts";
import { Replay } from "../../../lib/questions/replay.ts";
import { pbsJobs } from "../../../lib/systems/pbs/model/job-type.ts";
import { listNodes } from "../../../lib/systems/pbs/questions/nodes.ts";
import { folderWith } from "../../support/cli.ts";
import { fileAt, jobsOf, pbsnodes, qstat, record, statesOf, T0, wholeJob } from "../../support/pbs.ts";
import { read } from "../../support/read.ts";

const DAY = 86_400;
const DECADES = 40 * 365 * DAY;

/** The files that a server writes: one for each day that has a record. */
function daily(lines, folder = "") {
  const files = {};
  for (const line of lines.toSorted((a, b) => a.slice(0, 19).localeCompare(b.slice(0, 19)))) {
    const name = folder + line.slice(6, 10) + line.slice(0, 2) + line.slice(3, 5);
    files[name] = (files[name] ?? "") + line;
  }
  return files;
}

const oneJobEach = (days, server = "srv") => days.flatMap((day, n) => wholeJob(`${n + 1}.${server}`, day * DAY));
const without = (files, name) => Object.fromEntries(Object.entries(files).filter(([path]) => path !== name));
const caveats = async (files, window) => caveatsOf((await read(files)).dataset, { hosts: ["local"], window });
const GAPPED = without(daily(oneJobEach([0, 1, 2, 3])), "20250304");
const MISSING = [{ kind: "missing-days", host: "local", message: expect.stringContaining("lacks 2025-03-04 (") }];

describe("missing days", () => {
  it("are found in daily, gzipped and concatenated files", async () => {
    expect(await caveats(GAPPED)).toEqual(MISSING);
    expect(await caveats({ all: Object.values(GAPPED).join("") })).toEqual(MISSING);
    expect(await caveats({ ...without(GAPPED, "20250303"), "a.gz": gzipSync(GAPPED[20250303]) })).toEqual(MISSING);
  });

  it("matter only to a window that touches them", async () => {
    expect(await caveats(GAPPED, { to: T0 + DAY })).toEqual([]);
    expect(await caveats(GAPPED, { from: T0 + 2 * DAY })).toEqual([]);
    expect(await caveats(GAPPED, { from: T0 + 2 * DAY - 3600 })).toEqual(MISSING);
  });

  it("are not quiet days, even with a long job running through them", async () => {
    const long = record(500, "S", "1.srv", { start: 500, "Resource_List.walltime": "900:00:00" });
    expect(await caveats(daily([long, ...oneJobEach([0, 0, 3, 9]).slice(3)]))).toEqual([]);
  });

  it("are not hidden by another server's days, nor made up by a job that moved", async () => {
    expect(await caveats({ ...GAPPED, ...daily(oneJobEach([0, 1, 2, 3], "b"), "b/") })).toEqual(MISSING);
    const moved = [record(9, "Q", "70.far"), record(3 * DAY, "Q", "90.far")];
    expect(await caveats(daily([...oneJobEach([0, 1, 2, 3]), ...moved]))).toEqual([]);
  });

  it("do not keep their jobs running in a replay", async () => {
    const [Q, S] = wholeJob("1.srv");
    const files = daily([Q, S, ...wholeJob("2.srv", 3 * DAY)]);
    const replay = await Replay.of(await read(files));
    expect(await replay.at(T0 + 3600, [], false)).toMatchObject({ running: 1, caveats: [] });
    expect(await replay.at(T0 + 9 * DAY, [], false)).toMatchObject({ running: 0, caveats: [{ kind: "missing-days" }] });
    const history = await readPbsHistory(folderWith(files), { timezone: "UTC" });
    expect([3600, 9 * DAY].map((time) => history.replay(T0 + time).counts().running)).toEqual([1, 0]);
  });
});

describe("a day that is cut short", () => {
  it("within a record is unread, and has no wrong time", async () => {
    const [Q, S, E] = wholeJob("1.srv");
    for (let cut = 1; cut < E.indexOf(" resources_used.cput"); cut++) {
      expect(await caveats({ log: Q + S + E.slice(0, cut) }), E.slice(0, cut)).toMatchObject([
        { kind: "unread-files" },
      ]);
    }
    expect(await caveats({ log: Q + S + E.trimEnd() })).toEqual([]);
  });

  it("at a line's end shows if numbers skip and a run never ends, and not by either alone", async () => {
    const [Q, S, E] = wholeJob("1.srv", 0, { "Resource_List.walltime": 200 });
    const message = expect.stringContaining("lacks the end of 2025-03-03 (20250303 stops early)");
    expect(await caveats(daily([Q, S, ...wholeJob("3.srv", DAY)]))).toMatchObject([{ kind: "missing-days", message }]);
    expect(await caveats(daily([Q, S, E, ...wholeJob("3.srv", DAY)]))).toEqual([]);
    expect(await caveats(daily([Q, S, ...wholeJob("2.srv", DAY)]))).toEqual([]);
  });
});

it("gives the true hours or a caveat when a day is deleted or a stamp moved, and no caveat otherwise", async () => {
  const hours = async (files) =>
    Array.from((await read(files)).items(pbsJobs))
      .flatMap(({ runs }) => runs)
      .reduce((sum, run) => sum + run.seconds, 0);
  const jobs = fc.array(fc.tuple(fc.nat(2 * DAY), fc.nat(2 * DAY)), { minLength: 4, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(jobs, fc.nat(), fc.constantFrom("1995", "2065"), async (spans, pick, year) => {
      let ctime = 0;
      const lines = spans.flatMap(([pause, wall], n) => {
        ctime += pause;
        const [id, start] = [`${n + 1}.srv`, ctime + 5];
        const values = { ctime, start, "Resource_List.walltime": wall };
        return [
          record(ctime, "Q", id, "queue=batch"),
          record(start, "S", id, values),
          record(start + wall, "E", id, { ...values, end: start + wall, exit: 0, wall }),
        ];
      });
      // The last day shows that the server went on.
      const files = daily([...lines, ...wholeJob(`${spans.length + 1}.srv`, ctime + 3 * DAY)]);
      expect(await caveats(files)).toEqual([]);
      const names = Object.keys(files);
      const name = names[1 + (pick % (names.length - 2))] ?? names[0];
      const moved = { ...files, [name]: files[name].replace("2025", year) };
      for (const damaged of names.length > 2 ? [without(files, name), moved] : [moved]) {
        if ((await caveats(damaged)).length === 0) expect(await hours(damaged)).toBe(await hours(files));
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});

describe("a time that cannot be true", () => {
  const IMPLAUSIBLE = [{ kind: "implausible-time" }];
  it("makes a listing rank below every other", async () => {
    const ahead = [
      fileAt(0, "q1", qstat.json({ "1.srv": "H", "3.srv": "Q" }, DECADES)),
      fileAt(DECADES, "n1", pbsnodes.text({ n1: { state: "free", np: 4 } })),
    ];
    expect(await statesOf(ahead)).toEqual({ "1.srv": "Held", "3.srv": "Idle" });
    const files = [
      ...ahead,
      fileAt(0, "q2", qstat.text({ "1.srv": "R", "2.srv": "R" })),
      fileAt(0, "n2", pbsnodes.text({ n1: { state: "down", np: 4 } })),
    ];
    expect(await statesOf(files)).toEqual({ "1.srv": "Running", "2.srv": "Running", "3.srv": "Removed" });
    expect((await listNodes((await read(files)).dataset, ["local"])).nodesDown).toBe(1);
    expect(await caveats(files)).toMatchObject(IMPLAUSIBLE);
  });

  it.each(["1995", "2065"])("in a stamp of %s gives way to the record's own epoch time", async (year) => {
    const [Q, S, E] = wholeJob("1.srv");
    expect(await jobsOf([Q, S, E.replace("2025", year)])).toEqual(await jobsOf([Q, S, E]));
    expect(await caveats({ log: Q + S + E.replace("2025", year) })).toMatchObject(IMPLAUSIBLE);
  });

  it("books no time for a run whose clock jumped", async () => {
    const [Q, S] = wholeJob("1.srv");
    const job = (
      await jobsOf([Q, S, record(DECADES, "E", "1.srv", { start: 10, end: DECADES, exit: 0, wall: DECADES })])
    )["1.srv"];
    expect(job).toMatchObject({ state: "Completed", ended: T0 + 10, runs: [{ seconds: 0 }] });
  });
});

it("finds a job by its number alone, unless two servers have it", async () => {
  const { dataset } = await read({
    log: ["5.a", "52.a.example.org", "520.a", "7.a", "7.b"].flatMap((id) => wholeJob(id)).join(""),
  });
  const find = (id) => findJob(dataset, "local", "pbs", id);
  expect([(await find("52")).id, await find("6")]).toEqual(["52.a.example.org", null]);
  await expect(find("7")).rejects.toThrow("7.a, 7.b");
});
