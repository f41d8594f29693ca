import { readFileSync } from "node:fs";
import { crabLog, FAILED, RUNNING } from "../test/support/crab.ts";
import { poolLog } from "./support/logs.ts";
import { result, whole } from "./support/results.ts";
import { startService } from "./support/service.ts";

const LOGS = 12;
const JOBS = 1500;

/** How much of one host's backlog is ingested before another host's failed task alerts. */
export async function backlog(): Promise<void> {
  let alerted: (value: unknown) => void;
  const alert = new Promise((resolve) => {
    alerted = resolve;
  });
  const service = await startService({ intervalSeconds: 1, subscribe: (topic) => topic.once("message", alerted) });
  const log = readFileSync(poolLog(JOBS).path, "latin1");
  // Each log gets clusters of its own.
  const logs = Array.from({ length: LOGS }, (_, at) => log.replace(/^(\d{3} \()/gm, `$1${at + 1}`));
  await Promise.all(logs.map((text, at) => service.upload(`pool/${at}.log`, text)));
  await service.upload("lx/crab_task/crab.log", crabLog([RUNNING, FAILED], Math.floor(Date.now() / 1000) - 7200));
  await alert;
  const waiting = new Set([...service.runtime.backing.queue.messages.values()].map(({ key }) => key));
  const read = logs.filter((_, at) => !waiting.has(`logs/pool/${at}.log`)).length;
  const { alerts } = await service.get("/v1/alerts?kind=task-failed");
  if (alerts.length !== 1) throw new Error("The first alert was not of the failed task");
  const what = `Of ${LOGS} waiting logs of ${whole(JOBS)} jobs, those read before a failed task alerts`;
  result(what, String(read), ["under half", read < LOGS / 2]);
  await service.stop();
}
