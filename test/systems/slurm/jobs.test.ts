import { describe, expect, it } from "vitest";
import { SLURM_RULES } from "../../../lib/systems/slurm/job-rules.ts";
import { attempt, COLUMNS, jobcomp, json, pending, running, T0, table, WORKLOAD } from "../../support/slurm.ts";
import { readSlurm } from "./support.ts";

const without = (...names) => COLUMNS.filter((name) => !names.includes(name));
const idsIn = async (files) => Object.keys((await readSlurm(files)).jobs).sort();

it.each([
  ["COMPLETED", "0:0", "Completed", "succeeded", 0, null],
  ["FAILED", "3:0", "Completed", "failed", 3, null],
  ["FAILED", "0:11", "Completed", "failed", null, 11],
  ["TIMEOUT", "0:0", "Completed", "failed", null, null],
  ["OUT_OF_MEMORY", "0:125", "Completed", "failed", null, null],
  ["CANCELLED by 2001", "0:15", "Removed", "removed", null, 15],
  ["NODE_FAIL", "0:0", "Removed", "evicted", null, null],
  ["REQUEUED", "0:0", "Idle", "requeued", null, null],
])("reads %s %s", async (slurmState, exit, state, outcome, exitCode, exitSignal) => {
  const { jobs, hours } = await readSlurm(table([attempt(1, { state: slurmState, exit, gpus: 2 })]));
  expect(jobs[1]).toMatchObject({ state, exitCode, exitSignal, runs: [{ outcome, cores: 4, gpus: 2, seconds: 3600 }] });
  expect(hours).toEqual([4, 2]);
});

it.each([
  ["a table", table(WORKLOAD)],
  ["JSON", json(WORKLOAD)],
  ["JSON on one line", json(WORKLOAD, { indent: 0 })],
])("reads a workload from %s", async (_, text) => {
  const { jobs, hours, problems } = await readSlurm(text, { chunkBytes: 100 });
  expect(jobs).toMatchObject({
    1: { cpuSeconds: 7200, cpusUsed: 2, memoryUsedMb: 900, memoryRequestedMb: 2048, requestedWallSeconds: 7200 },
    2: { name: "a|b größe", exitCode: 3, gpusRequested: 2, site: "demo" },
    3: { submitted: T0, started: T0 + 900, machine: "n02", starts: 2, queuedSeconds: 300, runningSeconds: 1200 },
    "4_0": { runs: [{ reason: "Reached its time limit" }] },
    "4_[1-5]": { state: "Idle", waitReason: "JobArrayTaskLimit", starts: 0 },
    5: { state: "Running", ended: null },
    6: { state: "Held", holdReason: "JobHeldUser" },
  });
  expect(hours).toEqual([expect.closeTo(13.333, 1), 2]);
  expect(problems).toEqual([]);
});

it("counts a job once however many files show it, whichever comes first", async () => {
  const older = table([pending(1), running(2), running(3)]);
  const texts = [older, jobcomp(WORKLOAD), json(WORKLOAD, { old: true }), table(WORKLOAD, without("Submit", "Reason"))];
  const whole = await readSlurm(table(WORKLOAD));
  const brief = ({ jobs }) =>
    Object.values(jobs).map(({ id, state, runs, exitCode }) => ({ id, state, runs, exitCode }));
  for (const order of [texts, texts.toReversed()]) {
    const merged = await readSlurm({ ...order, last: table(WORKLOAD.slice(-3)) });
    expect(brief(merged)).toEqual(brief(whole));
    expect([merged.all.length, merged.hours]).toEqual([whole.all.length, whole.hours]);
  }
});

it("books nothing for a job that was cancelled in the queue, though old releases give it a start", async () => {
  const cancelled = attempt(1, { state: "CANCELLED", start: 60, end: 60, node: "None assigned" });
  expect((await readSlurm(table([cancelled]))).jobs[1]).toMatchObject({ state: "Removed", ended: T0 + 60, runs: [] });
});

it("leaves suspension out of usage, and books both parts of a resized job as one run", async () => {
  const resized = [attempt(1, { state: "RESIZING", end: 1860, cores: 8 }), attempt(1, { submit: 1860, start: 1860 })];
  const { jobs, hours } = await readSlurm(table([...resized, attempt(2, { elapsed: 900 })]));
  expect(jobs[1].runs).toMatchObject([{ start: T0 + 60, seconds: 3600, outcome: "succeeded" }]);
  expect(hours).toEqual([4 + 2 + 1, 0]);
});

it.each([
  ["a later year", { submit: 4e7, start: 4e7, end: 4e7 + 3600 }],
  ["another user", { user: "bob", submit: 4000, start: 4000, end: 7600 }],
  ["another cluster", { cluster: "other" }],
])("keeps two jobs apart that share an id, from %s", async (_, changes) => {
  const { all, hours } = await readSlurm(table([attempt(1), attempt(1, changes)]));
  expect([all.map(({ starts }) => starts), hours]).toEqual([
    [1, 1],
    [8, 0],
  ]);
});

it("takes the reason and the estimated start from squeue, until the job starts", async () => {
  const queue = `JOBID|STATE|REASON|SUBMIT_TIME|START_TIME\n${[
    `1|PENDING|Resources|${T0}|${T0 + 500}`,
    `2|PENDING|job requeued in held state|${T0}|N/A`,
    `3|PENDING|Priority|${T0}|${T0 + 500}`,
  ].join("\n")}\n`;
  expect((await readSlurm(table([pending(1), pending(2), running(3)]) + queue)).jobs).toMatchObject({
    1: { state: "Idle", waitReason: "Resources", estimatedStart: T0 + 500 },
    2: { state: "Held", holdReason: "job requeued in held state", estimatedStart: null },
    3: { state: "Running", waitReason: null, estimatedStart: null },
  });
});

describe("an array's range", () => {
  const [wide, narrow] = [table([pending("7_[1-3%2]")]), table([pending("7_[2-3%2]"), running("7_1")])];

  it("is listed as its fewest tasks", async () => {
    expect(await idsIn({ a: narrow, b: wide })).toEqual(["7_1", "7_[2-3%2]"]);
  });

  it("goes once its last task has taken the array's raw id, or every task has a row", async () => {
    expect(await idsIn({ wide, last: table([running("7_3", { raw: 7 })]) })).toEqual(["7_3"]);
    const rest = table([running("7_2"), running("7_3")], without("JobIDRaw"));
    expect(await idsIn({ narrow, rest })).toEqual(["7_1", "7_2", "7_3"]);
  });

  it("counts once when cancelled, whether it is cut short, a mask, or in jobcomp by the array's id", async () => {
    const cancelled = (id) => pending(id, { state: "CANCELLED", end: 99 });
    const logged = jobcomp([attempt(7, { state: "CANCELLED", start: 99, end: 99, node: "(null)" })]);
    const files = { wide, cut: table([cancelled("7_[2-3,6...]")]), mask: json([cancelled("7_[0x15CC]")]), logged };
    expect(await idsIn(files)).toEqual(["7_[2-3,6-8,10,12]"]);
  });

  it("leaves no job for the stub of a starting task", async () => {
    expect(await idsIn(table([pending(8, { name: "allocation", start: 5 }), running("7_1", { raw: 8 })]))).toEqual([
      "7_1",
    ]);
  });
});

it("knows ids as people write them", () => {
  const written = ["12", "12.batch", "slurm-12_4.out", "12_[4]", "12+1.0", "12_[4-6]"];
  expect(written.map(SLURM_RULES.normalizeId)).toEqual(["12", "12", "12_4", "12_4", "12+1", "12_[4-6]"]);
});
