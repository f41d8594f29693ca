import type {
  NodeDetail,
  Trouble,
  WorkflowAttempt,
  WorkflowNode,
  WorkflowTask,
} from "../../lib/systems/pegasus/questions/answers.ts";
import type { CapturedText } from "../../lib/systems/pegasus/text.ts";
import { csvText } from "../../lib/util/csv.ts";
import { printable } from "../../lib/util/printable.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { durationCell, timeCell } from "../output/cells.ts";
import { tableText } from "../output/table.ts";
import type { View } from "../output/views.ts";

const TAIL_LINES = 12;

export type Labelled = [label: string, value: string | number | null | false | undefined];

export function* labelledText(facts: readonly Labelled[], indent = ""): Generator<string> {
  const known = facts.filter(([, value]) => value || value === 0);
  const width = Math.max(...known.map(([label]) => label.length)) + 2;
  for (const [label, value] of known) yield `${indent}${label.padEnd(width)}${printable(String(value))}\n`;
}

const linesOf = (text: string): string[] => text.trimEnd().replaceAll("\t", "    ").split("\n");

function* tailText(title: string, text: string | null): Generator<string> {
  if (!text?.trim()) return;
  yield `  ${title}\n`;
  for (const line of linesOf(text).slice(-TAIL_LINES)) yield `${`  | ${printable(line)}`.trimEnd()}\n`;
}

const commandOf = (run: Pick<WorkflowTask, "executable" | "arguments">) =>
  [run.executable, run.arguments].filter(Boolean).join(" ");

export function* troubleText(trouble: Trouble): Generator<string> {
  const { node, attempt, cause, why, site, machine } = trouble;
  yield `\n${cause === "held" ? "Held" : "Failed"}: ${printable(node)}, attempt ${attempt}\n  ${printable(why)}\n`;
  const facts: Labelled[] = [
    ["Last state", trouble.lastState],
    ["Job", trouble.schedId],
    ["Site", [site, machine].filter(Boolean).join(", on ")],
    ["Submit file", trouble.submitFile],
    ["Output", trouble.stdoutFile],
    ["Error", trouble.stderrFile],
  ];
  yield* labelledText(facts, "  ");
  for (const task of trouble.failedTasks) {
    yield `  Task ${task.number}: ${printable(`${commandOf(task)}${task.cwd ? ` (in ${task.cwd})` : ""}`)}\n`;
    yield* tailText(`The end of task ${task.number}'s stdout:`, task.stdoutTail);
    yield* tailText(`The end of task ${task.number}'s stderr:`, task.stderrTail);
  }
  yield* tailText("The end of stderr:", trouble.stderrTail);
}

type AttemptRow = Pick<WorkflowNode, "state" | "outcome" | "site"> & Partial<WorkflowAttempt> & { node: string };

/** A node with no attempt gets a row too. */
function attemptRows(nodes: readonly WorkflowNode[]): AttemptRow[] {
  return nodes.flatMap(({ name: node, state, outcome, site, transformation, attempts }): AttemptRow[] =>
    attempts.length > 0
      ? attempts.map((attempt) => ({ node, ...attempt }))
      : [{ node, state, outcome, site, transformation }],
  );
}

export function attemptsTable(nodes: readonly WorkflowNode[], zone: Zone): Iterable<string> {
  const duration = (title: string, seconds: (row: AttemptRow) => number | null | undefined) => ({
    title,
    cell: (row: AttemptRow) => durationCell(seconds(row) ?? null),
    right: true,
    optional: true,
  });
  return tableText<AttemptRow>(
    [
      { title: "NODE", cell: (row) => row.node },
      { title: "TRY", cell: (row) => row.number },
      { title: "STATE", cell: (row) => row.state },
      { title: "OUTCOME", cell: (row) => (row.cause ? `failed (${row.cause})` : row.outcome) },
      { title: "EXIT", cell: (row) => row.main?.exitCode },
      { title: "JOB", cell: (row) => row.schedId },
      { title: "SITE", cell: (row) => row.site, optional: true },
      { title: "MACHINE", cell: (row) => row.machine, optional: true },
      { title: "STARTED", cell: (row) => timeCell(row.main?.start ?? null, zone) },
      duration("QUEUED", (row) => row.queueSeconds),
      duration("RAN", (row) => row.runSeconds),
      duration("TASKS", (row) => row.taskSeconds),
      duration("CPU", (row) => row.cpuSeconds),
      duration("POST", (row) => row.postSeconds),
    ],
    attemptRows(nodes),
  );
}

const ATTEMPT_FIELDS = [
  ...(["node", "number", "state", "lastState", "outcome", "cause", "schedId", "site", "machine", "submitted"] as const),
  ...([
    "started",
    "ended",
    "exitCode",
    "preExitCode",
    "postExitCode",
    "queueSeconds",
    "runSeconds",
    "postSeconds",
  ] as const),
  ...(["taskSeconds", "cpuSeconds", "cores", "transformation", "derivation", "executable", "arguments"] as const),
];

export function attemptsCsv(nodes: readonly WorkflowNode[]): Iterable<string> {
  const rows = attemptRows(nodes).map(({ pre, main, post, ...row }) => {
    const times = { started: main?.start, ended: main?.done };
    return { ...row, ...times, exitCode: main?.exitCode, preExitCode: pre?.exitCode, postExitCode: post?.exitCode };
  });
  return csvText(ATTEMPT_FIELDS, rows);
}

function* capturedText(title: string, captured: CapturedText | null, leftOut: string): Generator<string> {
  if (!captured?.text) return;
  yield `\n${title}${captured.truncated ? ` (its ${leftOut} was left out)` : ""}:\n`;
  for (const line of linesOf(captured.text)) yield `${printable(line)}\n`;
}

function* attemptText(attempt: NonNullable<NodeDetail["attempt"]>, zone: Zone): Generator<string> {
  yield `\nAttempt ${attempt.number}\n`;
  const facts: Labelled[] = [
    ["Transformation", attempt.transformation],
    ["Derivation", attempt.derivation],
    ["Command", commandOf(attempt)],
    ["Cores", attempt.cores],
    ["Time limit", durationCell(attempt.maxWallSeconds)],
    ["Remote user", attempt.remoteUser],
    ["Remote directory", attempt.remoteDirectory],
    ["Input", attempt.input],
    ["Output", attempt.stdoutFile ?? attempt.output],
    ["Error", attempt.stderrFile ?? attempt.error],
  ];
  yield* labelledText(facts, "  ");
  yield "\n";
  yield* tableText(
    [
      { title: "EVENT", cell: (event) => event.number },
      { title: "AT", cell: (event) => timeCell(event.at, zone) },
      { title: "STATE", cell: (event) => event.state },
      { title: "CODE", cell: (event) => event.code, optional: true },
      { title: "REASON", cell: (event) => event.reason, optional: true },
    ],
    attempt.events,
  );
  if (attempt.tasks.length > 0) {
    yield "\n";
    yield* tableText<WorkflowTask>(
      [
        { title: "TASK", cell: (task) => task.number },
        { title: "TRANSFORMATION", cell: (task) => task.transformation },
        { title: "SECONDS", cell: (task) => task.durationSeconds },
        {
          title: "EXIT",
          cell: (task) => task.failure ?? (task.signal === null ? task.exitCode : `signal ${task.signal}`),
        },
        { title: "COMMAND", cell: commandOf },
      ],
      attempt.tasks,
    );
  }
  yield* capturedText("Stdout", attempt.stdout, "end");
  yield* capturedText("Stderr", attempt.stderr, "start");
}

export function nodeView(zone: Zone): View<NodeDetail> {
  return {
    *table(node) {
      yield* attemptsTable([node], zone);
      if (node.subWorkflow) yield `\nIt runs the workflow ${printable(node.subWorkflow)}.\n`;
      if (node.trouble) yield `\nAttempt ${node.trouble.attempt}: ${printable(node.trouble.why)}\n`;
      if (node.attempt) yield* attemptText(node.attempt, zone);
    },
    csv: (node) => attemptsCsv([node]),
  };
}
