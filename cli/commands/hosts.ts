import type { Command } from "commander";
import type { HostStatus } from "../../lib/core/activity.ts";
import { servicePages } from "../ask.ts";
import { type QueryOptions, withExamples, withServiceOptions, zoneOf } from "../options.ts";
import { durationCell, timeCell } from "../output/cells.ts";
import { printList } from "../output/views.ts";

async function hosts(options: QueryOptions): Promise<void> {
  const [zone, now] = [zoneOf(options), Date.now() / 1000];
  await printList<HostStatus>(options.format, servicePages("hosts", "/v1/hosts", { host: options.host }), {
    name: "hosts",
    columns: [
      { title: "HOST", cell: (host) => host.host },
      { title: "LAST UPLOAD", cell: (host) => timeCell(host.lastUpload, zone) },
      {
        title: "AGO",
        cell: ({ lastUpload }) => lastUpload && durationCell(Math.max(0, now - lastUpload)),
        right: true,
      },
      { title: "PENDING", cell: (host) => host.pending },
      { title: "ZONE", cell: (host) => host.timezone, optional: true },
      { title: "SITE", cell: (host) => host.site, optional: true },
    ],
    fields: ["host", "lastUpload", "pending", "timezone", "site"],
  });
}

export function define(command: Command): void {
  withServiceOptions(command)
    .description("List the hosts that the service knows. PENDING is 0 when every upload seen is in the report.")
    .action(hosts);
  withExamples(command, [["hosts", "see whether a host has stopped uploading"]]);
}
