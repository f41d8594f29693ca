import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { accountingLines } from "../scripts/forecast/trace.ts";
import { busyCluster } from "./support/busy-cluster.ts";
import { SCRATCH } from "./support/logs.ts";
import { Meter } from "./support/meter.ts";
import { jobtrail, percentile, run, seconds } from "./support/processes.ts";
import { result, whole } from "./support/results.ts";
import { startService } from "./support/service.ts";

const JOBS = 50_000;
/** Forty days of the cluster, which is more than a forecast looks back on. */
const FEWER_JOBS = 17_000;
const REQUESTS = 30;

function clusterLog(count: number) {
  const jobs = busyCluster(count);
  const path = join(SCRATCH, `accounting-${count}`);
  writeFileSync(path, accountingLines(jobs).join(""));
  return { path, waiter: jobs.findLast(({ submit, start }) => (start ?? 0) - submit > 600) };
}

/** Each request is about another moment, so that none repeats the one before. */
async function fromService({ path, waiter }: ReturnType<typeof clusterLog>) {
  const service = await startService();
  const meter = new Meter(service.runtime.services);
  await service.uploadFile("cluster/accounting", path);
  await service.catchUp();
  const route = (later: number) => `/v1/forecast?job=${waiter?.id}&at=${(waiter?.submit ?? 0) + later}`;
  const { readUnits } = await meter.during(() => service.get(route(0)));
  const times: number[] = [];
  for (let count = 0; count < REQUESTS; count++) times.push(await seconds(() => service.get(route(count * 20))));
  await service.stop();
  return { readUnits, milliseconds: 1000 * percentile(times, 0.5) };
}

export async function forecast(): Promise<void> {
  const log = clusterLog(JOBS);
  const backtest = run(jobtrail("forecast", log.path, "--backtest", "--days", "365")).seconds;
  result(`Back-test of ${whole(JOBS)} jobs`, `${backtest.toFixed(1)} s`, ["60 s", backtest < 60]);
  const [small, large] = [await fromService(clusterLog(FEWER_JOBS)), await fromService(log)];
  const { milliseconds, readUnits } = large;
  result("One forecast from the service", `${whole(milliseconds)} ms at the median`, ["100 ms", milliseconds < 100]);
  result(
    "Read units of a forecast",
    `${small.readUnits} at ${whole(FEWER_JOBS)} jobs, ${readUnits} at ${whole(JOBS)}`,
    ["1.5 times", readUnits <= 1.5 * small.readUnits],
  );
}
