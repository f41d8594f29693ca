import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { accountingLines } from "../scripts/forecast/trace.ts";
import { busyCluster } from "./support/busy-cluster.ts";
import { SCRATCH } from "./support/logs.ts";
import { Meter } from "./support/meter.ts";
import { jobtrail, percentile, run, seconds } from "./support/processes.ts";
import { result, whole } from "./support/results.ts";
import { startService, withBuiltServe } from "./support/service.ts";

const BACKTEST_JOBS = 50_000;
/** Both are more than a forecast looks back on. */
const [FEWER_JOBS, MORE_JOBS] = [11_000, 33_000];
const REQUESTS = 100;

function clusterLog(count: number) {
  const jobs = busyCluster(count);
  const path = join(SCRATCH, `accounting-${count}`);
  writeFileSync(path, accountingLines(jobs).join(""));
  return { path, waiter: jobs.findLast(({ submit, start }) => (start ?? 0) - submit > 600) };
}

/** Loads a service, and counts what its first forecast reads. */
async function load(count: number) {
  const [{ path, waiter }, folder] = [clusterLog(count), join(SCRATCH, `forecast-${count}`)];
  const service = await startService({ folder });
  const meter = new Meter(service.runtime.services);
  await service.uploadFile("cluster/accounting", path);
  await service.catchUp();
  const route = (later: number) => `/v1/forecast?job=${waiter?.id}&at=${(waiter?.submit ?? 0) + later}`;
  const { readUnits } = await meter.during(() => service.get(route(0)));
  await service.stop();
  return { folder, route, readUnits };
}

export async function forecast(): Promise<void> {
  const backtest = run(jobtrail("forecast", clusterLog(BACKTEST_JOBS).path, "--backtest", "--days", "365")).seconds;
  result(`Back-test of ${whole(BACKTEST_JOBS)} jobs`, `${backtest.toFixed(1)} s`, ["60 s", backtest < 60]);

  const [small, large] = [await load(FEWER_JOBS), await load(MORE_JOBS)];
  const reads = `${small.readUnits} at ${whole(FEWER_JOBS)} jobs, ${large.readUnits} at ${whole(MORE_JOBS)}`;
  result("Read units of a day's first forecast", reads, ["1.5 times", large.readUnits <= 1.5 * small.readUnits]);
  const times: number[] = [];
  await withBuiltServe(large.folder, async ({ request }) => {
    // Each is about another moment of the job's wait.
    for (let count = 0; count < REQUESTS; count++)
      times.push(1000 * (await seconds(() => request(large.route(count * 6)))));
  });
  const median = percentile(times, 0.5);
  const measured = `${whole(median)} ms at the median, ${whole(times[0] ?? 0)} ms for the first`;
  result("One forecast from the service", measured, ["100 ms", median < 100]);
}
