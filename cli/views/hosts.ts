import { HOST_STATUS, type HostStatus } from "../../lib/core/activity.ts";
import { namesOf } from "../../lib/core/schema.ts";
import { hostsQuestion } from "../../lib/questions/hosts.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { durationCell, timeCell } from "../output/cells.ts";
import type { ListView } from "../output/views.ts";
import { queryCommand } from "../query.ts";

function hostsView(zone: Zone, now: number): ListView<HostStatus> {
  return {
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
    fields: namesOf(HOST_STATUS),
  };
}

export const define = queryCommand({
  description: "List the hosts that the service knows. PENDING is 0 when every upload seen is in the report.",
  asks: [hostsQuestion],
  serviceOnly: true,
  examples: [["hosts", "see whether a host has stopped uploading"]],
  run: (query) => query.printList(hostsQuestion, hostsView(query.zone, Date.now() / 1000)),
});
