import { onTestFinished } from "vitest";
import { alertConfig } from "../../lib/questions/alerts/config.ts";
import { alertingOnOneMachine } from "../../lib/service/alerts/on-one-machine.ts";
import { HOUR, SUBMITTED } from "./crab.ts";
import { startService } from "./service.ts";

/** The service until the test ends, on a clock that only `pass` moves. `webhooks` are addresses by variable. */
export async function startAlerting(config = {}, webhooks = {}, start = SUBMITTED + 24 * HOUR) {
  let now = start;
  const published = [];
  const alerting = alertingOnOneMachine(alertConfig(config), webhooks);
  const service = await startService({
    now: () => now,
    alerting,
    subscribe: (topic) => topic.on("message", (message) => published.push(message)),
  });
  onTestFinished(service.stop);
  return {
    ...service,
    alerting,
    published,
    /** Moves the clock, and runs the scheduled call. */
    async pass(seconds: number) {
      now += seconds;
      await service.caughtUp();
    },
    /** Uploads and catches up. */
    async put(path: string, text: string, host = "lx", mtime = SUBMITTED + HOUR) {
      await service.upload(host, path, text, { mtime });
      await service.caughtUp();
    },
    alerts: (query = "") => service.all(`/v1/alerts?${query}`, "alerts"),
  };
}
