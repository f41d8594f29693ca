import type { ListedAlert } from "../../lib/core/alert.ts";
import { PLAIN } from "../../lib/service/alerts/markup.ts";
import { inFull } from "../../lib/service/alerts/messages.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { timeCell } from "../output/cells.ts";
import { printableLines } from "../output/text.ts";
import type { ListView } from "../output/views.ts";

function deliveryCell({ delivered, deliveries }: ListedAlert): string {
  if (delivered) return "yes";
  const missing = deliveries.filter(({ state }) => state !== "delivered");
  return (
    missing.map(({ channel, state, error }) => `${channel}: ${state}${error ? `, ${error}` : ""}`).join("; ") || "no"
  );
}

export function alertsView(zone: Zone, fromService: boolean): ListView<ListedAlert> {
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

export function alertText(alert: ListedAlert, zone: Zone): string {
  const text = inFull(alert, { markup: PLAIN, maxCharacters: Number.POSITIVE_INFINITY });
  return printableLines(`${timeCell(alert.at, zone)}  ${text.replaceAll("\n", "\n  ")}\n\n`);
}
