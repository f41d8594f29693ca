import { Option } from "commander";
import { filesClient } from "../../lib/client/files.ts";
import type { ListedAlert } from "../../lib/core/alert.ts";
import { alertsQuestion } from "../../lib/questions/alerts/alerts.ts";
import { PLAIN } from "../../lib/questions/alerts/markup.ts";
import { readAlertConfig } from "../../lib/service/alerts/config-file.ts";
import { inFull } from "../../lib/service/alerts/messages.ts";
import { printableLines } from "../../lib/util/printable.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { CommandError } from "../errors.ts";
import { parseName } from "../options.ts";
import { timeCell } from "../output/cells.ts";
import { printAll } from "../output/stdout.ts";
import type { ListView } from "../output/views.ts";
import { printList } from "../output/views.ts";
import { queryCommand } from "../query.ts";

function deliveryCell({ delivered, deliveries }: ListedAlert): string {
  if (delivered) return "yes";
  const missing = deliveries.filter(({ state }) => state !== "delivered");
  return (
    missing.map(({ channel, state, error }) => `${channel}: ${state}${error ? `, ${error}` : ""}`).join("; ") || "no"
  );
}

function alertsView(zone: Zone, fromService: boolean): ListView<ListedAlert> {
  return {
    name: "alerts",
    columns: [
      { title: "AT", cell: (alert) => (fromService ? timeCell(alert.at, zone) : null), optional: true },
      { title: "HOST", cell: (alert) => (fromService && alert.host) || null, optional: true },
      { title: "KIND", cell: (alert) => alert.kind },
      { title: "SUBJECT", cell: (alert) => alert.subject },
      { title: "SUMMARY", cell: (alert) => alert.summary },
      { title: "DELIVERED", cell: (alert) => (fromService ? deliveryCell(alert) : null), optional: true },
    ],
    fields: ["id", "kind", "host", "subject", "at", "delivered", "owner", "title", "cause", "summary", "command"],
  };
}

function alertText(alert: ListedAlert, zone: Zone): string {
  const text = inFull(alert, { markup: PLAIN, maxCharacters: Number.POSITIVE_INFINITY });
  return printableLines(`${timeCell(alert.at, zone)}  ${text.replaceAll("\n", "\n  ")}\n\n`);
}

export const define = queryCommand<{ details?: boolean; alerts?: string }>({
  description: "List the service's alerts, newest first. With paths, list those that the files would raise now.",
  asks: [alertsQuestion],
  limit: "alerts",
  options: [
    new Option("--details", "show each alert in full, with its advice and command"),
    new Option("--alerts <file>", "with paths, the alert config to try").argParser(parseName),
  ],
  examples: [
    ["alerts --details --limit 5", "the last five alerts, and what to do about them"],
    ["alerts crab_projects --alerts alerts.json", "check a config file, and see what it would raise"],
  ],

  async run(query) {
    const { options, zone, asksService } = query;
    if (options.alerts && asksService) throw new CommandError("--alerts needs paths: a service has its own config");
    const alertConfig = readAlertConfig(options.alerts);
    const client = asksService ? await query.client() : filesClient(await query.reading(), { alertConfig });
    const { alerts } = await client.whole(alertsQuestion, query.params(alertsQuestion));
    if (options.details && options.format === "table") printAll(alerts.map((alert) => alertText(alert, zone)));
    else await printList(options.format, [alerts], alertsView(zone, asksService));
  },
});
