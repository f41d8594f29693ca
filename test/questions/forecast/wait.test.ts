import { describe, expect, it } from "vitest";
import { busyCluster, CLUSTER_START } from "../../../bench/support/busy-cluster.ts";
import { rangeInWords } from "../../../lib/core/finish/range.ts";
import { readLog, waitAnswers } from "../../../scripts/forecast/questions.ts";
import { accountingLines } from "../../../scripts/forecast/trace.ts";
import { execute, logText, submit, T0 } from "../../support/condor-log.ts";
import * as slurm from "../../support/slurm.ts";
import { forecaster, until, untilQueued } from "./support.ts";

const jobs = busyCluster(900);
const lines = accountingLines(jobs);
const last = jobs.at(-1);
const whole = await forecaster({ log: lines.join("") });

const queuedTogether = jobs.findLast((job, place) => jobs[place - 3]?.submit === job.submit);
const longWaiter = jobs.findLast((job) => job.start - job.submit > 1800);

describe("no look ahead", () => {
  it.each([false, true])("answers on a log cut at the question as the back-test does (bare Q: %s)", async (bareQ) => {
    const log = accountingLines(jobs, bareQ);
    const answers = await waitAnswers(await readLog(Buffer.from(log.join("")), "pbs", jobs[300].submit));
    for (const { id, submit: at, user, cores, walltime } of [jobs[400], queuedTogether, longWaiter]) {
      const ask = await forecaster({ log: untilQueued(log, id) });
      const { wait, rough } = await ask({ job: String(id), at, ...(bareQ && { user, cores, walltime }) });
      expect({ job: String(id), ...(wait ?? rough) }).toEqual(answers.find(({ job }) => job === String(id)));
    }
  });

  it.each([false, true])("ignores what the logs say of later times (bare Q: %s)", async (bareQ) => {
    const log = accountingLines(jobs, bareQ);
    const at = longWaiter.submit + 900;
    const [full, cut] = [await forecaster({ log: log.join("") }), await forecaster({ log: until(log, at) })];
    for (const params of [{ job: String(longWaiter.id) }, { user: "u1", cores: 4, walltime: 3600 }, {}]) {
      const answer = await cut({ ...params, at });
      expect(answer.wait ?? answer.rough).not.toBeNull();
      expect(await full({ ...params, at })).toEqual(answer);
    }
  });
});

it("learns from a past day's records that come after it has answered without them", async () => {
  const params = { queue: "long", cores: 1, at: last.submit };
  const midnight = last.submit - (last.submit % 86_400);
  const slower = jobs.map((job) => (job.end < midnight ? { ...job, start: job.start + 60 } : job));
  const before = await whole(params);
  expect((await (await forecaster({ log: accountingLines(slower).join("") }))(params)).wait).not.toEqual(before.wait);
  expect(await whole(params)).toEqual(before);
});

it("beats the simple rules on a busy cluster, with a bound that holds about nine times in ten", async () => {
  const { backtest } = await whole({ backtest: true });
  expect(backtest.map(({ of }) => of)).toEqual(["wait", "time-left", "finish"]);
  for (const { gain, forecast } of backtest) {
    expect(gain).toBeGreaterThan(0.1);
    expect(forecast.coverage).toBeGreaterThan(0.8);
  }
});

it("compares the queues that have taken such a job, the soonest first", async () => {
  const at = longWaiter.submit;
  const { wait, queues } = await whole({ at, cores: 1, walltime: 1800 });
  expect(queues.map(({ queue }) => queue)).toEqual(["short", "long"]);
  expect(wait).toEqual(queues[0].wait);
  const waiting = jobs.filter(
    (job) => job.queue === "long" && job.submit < at - (at % 30) && job.start >= at - (at % 30),
  );
  expect(queues[1].waiting).toBe(waiting.length);
  expect((await whole({ at, cores: 16 })).queues.map(({ queue }) => queue)).toEqual(["long"]);
  expect((await whole({ at, walltime: 7200 })).queues.map(({ queue }) => queue)).toEqual(["long"]);
});

it.each([
  [{ queue: "long", at: jobs[5].submit + 600 }, /^Too little history: \d+ waits? to learn from/],
  [{ queue: "gpu", at: last.submit }, /no job of the queue gpu/],
  [{ queue: "long", cores: 4096, at: last.submit }, /largest job that started lately had 16 cores/],
  [{ job: "1", at: last.submit }, /^It ended at 2025-03-03/],
  [{ job: "900", at: CLUSTER_START }, /^It had not been submitted/],
])("gives a reason and no number for %j", async (params, reason) => {
  expect(await whole(params)).toMatchObject({ wait: null, reason: expect.stringMatching(reason) });
});

it("says so when the logs stopped long ago", async () => {
  const { caveats } = await whole({ queue: "long", at: last.end + 10 * 86_400 });
  expect(caveats.map(({ kind }) => kind)).toContain("old-logs");
});

it("gives no number once the bound has stopped holding", async () => {
  // Each job waits longer than all before it.
  const worsening = Array.from({ length: 150 }, (_, place) => {
    const submitted = CLUSTER_START + place * 4000;
    const start = submitted + 3 * place;
    return { ...jobs[0], id: place + 1, submit: submitted, start, end: start + 60 };
  });
  const ask = await forecaster({ log: accountingLines(worsening).join("") });
  const answer = await ask({ job: "150", at: worsening[149].submit });
  expect(answer).toMatchObject({ wait: null, reason: expect.stringMatching(/^The bound has not been holding/) });
  expect(answer.rough).not.toBeNull();
});

it("refuses flags that do not go together, and a job that no log holds", async () => {
  await expect(whole({ job: "1", batch: "x" })).rejects.toThrow("batch does not go with job");
  await expect(whole({ job: "99999" })).rejects.toThrow("No log holds a job 99999");
});

it("learns from HTCondor's and Slurm's logs too", async () => {
  const past = Array.from({ length: 60 }, (_, place) => ({
    id: place + 1,
    at: place * 4000,
    wait: 570 + (place % 7) * 10,
  }));
  const events = past.flatMap(({ id, at, wait }) => [submit(`${id}.0`, T0 + at), execute(`${id}.0`, T0 + at + wait)]);
  const attempts = past.map(({ id, at, wait }) => slurm.attempt(id, { submit: at, start: at + wait, end: at + 900 }));
  for (const [files, start] of [
    [{ "job.log": logText([...events, submit("61.0", T0 + 240_000)]) }, T0],
    [{ "sacct.txt": slurm.table([...attempts, slurm.pending(61, { submit: 240_000 })]) }, slurm.T0],
  ]) {
    const ask = await forecaster(files);
    expect(rangeInWords((await ask({ job: "61", at: start + 240_000 })).wait)).toMatch(/^about 10 minutes/);
    const later = await ask({ job: "61", at: start + 240_240 });
    expect(later.job.waitedSeconds).toBe(240);
    expect(rangeInWords(later.wait)).toMatch(/^about 5 minutes/);
  }
});

it.each([
  [0, 0, "under a minute, 9 in 10 within 1 minute"],
  [6500, 14_401, "about 2 hours, 9 in 10 within 6 hours"],
  [90_000, 4e7, "about 1 day, but it could be over a year"],
])("words %i and %i seconds roundly, with the bound rounded up", (p50, p90, words) => {
  expect(rangeInWords({ p50, p90 })).toBe(words);
});
