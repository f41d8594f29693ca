import { compareText } from "../../core/entity.ts";
import { type Finding, finding } from "../../core/finding.ts";
import { STATE_COUNTS } from "../../core/item-aggregates.ts";
import type { Sums } from "../../core/totals.ts";
import type { Examined, Scope } from "../../questions/diagnosis/jobs.ts";
import { recentDays, type Span, spanOf } from "../../questions/diagnosis/window.ts";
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
  const badput = await dataset.sheet(FAILED_ATTEMPTS, [host], span);
  if (badput.cells.size === 0) return [];
  const { cells } = await dataset.sheet(NODE_COUNTS, [host]);
  const candidates = [...badput.read()]
    .map(({ row: [key = ""], sums, sampleIds }) => ({ key, sums, sampleIds, nodes: cells.get(key)?.sums ?? {} }))
    .filter(
      ({ sums: { lost = 0, attempts = 0 }, nodes }) =>
        nodes.failed || lost >= LEAST.seconds || attempts >= LEAST.attempts,
    )
    .sort((a, b) => (b.sums.lost ?? 0) - (a.sums.lost ?? 0) || compareText(a.key, b.key));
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
export async function examineWorkflows(scope: Scope): Promise<Examined[]> {
  const { dataset, hosts, now } = scope;
  const counts = await dataset.sheet(STATE_COUNTS, hosts);
  if (![...counts.read()].some(({ row }) => row[0] === WORKFLOWS.name)) return [];
  const days = await recentDays(dataset, FAILED_ATTEMPTS, hosts, scope, (recent) => recent.length > 0);
  const span = spanOf(scope, days.length > 0 ? days.map(([day]) => day) : [now], now) as Span;
  const findings = await Promise.all(hosts.map((host) => findingsOf(scope, host, span)));
  return [{ system: "pegasus", ...span, findings: findings.flat() }];
}
