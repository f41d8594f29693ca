import type { Job, Run, StateChange } from "../../lib/core/job.ts";
import { outcomeOf, RUN } from "../../lib/core/job.ts";
import { orNull } from "../../lib/core/question.ts";
import { isWaiting } from "../../lib/core/queue-events.ts";
import { namesOf } from "../../lib/core/schema.ts";
import { hostsQuestion } from "../../lib/questions/hosts.ts";
import type { JobDetail } from "../../lib/questions/jobs.ts";
import { jobQuestion } from "../../lib/questions/jobs.ts";
import { JOB_SYSTEMS } from "../../lib/systems/index.ts";
import { csvText } from "../../lib/util/csv.ts";
import { printable } from "../../lib/util/printable.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { CommandError } from "../errors.ts";
import { choiceOption } from "../options.ts";
import { durationCell, exitCell, timeCell } from "../output/cells.ts";
import { type Column, tableText } from "../output/table.ts";
import type { View } from "../output/views.ts";
import { printAnswer } from "../output/views.ts";
import { queryCommand } from "../query.ts";

const RUN_FIELDS = namesOf(RUN);

function usageCell(used: number | null, requested: number | null): string | null {
  const parts = [used === null ? [] : `${used} used`, requested === null ? [] : `${requested} requested`].flat();
  return parts.join(", ") || null;
}

/** A job's sums leave out the state that it is in. That counts up to the last listing that shows it, or else to now. */
function timeIn(job: Job & { lastListed?: number | null }, isInState: boolean, seconds: number | null, zone: Zone) {
  if (!isInState) return durationCell(seconds);
  const listed = job.lastListed && job.lastListed >= job.since ? job.lastListed : null;
  const sum = durationCell((seconds ?? 0) + Math.max(0, (listed ?? Date.now() / 1000) - job.since));
  return listed ? `${sum} by ${timeCell(listed, zone)}` : `${sum} so far`;
}

function* jobText(job: Job, zone: Zone): Generator<string> {
  const holdCode = job.holdCode === null ? "" : ` (code ${job.holdCode}, subcode ${job.holdSubcode ?? 0})`;
  const facts = {
    Job: `${job.id} (${job.system} on ${job.host})`,
    State: `${job.state} since ${timeCell(job.since, zone)}`,
    Outcome: outcomeOf(job),
    Exit: exitCell(job),
    Name: job.name,
    "DAG node": job.dagNode,
    User: job.user,
    Group: job.group,
    Account: job.account,
    Queue: job.queue,
    Submitted: timeCell(job.submitted, zone),
    "Time queued": timeIn(job, isWaiting(job.state), job.queuedSeconds, zone),
    "Waiting for": job.waitReason,
    "Est. start": job.estimatedStart === null ? null : `${timeCell(job.estimatedStart, zone)}, says the scheduler`,
    "Time running": timeIn(job, job.state === "Running", job.runningSeconds, zone),
    "Time held": timeIn(job, job.state === "Held", job.heldSeconds || null, zone),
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

function jobView(zone: Zone): View<JobDetail> {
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

export const define = queryCommand<{ system?: string; submitted?: string }>({
  description: "Show one job with each of its runs and state changes. CSV has one row for each run.",
  asks: [jobQuestion],
  argument: ["<id>", "such as 1234.0 or 4215033.server"],
  options: [choiceOption("--system <system>", "the job's batch system", JOB_SYSTEMS)],
  examples: [
    ["job 1234.7 job.log", "where a job ran, and how each run ended"],
    ["job 4215033.server --host pbs1", "the same from the service"],
  ],

  async run(query, id) {
    const { options } = query;
    const found: JobDetail[] = [];
    for (const { host } of (await query.whole(hostsQuestion)).hosts) {
      for (const system of JOB_SYSTEMS.filter((system) => system === (options.system ?? system))) {
        const job = await orNull(query.whole(jobQuestion, { host, system, id }));
        if (job) found.push(job);
      }
    }
    const [only, another] = found;
    if (!only)
      throw new CommandError(
        `there is no job ${id}${options.submitted ? " that was submitted then" : ""}; \`jobtrail jobs\` lists the ids`,
      );
    if (another) {
      const choices = found.map(({ host, system }) => `--host ${host} --system ${system}`);
      throw new CommandError(`${found.length} jobs have the id ${id}. Add one of: ${choices.join("; ")}`);
    }
    printAnswer(options.format, only, jobView(query.zone));
  },
});
