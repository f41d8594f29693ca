import { compareText } from "../../lib/core/entity.ts";
import { JOB_STATES } from "../../lib/core/job.ts";
import type { RunSums } from "../../lib/core/job-aggregates.ts";
import type { MachineSums, Report, SiteSeries, SiteSums, SiteTotals } from "../../lib/questions/report.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { hoursCell, timeCell } from "../output/cells.ts";
import { csvText } from "../output/csv.ts";
import { type Column, tableText } from "../output/table.ts";
import type { View } from "../output/views.ts";

export const MACHINES_IN_TABLE = 5;

type SiteRow = SiteSums & { level: string; site: string | null };

const SUM_FIELDS = [
  "goodJobs",
  "goodSeconds",
  "badJobs",
  "badRuns",
  "badSeconds",
  "preemptedSeconds",
  "evictedSeconds",
  "heldSeconds",
  "removedSeconds",
  "preemptedRuns",
  "avgImageSizeMb",
] as const;

function hours(title: string, field: keyof RunSums): Column<RunSums> {
  return { title, cell: (row) => hoursCell(row[field]), right: true };
}

function count(title: string, field: keyof RunSums): Column<RunSums> {
  return { title, cell: (row) => row[field], right: true };
}

const SITE_COLUMNS: readonly Column<SiteRow>[] = [
  { title: "SITE", cell: (row) => row.site ?? "TOTAL" },
  count("GOOD JOBS", "goodJobs"),
  hours("GOOD HOURS", "goodSeconds"),
  count("FAILED JOBS", "badJobs"),
  count("FAILED RUNS", "badRuns"),
  hours("FAILED HOURS", "badSeconds"),
  hours("PREEMPTED HOURS", "preemptedSeconds"),
  { title: "MEAN IMAGE MB", cell: (row) => row.avgImageSizeMb?.toFixed(1), right: true },
];

const MACHINE_COLUMNS: readonly Column<MachineSums>[] = [
  { title: "MACHINE", cell: (row) => row.machine },
  { title: "SITE", cell: (row) => row.site },
  count("FAILED RUNS", "badRuns"),
  hours("FAILED HOURS", "badSeconds"),
  count("GOOD JOBS", "goodJobs"),
  { title: "SAMPLE JOBS", cell: (row) => row.sampleJobs.join(" ") },
];

/** The total, then the sites. They are sorted here, as an object puts names that look like numbers first. */
function siteRows({ total, sites }: SiteTotals): SiteRow[] {
  const rows = Object.entries(sites).map(([site, sums]) => ({ level: "site", site, ...sums }));
  rows.sort((a, b) => b.goodJobs - a.goodJobs || compareText(a.site, b.site));
  return [{ level: "total", site: null, ...total }, ...rows];
}

export function reportView(machinesShown = MACHINES_IN_TABLE): View<Report> {
  return {
    *table(report) {
      yield* tableText(SITE_COLUMNS, siteRows(report));
      const failing = report.machines.filter(({ badRuns }) => badRuns > 0).slice(0, machinesShown);
      if (failing.length > 0) {
        yield "\nMachines with the most failed runs:\n";
        yield* tableText(MACHINE_COLUMNS, failing);
      }
      yield `\nJobs now: ${JOB_STATES.map((state) => `${report.counts[state]} ${state}`).join(", ")}\n`;
    },
    csv: (report) =>
      csvText<Partial<Omit<MachineSums, "site"> & SiteRow>>(
        ["level", "site", "machine", ...SUM_FIELDS, "sampleJobs"],
        [...siteRows(report), ...report.machines.map((row) => ({ level: "machine", ...row }))],
      ),
  };
}

export function seriesView(zone: Zone): View<SiteSeries> {
  const rowsOf = ({ series }: SiteSeries) =>
    series.flatMap((step) => siteRows(step).map((row) => ({ from: step.from, to: step.to, ...row })));
  return {
    table: (answer) =>
      tableText<SiteRow & { from: number }>(
        [{ title: "FROM", cell: ({ from }) => timeCell(from, zone) }, ...SITE_COLUMNS],
        rowsOf(answer),
      ),
    csv: (answer) => csvText(["from", "to", "level", "site", ...SUM_FIELDS], rowsOf(answer)),
  };
}
