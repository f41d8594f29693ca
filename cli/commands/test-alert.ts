import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import type { Alert, Delivery } from "../../lib/core/alert.ts";
import { listedAlerts } from "../../lib/service/alerts/list.ts";
import { alertKey, channelStates, getAlerts, storeAlert } from "../../lib/service/alerts/store.ts";
import { testAlert } from "../../lib/service/alerts/test-alert.ts";
import type { Database } from "../../lib/service/store/table.ts";
import { onService, openTarget, type TargetOptions, withTarget } from "../admin/target.ts";
import { CommandError, EXIT } from "../errors.ts";
import { parseName, withExamples } from "../options.ts";
import { note } from "../output/messages.ts";
import { printAll } from "../output/stdout.ts";
import { type Column, tableText } from "../output/table.ts";

/** Two runs of the report function on AWS. */
const PATIENCE_SECONDS = 150;
const POLL_MS = 500;

const COLUMNS: Column<Delivery>[] = [
  { title: "CHANNEL", cell: (delivery) => delivery.channel },
  { title: "STATE", cell: (delivery) => delivery.state },
  { title: "LAST ERROR", cell: (delivery) => delivery.error, optional: true },
];

/** Waits until each channel has taken the alert, or has failed since it was stored: an older error may be mended. */
async function send(database: Database, alert: Alert): Promise<Delivery[]> {
  const before = await channelStates(database);
  await storeAlert(database, alert);
  note("The alert is stored. Waiting for the service's next run to send it.");
  for (const deadline = Date.now() + PATIENCE_SECONDS * 1000; ; await sleep(POLL_MS)) {
    const states = await channelStates(database);
    const [stored] = await getAlerts(database, [alertKey(alert)]);
    const [{ deliveries = [] } = {}] = await listedAlerts(database, stored ? [stored.body] : []);
    const isTried = ({ channel, state }: Delivery) =>
      state !== "pending" || (states.get(channel)?.body.failures ?? 0) > (before.get(channel)?.body.failures ?? 0);
    if ((deliveries.length > 0 && deliveries.every(isTried)) || Date.now() > deadline) return deliveries;
  }
}

function test(options: TargetOptions & { host?: string; owner?: string }): Promise<void> {
  return onService(openTarget(options), async (deployment) => {
    const deliveries = await send(deployment, testAlert(Date.now() / 1000, options));
    if (deliveries.length === 0) throw new CommandError("the service has not picked up the alert", EXIT.service);
    printAll(tableText(COLUMNS, deliveries));
    if (deliveries.some(({ state }) => state !== "delivered")) process.exitCode = EXIT.no;
  });
}

export function define(command: Command): void {
  withTarget(command)
    .description("Send a test alert through the service, and show what each channel made of it.")
    .option("--host <name>", "route it as an alert of this host (default: to every channel)", parseName)
    .option("--owner <user>", "route it as an alert about this user's task", parseName)
    .action(test);
  withExamples(command, [
    ["test-alert --data ~/.jobtrail", "try every channel of a running jobtrail serve"],
    ["test-alert --stack Jobtrail --host lxplus --owner alice", "see where alice's alerts go on AWS"],
  ]);
}
