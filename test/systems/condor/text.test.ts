import { describe, expect, it } from "vitest";
import { event, execute, hold, logText, submit, T0 } from "../../support/condor-log.ts";
import { jobsIn, parse } from "./support.ts";

const seconds = (iso) => Date.parse(iso) / 1000;
const submits = (...stamps) =>
  stamps.map((stamp, proc) => `000 (001.00${proc}.000) ${stamp} Job submitted\n...\n`).join("");
const times = async (log, options) =>
  (await jobsIn(log, options)).map(({ submitted }) => new Date(submitted * 1000).toISOString().slice(0, 19));

describe("times", () => {
  it("reads every spelling in one file, dropping fractions", async () => {
    const log = submits(
      "03/28 23:01:04",
      "2025-03-28 23:01:04.999",
      "2025-03-28T23:01:04",
      "03/28 22:01:04Z",
      "2025-03-28 22:01:04.390Z",
    );
    expect(await times(log, { timezone: "Europe/Zurich" })).toEqual(Array(5).fill("2025-03-28T22:01:04"));
  });

  it("takes the latest year that is at most 48 hours after the file's time, to the second", async () => {
    const log = submits("12/31 23:00:00", "01/03 00:00:30", "01/03 00:00:31", "02/29 10:00:00");
    expect(await times(log, { modified: seconds("2026-01-01T00:00:30Z") })).toEqual([
      "2025-12-31T23:00:00",
      "2026-01-03T00:00:30",
      "2025-01-03T00:00:31",
      "2024-02-29T10:00:00",
    ]);
  });

  it("tells the two passes of the repeated hour apart by the event before", async () => {
    const log = submits(
      ...["01:50:00", "01:49:30", "01:10:00", "01:55:00"].map((time) => `2025-11-02 ${time}`),
      "2026-03-08 02:30:00",
    );
    expect(await times(log, { timezone: "America/Chicago" })).toEqual([
      "2025-11-02T06:50:00",
      "2025-11-02T06:49:30",
      "2025-11-02T07:10:00",
      "2025-11-02T07:55:00",
      "2026-03-08T08:30:00",
    ]);
  });

  it("keeps times far in the past", async () => {
    expect(await times(submits("1971-01-01 00:00:00", "1975-01-01 00:00:01"))).toEqual([
      "1971-01-01T00:00:00",
      "1975-01-01T00:00:01",
    ]);
  });

  it.each(["2025-02-30 10:00:00", "13/01 10:00:00", "2025-03-03 24:00:00", "2025-03-03 10:00:00+01:00", "yesterday"])(
    "skips an event dated %s, and says so",
    async (stamp) => {
      const result = await parse(submits(stamp, "2025-03-03 10:00:00"));
      expect([Object.keys(result.jobs), result.problems]).toEqual([["1.1"], [["bad-time", 0]]]);
    },
  );
});

describe("machines", () => {
  it.each([
    [["<10.0.0.1:9618?alias=a.example.org>", "\tSlotName: slot1_2@glidein_7@b.example.org"], "b.example.org"],
    [["<10.0.0.1:9618?alias=a.example.org>", "\tSlotName: slot1"], "a.example.org"],
    [["<10.0.0.1:9618?addrs=10.0.0.1-9618&alias=a.example.org&noUDP>"], "a.example.org"],
    [["<10.0.0.1:9618?sock=x>"], "10.0.0.1"],
    [["<[2001:db8::7]:9618>"], "2001:db8::7"],
    [["batch slurm login.example.org"], "batch slurm login.example.org"],
  ])("names the machine of %j", async ([host, ...body], machine) => {
    expect(await jobsIn([event(1, "1.0", T0, [`Job executing on host: ${host}`, ...body])])).toMatchObject([
      { machine },
    ]);
  });

  it("keeps thousands of similar names apart", async () => {
    const names = Array.from({ length: 2000 }, (_, n) => `${"w".repeat(n % 70)}${n}.org`);
    const { jobs } = await parse([...names, ...names].map((machine, n) => execute(`1.${n}`, T0, { machine })));
    expect(Object.values(jobs).map(({ machine }) => machine)).toEqual([...names, ...names]);
  });

  it("evaluates no expression", async () => {
    const ad = event(28, "1.0", T0, [
      "Job ad",
      'GLIDEIN_Site = "a" + "b"',
      "JOB_GLIDEIN_Site = strcat(x)",
      "RequestMemory = 2 * 1024",
    ]);
    expect(await jobsIn([execute("1.0", T0), ad])).toMatchObject([{ site: null, memoryRequestedMb: null }]);
  });
});

describe("the resources table", () => {
  const HEADING = "\tPartitionable Resources :    Usage  Request Allocated Assigned";

  it.each([
    ["\t   Memory (MB)          :      922     2048      4096", 922, 2048],
    ["\t   Memory (MB)          :              2048      4096", null, 2048],
    ["\t   Memory (MB)          :      922               4096", 922, null],
    ["\t   Memory (MB)          :                        4096", null, null],
    ["\t   Memory (MB)          : 1234567890123456.5        7         8", null, 7],
    ["\t   Memory (MB)          : 123456789012                  8", 123456789012, null],
    ['\t   Memory (MB)          :     1.50  1.5e+03      4096 "x"', 1.5, 1500],
  ])("reads %j", async (row, memoryUsedMb, memoryRequestedMb) => {
    const end = event(5, "1.0", T0, ["Job terminated.", "\t(1) Normal termination (return value -3)", HEADING, row]);
    expect(await jobsIn([end])).toMatchObject([{ exitCode: -3, memoryUsedMb, memoryRequestedMb }]);
  });
});

describe("hold reasons", () => {
  it("reads old holds, which have no code, and those with no reason", async () => {
    const old = event(12, "1.0", T0, ["Job was held.", "\tCode red"]);
    expect(await jobsIn([old, hold("1.1", T0, { reason: "Reason unspecified", code: 0 })])).toMatchObject([
      { holdReason: "Code red", holdCode: null },
      { holdReason: null, holdCode: 0 },
    ]);
  });

  it.each(["utf8", "latin1"])("decodes %s", async (encoding) => {
    const log = Buffer.from(logText([submit("1.0", T0), hold("1.0", T0, { reason: "no café.dat" })]), encoding);
    expect(await jobsIn(log)).toMatchObject([{ holdReason: "no café.dat" }]);
  });

  it("cuts a long one between characters", async () => {
    const [job] = await jobsIn([hold("1.0", T0, { reason: `x${"😀".repeat(2000)}` })]);
    expect(job.holdReason).toBe(`x${"😀".repeat(499)}`);
  });
});
