import { describe, expect, it } from "vitest";
import { busyCluster } from "../../../bench/support/busy-cluster.ts";
import { filesClient } from "../../../lib/client/files.ts";
import { timeLeft } from "../../../lib/core/finish/estimate.ts";
import { QUESTIONS } from "../../../lib/questions/index.ts";
import { batchQuestions, readLog } from "../../../scripts/forecast/questions.ts";
import { accountingLines } from "../../../scripts/forecast/trace.ts";
import { evict, execute, hold, logText, release, submit, T0, terminate } from "../../support/condor-log.ts";
import { crabLog, FAILED, FINISHED, HOUR, SUBMITTED } from "../../support/crab.ts";
import { read } from "../../support/read.ts";
import { workflowFiles } from "../../support/workflow.ts";
import { forecaster, until } from "./support.ts";

/** Forty jobs of an hour, ten at a time: the last ends four hours after T0. */
function cluster(id = 7) {
  return Array.from({ length: 40 }, (_, proc) => {
    const [job, start] = [`${id}.${proc}`, T0 + Math.floor(proc / 10) * HOUR];
    return [submit(job, T0), execute(job, start), terminate(job, start + HOUR)];
  }).flat();
}

const logUntil = (events, at) => logText(events.filter((event) => event.at <= at).sort((a, b) => a.at - b.at));

function expectAround({ p50, p90 }, seconds) {
  expect(p50 / seconds).toBeGreaterThan(0.6);
  expect(p50 / seconds).toBeLessThan(1.7);
  expect(p90).toBeGreaterThan(seconds);
}

describe("a cluster", () => {
  const at = T0 + 1.5 * HOUR;

  it("ends when its waiting jobs have had their turn, whatever other clusters do", async () => {
    const ask = await forecaster({ log: logUntil([...cluster(), submit("70.0", T0)], at) });
    const answer = await ask({ batch: "7", at });
    expect(answer).toMatchObject({ outlook: "under-way", parts: [{ jobs: { total: 40, ended: 10, failed: 0 } }] });
    expectAround(answer.finish, 2.5 * HOUR);
  });

  it("takes longer where its jobs are evicted and run again", async () => {
    const evicted = Array.from({ length: 40 }, (_, proc) => {
      const [job, start] = [`7.${proc}`, T0 + Math.floor(proc / 10) * 2 * HOUR];
      const lost = [execute(job, start), evict(job, start + 0.9 * HOUR)];
      return [submit(job, T0), ...lost, execute(job, start + HOUR), terminate(job, start + 2 * HOUR)];
    }).flat();
    const then = T0 + 3.5 * HOUR;
    const answer = await (await forecaster({ log: logUntil(evicted, then) }))({ batch: "7", at: then });
    expectAround(answer.finish, 4.5 * HOUR);
    expect(await (await forecaster({ log: logUntil(evicted, Infinity) }))({ batch: "7", at: then })).toEqual(answer);
  });

  it("has no date while a job is held, even if it was released later", async () => {
    const events = [...cluster(), hold("7.39", T0 + 600, { reason: "Out of memory" }), release("7.39", at + 60)];
    const answer = await (await forecaster({ log: logUntil(events, Infinity) }))({ batch: "7", at });
    expect(answer).toMatchObject({ outlook: "held", finish: null, reason: "1 job is held: Out of memory" });
    expectAround(answer.rough, 2.5 * HOUR);
  });

  it.each([
    [T0 + 600, T0 + 600, "unknown", null],
    [at, at + 48 * HOUR, "stalled", null],
    [Infinity, T0 + 5 * HOUR, "finished", { p50: 0, p90: 0 }],
  ])("logged until %d and asked at %d is %s", async (logged, asked, outlook, finish) => {
    const ask = await forecaster({ log: logUntil(cluster(), logged) });
    expect(await ask({ batch: "7", at: asked })).toMatchObject({ outlook, finish });
  });
});

it("forecasts the jobs of one name on a cut log as the back-test does", async () => {
  const lines = accountingLines(busyCluster(300));
  const asked = [];
  for await (const question of batchQuestions(await readLog(Buffer.from(lines.join("")), "pbs", 0), 20)) {
    asked.push(question);
  }
  for (const { name, batch } of [asked[0], asked[3], asked.at(-1)]) {
    const { finish, rough } = await (await forecaster({ log: until(lines, batch.at) }))({ batch: name, at: batch.at });
    expect(finish ?? rough).toEqual(timeLeft(batch));
  }
});

describe("a task", () => {
  const reports = [0, 10, 20, 30, 40].map((finished) => ({ jobs: { finished, running: 10, idle: 90 - finished } }));
  const now = SUBMITTED + 5 * HOUR;
  const filesOf = (all) => ({ "crab_ttbar/crab.log": crabLog(all) });

  it("goes on at the pace of its reports, in the forecast and in the list alike", async () => {
    const client = filesClient(await read(filesOf(reports), { modified: now }), { now });
    const { finish } = await client.whole(QUESTIONS.forecast, { task: "tt*" });
    expectAround(finish, 6 * HOUR);
    const [listed] = (await client.whole(QUESTIONS.tasks, {})).tasks;
    expect(listed).toMatchObject({ outlook: "under-way", finishAt: { p50: now + finish.p50, p90: now + finish.p90 } });
  });

  /** One job finishes each `hours`, and four have. */
  async function atSteadyPace(total, hours) {
    const slow = [0, 1, 2, 3, 4].map((finished) => ({ jobs: { finished, running: 1, idle: total - 1 - finished } }));
    const at = SUBMITTED + HOUR + 4 * hours * HOUR;
    const ask = await forecaster({ "crab_ttbar/crab.log": crabLog(slow, SUBMITTED + HOUR, hours * HOUR) });
    return { ...(await ask({ task: "ttbar", at })), lifetimeLeft: SUBMITTED + 30 * 24 * HOUR - at };
  }

  it("finishes within its bound if it only keeps its pace", async () => {
    expect((await atSteadyPace(400, 1)).finish.p90).toBeGreaterThanOrEqual(396 * HOUR);
  });

  it("gets no date that lies beyond its lifetime", async () => {
    expect(await atSteadyPace(400, 20)).toMatchObject({ finish: null, reason: expect.stringContaining("will not") });
  });

  it("has its bound at the end of its lifetime if it may not finish by then, and says so", async () => {
    const { finish, reason, lifetimeLeft } = await atSteadyPace(40, 20);
    expect(finish.p90).toBe(lifetimeLeft);
    expect(reason).toBe("It may not finish before CRAB ends it at 2025-07-01 08:00 UTC");
  });

  it.each([
    ["failed", FAILED, HOUR],
    ["failed", { jobs: { finished: 50, running: 10, idle: 38, failed: 2 } }, HOUR],
    ["finished", FINISHED, HOUR],
    ["unknown", reports[4], 72 * HOUR],
  ])("is %s after the report %j", async (outlook, report, later) => {
    const answer = await (await forecaster(filesOf([...reports, report])))({ task: "ttbar", at: now + later });
    expect(answer.outlook).toBe(outlook);
    expect(answer.finish).toEqual(outlook === "finished" ? { p50: 0, p90: 0 } : null);
  });
});

describe("a workflow", () => {
  /** A chain of ten nodes of an hour each, of which four are done. */
  const chain = (fifth) =>
    workflowFiles({
      name: "chain",
      nodes: Array.from({ length: 10 }, (_, place) => ({
        name: `n${place}`,
        parents: place > 0 ? [`n${place - 1}`] : [],
        attempts: place < 4 ? [{ seconds: HOUR }] : place === 4 ? fifth : [],
      })),
    });
  const now = T0 + 4.25 * HOUR;

  it("goes on at the pace of its nodes, in the forecast and in the list alike", async () => {
    const client = filesClient(await read(chain([{ exitCode: 1 }, { end: "running" }])), { now });
    const { finish } = await client.whole(QUESTIONS.forecast, { workflow: "chain" });
    expectAround(finish, 5.75 * HOUR);
    expect((await client.whole(QUESTIONS.workflows, {})).workflows[0].finishAt.p50).toBe(now + finish.p50);
  });

  it.each([
    ["held", [{ end: "held" }]],
    ["failed", Array(4).fill({ exitCode: 1 })],
  ])("has no date with a node that is %s", async (outlook, attempts) => {
    expect(await (await forecaster(chain(attempts), now))({ workflow: "chain" })).toMatchObject({
      outlook,
      finish: null,
    });
  });

  it("is a part of a production, which ends with its last part", async () => {
    const at = now;
    const slow = cluster(8).map((event) => ({ ...event, at: T0 + (event.at - T0) * 4 }));
    const ask = await forecaster({ ...chain([{ end: "running" }]), "jobs.log": logUntil([...cluster(), ...slow], at) });
    const { finish, parts } = await ask({ production: true, at });
    expect(parts.map(({ system }) => system)).toEqual(["condor", "pegasus"]);
    expect(parts[0].name).toBe("8");
    expect(finish).toEqual(parts[0].finish);
  });
});
