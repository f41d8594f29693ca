import type { Job, JobRow, Run, StateChange } from "../../lib/core/job.ts";
import type { JobDetail } from "../../lib/questions/jobs.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { durationCell, timeCell } from "../output/cells.ts";
import { csvText } from "../output/csv.ts";
import { type Column, tableText } from "../output/table.ts";
import { printable } from "../output/text.ts";
import type { ListView, View } from "../output/views.ts";

/** Written as an object so that the compiler notices a field that is missing. */
const JOB_FIELDS = Object.keys({
  host: 0,
  system: 0,
  id: 0,
  state: 0,
  since: 0,
  exitCode: 0,
  exitSignal: 0,
  submitted: 0,
  started: 0,
  ended: 0,
  starts: 0,
  site: 0,
  machine: 0,
  user: 0,
  group: 0,
  account: 0,
  queue: 0,
  name: 0,
  dagNode: 0,
  holdReason: 0,
  holdCode: 0,
  holdSubcode: 0,
  imageSizeKb: 0,
  memoryUsedMb: 0,
  memoryRequestedMb: 0,
  cpusUsed: 0,
  cpusRequested: 0,
  cpuSeconds: 0,
  queuedSeconds: 0,
  runningSeconds: 0,
  heldSeconds: 0,
  gpusRequested: 0,
  waitReason: 0,
  estimatedStart: 0,
} satisfies Record<keyof JobRow, 0>) as (keyof JobRow)[];

const RUN_FIELDS = [
  "site",
  "machine",
  "start",
  "end",
  "outcome",
  "seconds",
  "waitedSeconds",
  "exitCode",
  "exitSignal",
  "imageSizeKb",
] as const;

function exitCell({ exitCode, exitSignal }: Pick<Run, "exitCode" | "exitSignal">): string | null {
  return exitSignal === null ? (exitCode?.toString() ?? null) : `signal ${exitSignal}`;
}

function usageCell(used: number | null, requested: number | null): string | null {
  const parts = [used === null ? [] : `${used} used`, requested === null ? [] : `${requested} requested`].flat();
  return parts.join(", ") || null;
}

export function jobsView(zone: Zone, showHost: boolean): ListView<JobRow> {
  const columns: Column<JobRow>[] = [
    { title: "ID", cell: (job) => job.id },
    { title: "STATE", cell: (job) => job.state },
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
  return { name: "jobs", columns, fields: JOB_FIELDS };
}

function* jobText(job: Job, zone: Zone): Generator<string> {
  const holdCode = job.holdCode === null ? "" : ` (code ${job.holdCode}, subcode ${job.holdSubcode ?? 0})`;
  const facts = {
    Job: `${job.id} (${job.system} on ${job.host})`,
    State: `${job.state} since ${timeCell(job.since, zone)}`,
    Exit: exitCell(job),
    Name: job.name,
    "DAG node": job.dagNode,
    User: job.user,
    Group: job.group,
    Account: job.account,
    Queue: job.queue,
    Submitted: timeCell(job.submitted, zone),
    "Time queued": durationCell(job.queuedSeconds),
    "Time running": durationCell(job.runningSeconds),
    "Time held": durationCell(job.heldSeconds || null),
    "Last hold": `${job.holdReason ?? ""}${holdCode}`.trim() || null,
    "Memory MB": usageCell(job.memoryUsedMb, job.memoryRequestedMb),
    Cores: usageCell(job.cpusUsed, job.cpusRequested),
    "CPU time": durationCell(job.cpuSeconds),
    Files: job.files.join(", "),
  };
  for (const [label, value] of Object.entries(facts)) if (value) yield `${label.padEnd(14)}${printable(value)}\n`;
  const runColumns: Column<Run>[] = [
    { title: "RUN STARTED", cell: (run) => timeCell(run.start, zone) },
    { title: "ENDED", cell: (run) => timeCell(run.end, zone) },
    { title: "RUN TIME", cell: (run) => durationCell(run.end === null ? null : run.seconds), right: true },
    { title: "OUTCOME", cell: (run) => run.outcome },
    { title: "EXIT", cell: exitCell },
    { title: "SITE", cell: (run) => run.site },
    { title: "MACHINE", cell: (run) => run.machine },
  ];
  const changeColumns: Column<StateChange>[] = [
    { title: "AT", cell: (change) => timeCell(change.at, zone) },
    { title: "STATE", cell: (change) => change.state },
  ];
  if (job.runs.length > 0) yield* ["\n", ...tableText(runColumns, job.runs)];
  yield* ["\n", ...tableText(changeColumns, job.changes)];
}

export function jobView(zone: Zone): View<JobDetail> {
  return {
    *table(job) {
      yield* jobText(job, zone);
      for (const earlier of job.earlier.toReversed()) {
        yield "\nAn earlier job had the same id:\n\n";
        yield* jobText(earlier, zone);
      }
    },
    csv: ({ host, system, id, runs }) =>
      csvText(
        ["host", "system", "id", ...RUN_FIELDS],
        runs.map((run) => ({ host, system, id, ...run })),
      ),
  };
}
