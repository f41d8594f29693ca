import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { alertConfig } from "../../lib/questions/alerts/config.ts";
import { alertingOnOneMachine } from "../../lib/service/alerts/on-one-machine.ts";
import { filesUnder, ROOT } from "../../scripts/build/paths.ts";
import { startService } from "./service.ts";

/** Soon after the newest example. */
export const NOW = Date.UTC(2026, 11, 25, 12) / 1000;

const EVERY_RULE = { rules: { findings: { enabled: true }, "workflow-failed": { enabled: true, waitSeconds: 0 } } };

/** The service at `NOW` with every rule on. Each folder of examples/ is a host. */
export async function serveExamples() {
  const clock = { now: NOW };
  const alerting = alertingOnOneMachine(alertConfig(EVERY_RULE), {});
  const service = await startService({ now: () => clock.now, alerting });
  for (const host of readdirSync(join(ROOT, "examples")).filter((name) => !name.includes("."))) {
    for (const file of filesUnder(`examples/${host}`)) {
      const path = relative(`examples/${host}`, file);
      await service.upload(host, path, readFileSync(join(ROOT, file)), { timezone: "UTC", mtime: NOW });
    }
  }
  await service.caughtUp();
  return { ...service, clock };
}
