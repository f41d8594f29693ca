import { Option } from "commander";
import { compareText } from "../../lib/core/entity.ts";
import type { FileRecord } from "../../lib/core/file-record.ts";
import { JOB_STATES } from "../../lib/core/job.ts";
import type { RunSums } from "../../lib/core/job-aggregates.ts";
import type { Param } from "../../lib/core/params.ts";
import { hostsQuestion } from "../../lib/questions/hosts.ts";
import type { MachineSums, Report, SiteSeries, SiteSums, SiteTotals } from "../../lib/questions/report.ts";
import {
  isByOwner,
  REPORT_FILTERS,
  type ReportFilters,
  reportQuestion,
  reportSeriesQuestion,
} from "../../lib/questions/report.ts";
import { JOB_SYSTEMS } from "../../lib/systems/index.ts";
import { csvText } from "../../lib/util/csv.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { parseName } from "../options.ts";
import { hoursCell, timeCell } from "../output/cells.ts";
import { note, warn } from "../output/messages.ts";
import { type Column, tableText } from "../output/table.ts";
import type { View } from "../output/views.ts";
import { printAnswer } from "../output/views.ts";
import { optionOf, type Query, queryCommand } from "../query.ts";

const MACHINES_IN_TABLE = 5;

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
  { title: "CORE HOURS", cell: (row) => hoursCell(row.coreHours * 3600), right: true },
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

function reportView(machinesShown = MACHINES_IN_TABLE): View<Report> {
  return {
    *table(report) {
      yield* tableText(SITE_COLUMNS, siteRows(report));
      const failing = report.machines.filter(({ badRuns }) => badRuns > 0).slice(0, machinesShown);
      if (failing.length > 0) {
        yield "\nMachines with the most failed runs:\n";
        yield* tableText(MACHINE_COLUMNS, failing);
      }
      yield `\nJobs now: ${JOB_STATES.map((state) => `${report.counts[state]} ${state}`).join(", ")}\n`;
      if (report.counts.Wait > 0) yield `condor_q's "idle" is Wait plus Idle.\n`;
    },
    csv: (report) =>
      csvText<Partial<Omit<MachineSums, "site"> & SiteRow>>(
        ["level", "site", "machine", ...SUM_FIELDS, "sampleJobs", "coreHours"],
        [...siteRows(report), ...report.machines.map((row) => ({ level: "machine", ...row }))],
      ),
  };
}

function seriesView(zone: Zone): View<SiteSeries> {
  const rowsOf = ({ series }: SiteSeries) =>
    series.flatMap((step) => siteRows(step).map((row) => ({ from: step.from, to: step.to, ...row })));
  return {
    table: (answer) =>
      tableText<SiteRow & { from: number }>(
        [{ title: "FROM", cell: ({ from }) => timeCell(from, zone) }, ...SITE_COLUMNS],
        rowsOf(answer),
      ),
    csv: (answer) => csvText(["from", "to", "level", "site", ...SUM_FIELDS, "coreHours"], rowsOf(answer)),
  };
}

interface Flags {
  machines?: number;
  html?: string;
  watch?: boolean;
}

function warnOfNoJobLogs(files: readonly FileRecord[]): void {
  const systems = new Set(files.map(({ system }) => system));
  if (JOB_SYSTEMS.some((system) => systems.has(system))) return;
  if (systems.has("crab")) warn("CRAB tasks are not in this report: see `jobtrail tasks`");
  if (systems.has("pegasus")) warn("workflow nodes are not in this report: see `jobtrail workflows`");
}

/** `begin` is called between reading and printing. */
async function show(query: Query<Flags>, begin = () => {}): Promise<void> {
  const { machines, format, step } = query.options;
  if (step) {
    const series = await query.whole(reportSeriesQuestion);
    begin();
    return printAnswer(format, series, seriesView(query.zone));
  }
  const report = await query.whole(reportQuestion);
  if (!query.asksService) warnOfNoJobLogs((await query.reading()).files);
  begin();
  printAnswer(format, report, reportView(machines));
  if (format === "table" && isByOwner(query.options as ReportFilters))
    note("Machines are not listed for one user, group, account or queue.");
  const isEmpty = Object.values(report.counts).every((count) => count === 0);
  if (isEmpty && query.asksService && (await query.whole(hostsQuestion)).hosts.some(({ pending }) => pending > 0)) {
    warn("some uploads are not in the report yet: ask again when `jobtrail hosts` shows none pending");
  }
  if (format === "csv" && machines === undefined && report.machineCount > report.machines.length) {
    warn(`listed ${report.machines.length} of ${report.machineCount} machines; --machines asks for more`);
  }
}

export const define = queryCommand<Flags>({
  description:
    "Show good, failed and preempted work by site, and the machines with the most failed runs. " +
    "A run counts in the hour that it ended, so a window starts and ends on a whole hour.",
  asks: [reportQuestion, reportSeriesQuestion],
  localDays: true,
  options: [
    optionOf("machines", reportQuestion.params.machines as Param).conflicts("step"),
    new Option("--html <file>", "write the dashboard as one file, with all its views")
      .argParser(parseName)
      .conflicts([
        ...Object.keys(REPORT_FILTERS).filter((name) => name !== "from" && name !== "to"),
        "machines",
        "step",
        "format",
        "watch",
      ]),
    new Option("--watch", "show the report again whenever the logs change"),
  ],
  examples: [
    ["report job.log", "one log"],
    ["report runs/ --include '*.log' --format csv", "the logs in a folder, for a spreadsheet"],
    ["report runs/ --html report.html", "a page to send to a colleague"],
    ["report job.log --watch", "follow a log as it grows"],
    ["report --from 7d --site T2_US_MIT", "the last week at one site, from the service"],
  ],

  async run(query) {
    const { paths, options } = query;
    if (options.html)
      return (await import("../report-file.ts")).writeReportFile(options.html, query, query.params(reportQuestion));
    if (!options.watch) return show(query);
    return (await import("../watch.ts")).watch(paths, options, (begin) => show(query.withPaths(paths), begin));
  },
});
