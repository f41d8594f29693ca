import { describe, expect, it } from "vitest";
import { latestSeries } from "../../../lib/client/html/latest-series.ts";
import { snapshotOf } from "../../../lib/client/html/snapshot.ts";
import { answerKey } from "../../../lib/client/html/snapshot-format.ts";
import { timedChanges } from "../../../lib/client/html/timed-changes.ts";
import { everyJob } from "../../../lib/questions/diff.ts";
import { siteReport, siteSeries } from "../../../lib/questions/report.ts";
import { execute, hold, logText, randomPool, submit, T0, terminate } from "../../support/condor-log.ts";
import { read } from "../../support/read.ts";

const DAY = 86_400;
const ran = (id: string, at: number, exitCode = 0) => [
  submit(id, at),
  execute(id, at + 60),
  terminate(id, at + 660, { exitCode }),
];

describe("a snapshot", () => {
  it("holds every job, and the answers that the queries give", async () => {
    const pool = randomPool({ seed: 3, jobs: 200, until: T0 + 9000 });
    const reading = await read({ "job.log": pool.text });
    const { answers, jobs, omissions } = await snapshotOf(reading, T0 + DAY);
    expect(Object.fromEntries(jobs.map(({ id, state }) => [id, state]))).toEqual(pool.states);
    expect(answers[answerKey("/v1/report")].counts).toEqual(pool.counts);
    for (const site of Object.keys(pool.sites)) {
      const report = answers[answerKey("/v1/report", { site })];
      expect(report).toEqual(await siteReport(reading.dataset, [reading.host], { site }));
      expect(report.total).toMatchObject(pool.sites[site]);
    }
    expect(omissions).toEqual([]);
  });

  it("past its limit keeps the unfinished and the failed jobs, sums them all, and says so", async () => {
    const fine = Array.from({ length: 25_000 }, (_, job) => [
      submit(`3.${job}`, T0 + 999),
      terminate(`3.${job}`, T0 + 999),
    ]);
    const log = logText([submit("1.0", T0), hold("1.0", T0), ...ran("2.0", T0, 1), ...fine.flat()]);
    const { answers, jobs, jobCount, omissions } = await snapshotOf(await read({ "job.log": log }), T0 + DAY);
    expect([jobs.length, jobCount, jobs[0].id, jobs[1].id]).toEqual([25_000, 25_002, "1.0", "2.0"]);
    expect(answers[answerKey("/v1/report")].counts).toMatchObject({ Completed: 25_001, Held: 1 });
    expect(omissions).toEqual([expect.stringContaining("25000 of 25002 jobs are listed")]);
  });
});

describe("timed changes", () => {
  const ticksOf = async (log: string) => {
    const reading = await read({ "job.log": log });
    return timedChanges(() => everyJob(reading));
  };

  it.each([1, 2, 3])("add up to the counts at the end of each step, for pool %i", async (seed) => {
    const ticks = (await ticksOf(randomPool({ seed, jobs: 60 }).text)).reverse();
    expect(ticks.length).toBeGreaterThan(20);
    const counts = { Wait: 0, Idle: 0, Running: 0, Held: 0, Completed: 0, Removed: 0 };
    for (const { summary, detail } of ticks) {
      for (const [state, { entered, exited }] of Object.entries(summary.states)) {
        counts[state] += entered - exited;
        expect([detail.states[state].entered.length, detail.states[state].exited.length]).toEqual([entered, exited]);
      }
      expect(counts).toEqual(randomPool({ seed, jobs: 60, until: summary.at - 1 }).counts);
    }
  });

  it("put a job from long before in the first step, and end with the log", async () => {
    const ticks = await ticksOf(logText([...ran("1.0", T0 - 400 * DAY), ...ran("2.0", T0), ...ran("3.0", T0)]));
    expect(ticks.map(({ summary: { at, states } }) => [at - T0, states.Completed.entered])).toEqual([
      [661, 2],
      [120, 0],
      [60, 1],
    ]);
  });
});

it.each([
  ["each of 1,100", Array.from({ length: 1100 }, (_, day) => day + 1), "day", 90],
  ["1 and 3", [1, 3], "hour", 2],
  ["1, 30 and 200", [1, 30, 200], "day", 2],
  ["700, 730 and 900", [700, 730, 900], "day", 2],
  ["3,000", [3000], "hour", 1],
  ["no", [], "day", 0],
])("a chart of runs from %s days ago has the latest of them", async (_, daysAgo, step, steps) => {
  const events = daysAgo.flatMap((days) => ran(`${days}.0`, T0 - days * DAY));
  const { dataset, host } = await read({ "job.log": logText(events) });
  const drawn = await latestSeries((window) => siteSeries(dataset, [host], window), T0);
  expect([drawn.step, drawn.series.length]).toEqual([step, steps]);
});
