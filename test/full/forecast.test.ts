import { expect, it, onTestFinished } from "vitest";
import { busyCluster } from "../../bench/support/busy-cluster.ts";
import { accountingLines } from "../../scripts/forecast/trace.ts";
import { forecaster, until } from "../questions/forecast/support.ts";
import { folderWith, jobtrail } from "../support/cli.ts";
import { startService } from "../support/service.ts";

const jobs = busyCluster(250);
const waiter = jobs.findLast((job) => job.start - job.submit > 600);
const at = waiter.submit + 300;
const lines = until(accountingLines(jobs, true), at).split(/(?<=\n)/);
const files = Object.fromEntries(
  [0, 1, 2].map((part) => [`part${part}`, lines.slice(part * 250, part * 250 + 250).join("")]),
);

it("forecasts in the service as offline, though the files came newest first", async () => {
  const service = await startService();
  onTestFinished(service.stop);
  for (const [path, text] of Object.entries(files).reverse()) {
    await service.upload("local", path, text);
    await service.caughtUp();
  }
  const offline = await forecaster(files);
  for (const params of [{ job: String(waiter.id) }, { user: "u2", cores: 1, walltime: 3600 }, { production: true }]) {
    const expected = await offline({ ...params, at });
    expect(expected.wait ?? expected.finish ?? expected.rough).not.toBeNull();
    expect(await service.get(`/v1/forecast?${new URLSearchParams({ ...params, at })}`)).toEqual(expected);
  }
  expect((await service.request("/v1/forecast?walltime=soon")).status).toBe(400);
  expect((await service.request("/v1/forecast?job=12345")).status).toBe(404);
});

it("prints each queue's range in round words", async () => {
  const { stdout } = await jobtrail(["forecast", folderWith(files), "--walltime", "0:30:00", "--at", String(at)]);
  expect(stdout).toMatch(
    /^QUEUE +WAITING +WAIT\n(\w+ +\d+ +(under a minute|about \d+ \w+), 9 in 10 within \d+ \w+\n){2}/,
  );
});

it("shows the scheduler's word on a waiting job, and how long it has waited", async () => {
  const qstat = new URL("../cases/pbs/scheduler-says-why/qstat.json", import.meta.url).pathname;
  const forecast = await jobtrail(["forecast", qstat, "--job", "52", "--at", "2025-03-03T09:18Z"]);
  expect(forecast.stdout).toMatch(
    /Waited +78 minutes\n.*Too little history.*\n.*resource: ncpus\n.*2025-03-03 10:30\n/,
  );
  expect((await jobtrail(["job", "52", qstat])).stdout).toMatch(/Time queued +1:18:00 by .*\n.*ncpus\n.*10:30:00/);
});
