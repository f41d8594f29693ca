import type { Command } from "commander";
import { type AlertFilters, type ListedAlert, matchesFilters } from "../../lib/core/alert.ts";
import { ALERT_KINDS } from "../../lib/questions/alerts/config.ts";
import { previewAlerts } from "../../lib/questions/alerts/preview.ts";
import { readAlertConfig } from "../../lib/service/alerts/config-file.ts";
import { askList } from "../ask.ts";
import { CommandError } from "../errors.ts";
import {
  choiceOption,
  parseName,
  type QueryOptions,
  withExamples,
  withLimit,
  withQueryOptions,
  zoneOf,
} from "../options.ts";
import { printAll } from "../output/stdout.ts";
import { printList } from "../output/views.ts";
import { alertsView, alertText } from "../views/alerts.ts";

type Options = QueryOptions & AlertFilters & { details?: boolean; alerts?: string };

async function alerts(paths: string[], options: Options): Promise<void> {
  if (options.alerts && paths.length === 0)
    throw new CommandError("--alerts needs paths: a service has its own config");
  const config = readAlertConfig(options.alerts);
  const parameters = { kind: options.kind, subject: options.subject, owner: options.owner };
  const pages = await askList<"alerts", ListedAlert>(paths, options, {
    name: "alerts",
    route: "/v1/alerts",
    parameters,
    async offline(reading) {
      const raised = await previewAlerts(reading, config, Date.now() / 1000);
      return { alerts: raised.filter((alert) => matchesFilters(alert, parameters)) };
    },
  });
  const zone = zoneOf(options);
  if (options.details && options.format === "table") {
    for await (const page of pages) printAll(page.map((alert) => alertText(alert, zone)));
  } else await printList(options.format, pages, alertsView(zone, paths.length === 0));
}

export function define(command: Command): void {
  withQueryOptions(command)
    .description("List the service's alerts, newest first. With paths, list those that the files would raise now.")
    .addOption(choiceOption("--kind <kind>", "only alerts of this kind", ALERT_KINDS))
    .option("--subject <name>", "only alerts about this, such as a task's name", parseName)
    .option("--owner <user>", "only alerts about this user's work", parseName)
    .option("--details", "show each alert in full, with its advice and command")
    .option("--alerts <file>", "with paths, the alert config to try", parseName)
    .action(alerts);
  withExamples(withLimit(command, "alerts"), [
    ["alerts --details --limit 5", "the last five alerts, and what to do about them"],
    ["alerts crab_projects --alerts alerts.json", "check a config file, and see what it would raise"],
  ]);
}
