import type { Scope } from "../../core/dataset.ts";
import type { Examined } from "../../core/finding.ts";
import { type Finding, finding } from "../../core/finding.ts";
import { STATE_COUNTS } from "../../core/item-aggregates.ts";
import { sampleIdsOf } from "../../core/rows.ts";
import { type Sums, totalOf } from "../../core/totals.ts";
import { recentDays, type Span, spanOf } from "../../core/window.ts";
import { inParallel } from "../../util/concurrency.ts";
import { count, duration } from "../../util/wording.ts";
import { NODE_COUNTS } from "./entities/node.ts";
import { WORKFLOWS, type Workflow } from "./entities/workflow.ts";
import { FAILED_ATTEMPTS } from "./model/failed-attempts.ts";

/** Retries that worked are worth a finding only when they took long or were many. */
const LEAST = { seconds: 3600, attempts: 5 };
const WORKFLOWS_PER_HOST = 100;

function describe(host: string, workflow: Workflow, badput: Sums, nodes: Sums, sampleJobs: string[]): Finding {
  const { id, name, status, braindump } = workflow;
  const { attempts = 0, lost = 0 } = badput;
  const { failed = 0 } = nodes;
  const outcome = failed > 0 ? `The last attempt failed in ${count(failed, "node")}.` : "Each node was tried again.";
  return finding({
    kind: "workflow-badput",
    subject: name,
    host,
    system: "pegasus",
    identity: [host, id],
    secondsLost: lost,
    summary: `${count(attempts, "attempt")} failed, having run for ${duration(lost)}. ${outcome}`,
    evidence: {
      workflow: id,
      status,
      user: braindump?.user ?? null,
      failedAttempts: attempts,
      failedNodes: failed,
      command: `jobtrail workflow ${id}`,
    },
    sampleJobs,
    advice:
      failed > 0
        ? "Read why the nodes failed, mend that, and submit the workflow again: it goes on from its rescue file."
        : "Read why the first attempts failed. Retries hide the cause, and take its time again at every run.",
  });
}

async function findingsOf({ dataset }: Scope, host: string, span: Span): Promise<Finding[]> {
  const selection = { hosts: [host], by: ["workflow"] } as const;
  const badput = await dataset.totals(FAILED_ATTEMPTS, { ...selection, window: span });
  if (badput.length === 0) return [];
  const nodeSums = new Map((await dataset.totals(NODE_COUNTS, selection)).map((row) => [row.workflow, row.sums]));
  const candidates = badput
    .map((row) => ({
      key: row.workflow,
      sums: row.sums,
      sampleIds: sampleIdsOf([row]),
      nodes: nodeSums.get(row.workflow) ?? totalOf(NODE_COUNTS),
    }))
    .filter(
      ({ sums: { lost, attempts }, nodes }) => nodes.failed || lost >= LEAST.seconds || attempts >= LEAST.attempts,
    )
    .sort((a, b) => b.sums.lost - a.sums.lost);
  const findings = await inParallel(
    candidates.slice(0, WORKFLOWS_PER_HOST),
    async ({ key, sums, nodes, sampleIds }) => {
      const [workflow] = await dataset.items(WORKFLOWS, host, key);
      return workflow?.shown ? [describe(host, workflow, sums, nodes, sampleIds)] : [];
    },
  );
  return findings.flat();
}

/** The workflows that lost the most time to failed attempts. */
export async function examineWorkflows(scope: Scope): Promise<Examined | null> {
  const { dataset, hosts, now } = scope;
  if ((await dataset.totals(STATE_COUNTS, { hosts, where: { type: WORKFLOWS.name } })).length === 0) return null;
  const days = await recentDays(dataset, FAILED_ATTEMPTS, { hosts }, scope);
  const span = spanOf(scope, days.length > 0 ? days : [now], now) as Span;
  const findings = await Promise.all(hosts.map((host) => findingsOf(scope, host, span)));
  return { system: "pegasus", ...span, findings: findings.flat() };
}
