import type { Dataset } from "../../../core/dataset.ts";
import { listedFinish } from "../../../core/finish/outlook.ts";
import { JOB_STATES, zeroCounts } from "../../../core/job.ts";
import { type Paging, pageThrough } from "../../../core/paging.ts";
import type { Sums } from "../../../core/totals.ts";
import { NODE_COUNTS } from "../entities/node.ts";
import { WORKFLOWS, type WorkflowRow } from "../entities/workflow.ts";
import { workflowFinish } from "../finish.ts";
import { Lookups } from "../joins/lookups.ts";
import type { WorkflowStatus } from "../model/runs.ts";
import type { WorkflowSummary } from "./answers.ts";
import { parentOf } from "./lookup.ts";
import { plannedSize } from "./planned-size.ts";

export interface WorkflowFilters {
  status?: WorkflowStatus;
  /** Only those whose path begins so. */
  path?: string;
  /** Spares the reads that it takes to sum up the others. */
  keep?(row: WorkflowRow): boolean;
}

export interface WorkflowList {
  workflows: WorkflowSummary[];
  next: string | null;
}

function* noticesOf({ zoneErrorSeconds, error }: WorkflowRow, unreadParts: ReadonlySet<string>): Generator<string> {
  if (error) yield `DAGMan gave up: ${error}`;
  for (const part of unreadParts) yield `${part} was not read, so any nodes in it are missing from the total.`;
  if (zoneErrorSeconds === 0) return;
  const direction = zoneErrorSeconds > 0 ? "west" : "east";
  yield `The time zone setting is wrong: jobstate.log shows that the submit host is ${Math.abs(zoneErrorSeconds) / 3600} h ` +
    `further ${direction}. This workflow's times were corrected; those of its HTCondor jobs were not.`;
}

export async function summarize(
  lookups: Lookups,
  workflow: WorkflowRow,
  sums: Sums,
  now = Math.floor(Date.now() / 1000),
): Promise<WorkflowSummary> {
  const { id, name, key, status, exitCode, started, ended, wallSeconds, braindump, submitDirectory } = workflow;
  const counts = zeroCounts();
  for (const state of JOB_STATES) counts[state] = sums[state] ?? 0;
  const { size, unreadParts } = await plannedSize(lookups, workflow);
  const total = Math.max(
    size,
    JOB_STATES.reduce((sum, state) => sum + counts[state], 0),
  );
  const { succeeded = 0, failed = 0, retries = 0 } = sums;
  return {
    id,
    name,
    host: lookups.host,
    path: key,
    status,
    exitCode,
    started,
    ended,
    wallSeconds,
    counts,
    total,
    succeeded,
    failed,
    retries,
    progress: total === 0 ? null : succeeded / total,
    parent: await parentOf(lookups, workflow),
    rootId: braindump?.rootUuid ?? null,
    user: braindump?.user ?? null,
    submitHost: braindump?.submitHost ?? null,
    plannerVersion: braindump?.plannerVersion ?? null,
    planned: braindump?.planned ?? null,
    submitDirectory,
    notices: [...noticesOf(workflow, unreadParts)],
    skipped: sums.skipped ?? 0,
    ...listedFinish(await workflowFinish(lookups, workflow, sums, now)),
  };
}

/** Host by host, in path order. */
export async function listWorkflows(
  dataset: Dataset,
  hosts: readonly string[],
  { status, path, keep, ...paging }: WorkflowFilters & Paging = {},
  now?: number,
): Promise<WorkflowList> {
  const parts = hosts.map((host) => {
    const lookups = new Lookups(dataset, host);
    const page = async (after: string | null, limit: number) => {
      const { entries, next } = await dataset.rows(WORKFLOWS, host, { prefix: path, after, limit });
      return { entries: entries.map(({ row }) => ({ lookups, row })), next };
    };
    return { name: host, prefix: path, page, keyOf: ({ row }: { lookups: Lookups; row: WorkflowRow }) => row.key };
  });
  const { entries, next } = await pageThrough(
    parts,
    paging,
    ({ row }) => row.shown && row.status === (status ?? row.status) && (keep?.(row) ?? true),
  );
  const listedHosts = [...new Set(entries.map(({ lookups }) => lookups.host))];
  const counts = await dataset.totals(NODE_COUNTS, { hosts: listedHosts, by: ["host", "workflow"] });
  const sumsOf = new Map(counts.map(({ host, workflow, sums }) => [`${host}/${workflow}`, sums]));
  const summaries = entries.map(({ lookups, row }) =>
    summarize(lookups, row, sumsOf.get(`${lookups.host}/${row.key}`) ?? {}, now),
  );
  return { workflows: await Promise.all(summaries), next };
}
