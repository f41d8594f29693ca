import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tableOf } from "../lib/service/store/table.ts";
import { inParallel } from "../lib/util/concurrency.ts";
import { checkReport, poolLog, SCRATCH } from "./support/logs.ts";
import { Meter } from "./support/meter.ts";
import { percentile, seconds } from "./support/processes.ts";
import { result } from "./support/results.ts";
import { startService } from "./support/service.ts";

const JOBS = 20_000;
const ROUNDS = 3;
/** About what a job's item holds. */
const BARE_ITEM_BYTES = 900;

/** Both go through the same client, set up as in `serve`, to the same table on disk, with as many requests in flight. */
export async function upload(): Promise<void> {
  const log = poolLog(JOBS);
  const ours: number[] = [];
  const bare: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const service = await startService({ folder: join(SCRATCH, `upload-${round}`), cacheMiddleware: true });
    const table = tableOf(service.runtime.services, "jobs");
    const body = randomBytes(BARE_ITEM_BYTES);
    const put = (job: number) =>
      table.put({ pk: "bare", sk: String(job), body }, { expression: "attribute_not_exists(#pk)" });
    bare.push(await seconds(() => inParallel([...Array(JOBS).keys()], put)));
    ours.push(
      await seconds(async () => {
        await service.uploadFile("pool/pool.log", log.path);
        await service.catchUp();
        checkReport(await service.get("/v1/report"), log);
      }),
    );
    await service.stop();
  }
  const [time, floor] = [percentile(ours, 0.5), percentile(bare, 0.5)];
  result(
    "Upload to finished report, 20,000 jobs",
    `${time.toFixed(1)} s, ${(time / floor).toFixed(2)} times one bare conditional put a job (${floor.toFixed(1)} s)`,
    ["twice", time <= 2 * floor],
  );
}

/** Each job's events in three parts: before its first start, that start, and all the rest. */
function inThreePhases(text: string): string[] {
  const phases = ["", "", ""];
  const phaseOf = new Map<string, number>();
  for (const event of text.split(/(?<=\n\.\.\.\n)/)) {
    const [code, job = ""] = event.split(" ", 2);
    const before = phaseOf.get(job) ?? 0;
    const phase = before === 0 ? Number(code === "001") : before === 1 && code === "028" ? 1 : 2;
    phaseOf.set(job, phase);
    phases[phase] += event;
  }
  return phases;
}

export async function writes(): Promise<void> {
  const jobs = 2000;
  const log = poolLog(jobs);
  const service = await startService();
  const meter = new Meter(service.runtime.services);
  const { writeUnits } = await meter.during(async () => {
    let text = "";
    for (const phase of inThreePhases(readFileSync(log.path, "latin1"))) {
      text += phase;
      await service.upload("pool/pool.log", text);
      await service.catchUp();
    }
  });
  checkReport(await service.get("/v1/report"), log);
  await service.stop();
  const perJob = writeUnits / jobs;
  const what = "Write units for a job seen queued, running and ended, with index, batches and reports";
  result(what, perJob.toFixed(1), ["12", perJob <= 12]);
}
