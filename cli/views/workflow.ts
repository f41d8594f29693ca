import { Option } from "commander";
import { JOB_STATES } from "../../lib/core/job.ts";
import { found, orNull } from "../../lib/core/question.ts";
import { topmostWorkflow } from "../../lib/systems/pegasus/describe.ts";
import type { Breakdown, Statistics, Tally, WorkflowDetail } from "../../lib/systems/pegasus/questions/answers.ts";
import { workflowNodeQuestion, workflowQuestion } from "../../lib/systems/pegasus/questions/index.ts";
import type { NodeFilters } from "../../lib/systems/pegasus/questions/nodes.ts";
import { plural } from "../../lib/util/printable.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { CommandError } from "../errors.ts";
import { parseName } from "../options.ts";
import { durationCell, timeCell } from "../output/cells.ts";
import { warn } from "../output/messages.ts";
import { tableText } from "../output/table.ts";
import type { View } from "../output/views.ts";
import { printAnswer } from "../output/views.ts";
import { queryCommand } from "../query.ts";
import { readLogs } from "../read.ts";
import { attemptsCsv, attemptsTable, type Labelled, labelledText, nodeView, troubleText } from "./workflow-nodes.ts";

type Detail = Omit<WorkflowDetail, "next">;

function headText(workflow: Detail, zone: Zone): Iterable<string> {
  const { total, counts, exitCode, parent, runs } = workflow;
  const share = (count: number, word: string) => `${count} ${word} (${((100 * count) / total).toFixed(1)}%)`;
  const shares = [
    share(workflow.succeeded, "succeeded") + (workflow.skipped > 0 ? `, ${workflow.skipped} of them by PRE_SKIP` : ""),
    share(workflow.failed, "failed"),
    share(counts.Held, "held"),
    share(workflow.unsubmitted, "unsubmitted"),
  ];
  const states = JOB_STATES.filter((state) => counts[state] > 0).map((state) => `${counts[state]} ${state}`);
  return labelledText([
    ["Workflow", `${workflow.name} (${workflow.id})`],
    ["Path", `${workflow.path} on ${workflow.host}`],
    ["Parent", parent && `${parent.id ?? "unknown"}, as its node ${parent.node}`],
    ["Status", `${workflow.status}${exitCode ? `: DAGMan exited with ${exitCode}` : ""}`],
    ["Started", timeCell(workflow.started, zone)],
    ["Ended", timeCell(workflow.ended, zone)],
    [
      "Wall time",
      workflow.wallSeconds !== null &&
        `${durationCell(workflow.wallSeconds)} in ${plural(runs.length, "run")} of DAGMan`,
    ],
    ["Nodes", total > 0 && `${total}: ${shares.join(", ")}`],
    ["States", states.join(", ")],
    ...workflow.children.map(
      ({ id, name, node, status }): Labelled => ["Child", `${name} (${id}), ${status}, run by ${node}`],
    ),
  ]);
}

const secondsCell = (seconds: number | null) => seconds?.toFixed(2);

function breakdownText(title: string, rows: readonly Breakdown[]): Iterable<string> {
  const seconds = (name: string, field: keyof Breakdown & `${string}Seconds`) => ({
    title: name,
    cell: (row: Breakdown) => secondsCell(row[field]),
    right: true,
    optional: true,
  });
  return tableText<Breakdown>(
    [
      { title, cell: (row) => row.name },
      { title: "RUNS", cell: (row) => row.count },
      { title: "FAILED", cell: (row) => row.failed },
      { title: "RETRIES", cell: (row) => row.retries },
      seconds("MIN S", "minSeconds"),
      seconds("MAX S", "maxSeconds"),
      seconds("MEAN S", "meanSeconds"),
      seconds("TOTAL S", "totalSeconds"),
      seconds("BADPUT S", "badputSeconds"),
      seconds("CPU S", "cpuSeconds"),
    ],
    rows,
  );
}

function* statisticsText(statistics: Statistics): Generator<string> {
  const { tasks, jobs, subWorkflows, transformations, sites } = statistics;
  yield "\n";
  yield* tableText<Tally & { type: string }>(
    [
      { title: "TYPE", cell: (row) => row.type },
      { title: "SUCCEEDED", cell: (row) => row.succeeded },
      { title: "FAILED", cell: (row) => row.failed },
      { title: "INCOMPLETE", cell: (row) => row.incomplete },
      { title: "TOTAL", cell: (row) => row.total },
      { title: "RETRIES", cell: (row) => row.retries },
      { title: "TOTAL+RETRIES", cell: (row) => row.totalWithRetries },
    ],
    [
      { type: "Tasks", ...tasks },
      { type: "Jobs", ...jobs },
      { type: "Sub-workflows", ...subWorkflows },
    ],
  );
  yield "\n";
  yield* labelledText([
    [
      "Job wall time",
      `${secondsCell(statistics.jobSeconds)} s; ${statistics.submitSideJobSeconds} s as seen from the submit side`,
    ],
    [
      "Badput",
      `${secondsCell(statistics.badputSeconds)} s; ${statistics.submitSideBadputSeconds} s as seen from the submit side`,
    ],
  ]);
  if (transformations.length > 0) yield* ["\n", ...breakdownText("TRANSFORMATION", transformations)];
  if (sites.some(({ name }) => name !== null)) yield* ["\n", ...breakdownText("SITE", sites)];
}

function workflowView(zone: Zone, listsNodes: boolean): View<Detail> {
  return {
    *table(workflow) {
      if (listsNodes) {
        yield* attemptsTable(workflow.nodes, zone);
        for (const { trouble } of workflow.nodes) if (trouble) yield* troubleText(trouble);
        return;
      }
      yield* headText(workflow, zone);
      yield* statisticsText(workflow.statistics);
      for (const trouble of workflow.troubles) yield* troubleText(trouble);
      const more = workflow.failed + workflow.counts.Held - workflow.troubles.length;
      if (more > 0)
        yield `\n${plural(more, "more node")} failed or held: --outcome failed and --state Held show them all.\n`;
    },
    csv: ({ nodes }) => attemptsCsv(nodes),
  };
}

export const define = queryCommand<NodeFilters & { nodes?: boolean; node?: string; attempt?: number }>({
  description: "Show one workflow: its statistics, and why each failed or held node is so.",
  asks: [workflowQuestion, workflowNodeQuestion],
  argument: ["<id>", "as `jobtrail workflows` lists it; or the workflow's folder"],
  options: [
    new Option("--nodes", "list every attempt of every node"),
    new Option("--node <name>", "show one node, with its events, tasks, stdout and stderr").argParser(parseName),
  ],
  examples: [
    ["workflow ./run0001", "how a run went, from its submit directory"],
    ["workflow ./run0001 --node align_ID0000002 --attempt 1", "what one attempt printed"],
    ["workflow survey-500 --outcome failed", "every failed node, from the service"],
  ],

  read: (paths, options) => readLogs(paths, { ...options, keepsText: true }),
  async run(given, idOrPath) {
    const { nodes, state, outcome, node, attempt, format } = given.options;
    const listsNodes = Boolean(nodes ?? state ?? outcome);
    if (attempt && !node) throw new CommandError("--attempt needs --node");
    if (node && listsNodes)
      throw new CommandError("--node shows one node, so it does not go with --nodes, --state or --outcome");
    // No id holds a slash or starts with a dot, and with no service an id alone would mean nothing.
    const isPath = /^\.|\/|^-$/.test(idOrPath) || (given.asksService && !process.env.JOBTRAIL_URL);
    const query = isPath ? given.withPaths([idOrPath, ...given.paths]) : given;
    const id = isPath
      ? found(topmostWorkflow(await query.reading())?.id, `found no workflow in ${query.paths.join(", ")}`)
      : idOrPath;
    if (node) {
      const detail = await orNull(query.whole(workflowNodeQuestion, { id, name: node }));
      return printAnswer(format, found(detail, `there is no node ${node} in a workflow ${id}`), nodeView(query.zone));
    }
    const limit = listsNodes || format !== "table" ? undefined : 1;
    const detail = found(
      await orNull(query.whole(workflowQuestion, { id, limit })),
      `there is no workflow ${id}; \`jobtrail workflows\` lists the ids`,
    );
    for (const notice of detail.notices) warn(notice);
    printAnswer(format, detail, workflowView(query.zone, listsNodes));
  },
});
