import type { Scope } from "../../core/dataset.ts";
import type { Member } from "../../core/finish/estimate.ts";
import { membersFromCounts } from "../../core/finish/from-counts.ts";
import { type Finish, finishOf, heldJobs, noDate, type Work } from "../../core/finish/outlook.ts";
import type { Sums } from "../../core/totals.ts";
import { inParallel } from "../../util/concurrency.ts";
import { count } from "../../util/wording.ts";
import { NODE_COUNTS, NODES, type NodeRow } from "./entities/node.ts";
import { WORKFLOWS, type Workflow, type WorkflowRow } from "./entities/workflow.ts";
import { Lookups } from "./joins/lookups.ts";
import { memberId } from "./paths.ts";

/** A larger workflow is forecast from its counts, and its nodes are not read. */
const MOST_NODES_READ = 2000;
/** With no news, a forecast moves on in steps of this many seconds, so that lists do not change with every look. */
const CLOCK_STEP = 300;

/** The nodes of DAGMan's present run. `members` leaves out those that are held or have failed for good. */
interface Nodes {
  members: Member[];
  held: number;
  failed: number;
  lastChange: number;
}

function nodesFromRows(workflow: Workflow, rows: readonly NodeRow[], start: number, at: number): Nodes {
  const waiting = { started: null, ended: null };
  const unnamed = Array<Member>(Math.max(0, (workflow.size ?? 0) - rows.length)).fill(waiting);
  const nodes: Nodes = { members: unnamed, held: 0, failed: 0, lastChange: start };
  for (const { state, since, outcome, declaration, attempts } of rows) {
    const tries = (attempts ?? []).filter((attempt) => attempt.since >= start);
    const changed = since !== null && since >= start && since <= at ? since : null;
    if (outcome === "succeeded" && (since ?? 0) < start) continue;
    const firstStart = tries.find(({ main }) => main?.start)?.main?.start ?? null;
    const started = firstStart !== null && firstStart <= at ? firstStart : null;
    nodes.lastChange = Math.max(nodes.lastChange, changed ?? started ?? start);
    const mayRetry = attempts !== null && tries.length <= (declaration.retries ?? workflow.settings.retries ?? 0);
    if (changed !== null && state === "Held") nodes.held++;
    else if (changed !== null && outcome === "failed" && !mayRetry) nodes.failed++;
    else nodes.members.push({ started, ended: outcome === "succeeded" ? changed : null });
  }
  return nodes;
}

function nodesFromCounts(sums: Sums, total: number, start: number, at: number): Nodes {
  const { succeeded: ended = 0, failed = 0, Held: held = 0, Running: running = 0 } = sums;
  const members = membersFromCounts(start, total - failed - held, [{ at, started: ended + running, ended }]);
  return { members, held, failed, lastChange: at };
}

const totalOf = (row: WorkflowRow, { Wait = 0, Idle = 0, Running = 0, Held = 0, Completed = 0, Removed = 0 }: Sums) =>
  Math.max(row.size ?? 0, Wait + Idle + Running + Held + Completed + Removed);

async function runningFinish(lookups: Lookups, row: WorkflowRow, sums: Sums, now: number): Promise<Finish> {
  const workflow = await lookups.item(WORKFLOWS, row.key);
  const start = workflow?.runs.findLast((run) => run.start !== null && run.start <= now)?.start ?? null;
  if (!workflow || start === null) return noDate("unknown", "No log shows that DAGMan has started");
  const total = totalOf(row, sums);
  const stepped = Math.max(start, now - (now % CLOCK_STEP));
  const read = async () => (await lookups.rows(NODES, memberId(row.key))).map((node) => node.row);
  const { members, held, failed, lastChange } =
    total > MOST_NODES_READ
      ? nodesFromCounts(sums, total, start, stepped)
      : nodesFromRows(
          workflow,
          (await read()).filter(({ state }) => state !== null),
          start,
          now,
        );
  const finish = finishOf({ at: Math.max(stepped, lastChange), submitted: start, members, walltime: 0 }, lastChange);
  if (failed > 0)
    return { ...finish, outlook: "failed", reason: `${count(failed, "node")} failed, with no retry left` };
  if (held > 0) return { ...finish, outlook: "held", reason: heldJobs(held, "node", null) };
  return finish.outlook === "finished" ? noDate("unknown", "DAGMan runs, but no known node is left") : finish;
}

/** `sums` are its row of `NODE_COUNTS`. */
export async function workflowFinish(lookups: Lookups, row: WorkflowRow, sums: Sums, now: number): Promise<Finish> {
  const { status, ended } = row;
  if (status === "running" || status === "planned" || (ended ?? now) > now)
    return runningFinish(lookups, row, sums, now);
  if (status === "failed" || status === "removed") {
    return noDate("failed", `DAGMan ${status === "failed" ? "failed" : "was removed"}, and must be submitted again`);
  }
  return noDate("finished", null);
}

/** The workflows that are named, or without `isNamed` those that run. */
export async function workflowsAsWork({ dataset, hosts, now }: Scope, isNamed?: (name: string) => boolean) {
  const works: Work[] = [];
  for (const host of hosts) {
    const lookups = new Lookups(dataset, host);
    const rows = (await lookups.rows(WORKFLOWS, "")).map(({ row }) => row);
    const isWanted = ({ id, name, status, ended }: WorkflowRow) =>
      isNamed ? isNamed(id) || isNamed(name) : status === "running" || (ended ?? now) > now;
    const wanted = rows.filter((row) => row.shown && (row.started ?? now) <= now && isWanted(row));
    if (wanted.length === 0) continue;
    const counts = await dataset.totals(NODE_COUNTS, { hosts: [host], by: ["workflow"] });
    const workOf = async (row: WorkflowRow): Promise<Work> => {
      const sums: Sums = counts.find(({ workflow }) => workflow === row.key)?.sums ?? {};
      const { succeeded = 0, failed = 0 } = sums;
      const jobs = { total: totalOf(row, sums), ended: succeeded + failed, failed };
      const finish = await workflowFinish(lookups, row, sums, now);
      return { host, name: row.id, user: row.braindump?.user ?? null, jobs, ...finish };
    };
    works.push(...(await inParallel(wanted, workOf, 8)));
  }
  return works;
}
