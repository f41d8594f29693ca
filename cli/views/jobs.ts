import { namesOf } from "../../lib/core/schema.ts";
import { jobsQuestion, LISTED_JOB, type ListedJobRow } from "../../lib/questions/jobs.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { durationCell, exitCell, timeCell } from "../output/cells.ts";
import type { Column } from "../output/table.ts";
import type { ListView } from "../output/views.ts";
import { queryCommand } from "../query.ts";

function jobsView(zone: Zone, showHost: boolean): ListView<ListedJobRow> {
  const columns: Column<ListedJobRow>[] = [
    { title: "ID", cell: (job) => job.id },
    { title: "STATE", cell: (job) => job.state },
    { title: "OUTCOME", cell: (job) => job.outcome, optional: true },
    { title: "EXIT", cell: exitCell },
    { title: "SUBMITTED", cell: (job) => timeCell(job.submitted, zone) },
    { title: "SINCE", cell: (job) => timeCell(job.since, zone) },
    { title: "STARTS", cell: (job) => job.starts },
    { title: "RUN TIME", cell: (job) => durationCell(job.runningSeconds), right: true },
    { title: "SITE", cell: (job) => job.site, optional: true },
    { title: "USER", cell: (job) => job.user, optional: true },
    { title: "NAME", cell: (job) => job.dagNode ?? job.name, optional: true },
    { title: "HOLD REASON", cell: (job) => (job.state === "Held" ? job.holdReason : null), optional: true },
  ];
  if (showHost) columns.unshift({ title: "HOST", cell: (job) => job.host });
  return { name: "jobs", columns, fields: namesOf(LISTED_JOB) };
}

export const define = queryCommand({
  description:
    "List jobs by host, system and id. JSON and CSV have more fields than the table. " +
    `Wait and Idle jobs are both queued: condor_q's "idle" is Wait plus Idle.`,
  asks: [jobsQuestion],
  limit: "jobs",
  examples: [
    ["jobs job.log --state Held", "what is held, and why"],
    ["jobs runs/ --outcome failed --format csv", "the jobs that failed, for a spreadsheet"],
    ["jobs --host submit1 --order desc --limit 20", "a host's newest jobs, from the service"],
    ["jobs accounting/ --user ann --from 2025-03-01 --format csv", "one user's jobs since a date"],
  ],
  run: (query) => query.printList(jobsQuestion, jobsView(query.zone, query.showsHosts)),
});
