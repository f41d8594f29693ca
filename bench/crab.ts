import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SCRATCH } from "./support/logs.ts";
import { Meter } from "./support/meter.ts";
import { inTurns, jobtrail, run } from "./support/processes.ts";
import { result, whole } from "./support/results.ts";
import { startService } from "./support/service.ts";

const [HOUR, DAY] = [3600, 86_400];

// The tests' generator has no annotations, so it is kept from the type checker.
const { finishedAt, production, productionLogs } = await import(
  new URL("../test/support/crab-production.ts", import.meta.url).href
);

function offline(now: number): void {
  const { tasks } = production(1, now);
  const folder = join(SCRATCH, "crab");
  const times = Array.from({ length: 100 }, (_, report) => now - (99 - report) * HOUR);
  for (const [path, log] of Object.entries<string>(productionLogs(tasks, times))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), log);
  }
  const command = jobtrail("tasks", folder, "--format", "json");
  const { total, summary } = JSON.parse(run(command).stdout);
  const finished = tasks.reduce((sum: number, task: unknown) => sum + finishedAt(task, now), 0);
  if (total !== 200 || summary.jobsFinished !== finished) throw new Error("`tasks` gave wrong sums");
  const { seconds } = inTurns({ seconds: command }, 7);
  result("`tasks` on 200 tasks of 100 reports", `${seconds.toFixed(2)} s`, ["1 s", seconds < 1]);
}

/** Read units with one production, and with nine more from the months before it. */
async function history(now: number): Promise<void> {
  const service = await startService();
  const meter = new Meter(service.runtime.services);
  const readsWith = async (ages: number[]) => {
    for (const age of ages) {
      const at = now - age * 45 * DAY;
      const logs = productionLogs(production(age + 1, at).tasks, [at - DAY, at]);
      await service.upload(`lxplus/${age}.log`, Object.values(logs).join(""));
    }
    await service.catchUp();
    const first = await meter.during(() => service.get("/v1/tasks"));
    const all = await meter.during(async () => {
      for (let page = await service.get("/v1/tasks?limit=1000"); page.next; )
        page = await service.get(`/v1/tasks?limit=1000&cursor=${page.next}`);
    });
    return { first: first.readUnits, all: all.readUnits };
  };
  const [once, tenfold] = [await readsWith([0]), await readsWith([1, 2, 3, 4, 5, 6, 7, 8, 9])];
  await service.stop();
  const units = (part: "first" | "all") => `${whole(once[part])} and ${whole(tenfold[part])} read units`;
  result("The first page of 200 tasks, and of 2,000", units("first"), ["twice", tenfold.first <= 2 * once.first]);
  result("All their pages", units("all"), ["12 times", tenfold.all <= 12 * once.all]);
}

export async function crab(): Promise<void> {
  const now = Math.floor(Date.now() / 1000);
  offline(now);
  await history(now);
}
