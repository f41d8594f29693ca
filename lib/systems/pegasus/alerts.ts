import * as z from "zod";
import type { Notice } from "../../core/alert.ts";
import type { EntityRule } from "../../core/alert-rule.ts";
import { utcTime } from "../../util/wording.ts";
import { WORKFLOWS, type Workflow } from "./entities/workflow.ts";
import type { WorkflowDetail } from "./questions/answers.ts";
import { describeWorkflow } from "./questions/detail.ts";

const NODES_SHOWN = 3;
const STDERR_LINES = 5;

/** The run of DAGMan that failed, and when that was first seen. */
type Memory = { run: string; seen: number; told: boolean };

function noticeOf({ id, name, user, path, ended, failed, total, troubles, notices }: WorkflowDetail): Notice {
  const [first] = troubles;
  const stderr = first?.failedTasks[0]?.stderrTail.trim() || first?.stderrTail?.trim();
  return {
    subject: id,
    owner: user,
    title: "Workflow failed",
    summary: `${name}, ${failed} of ${total} nodes failed`,
    details: [
      `${path}${ended === null ? "" : ` ended ${utcTime(ended)}`}.`,
      ...notices,
      ...troubles.slice(0, NODES_SHOWN).map(({ node, why }) => `${node}: ${why}`),
    ],
    quotes: stderr ? [stderr.split("\n").slice(-STDERR_LINES).join("\n")] : [],
    command: `jobtrail workflow ${id}`,
  };
}

const options = { waitSeconds: z.number().min(0).default(120) };

/** Once for each run of DAGMan that fails. A sub-workflow's failure is its parent's to retry, or to fail by. */
export const workflowFailed: EntityRule<typeof options, Memory, Workflow> = {
  kind: "workflow-failed",
  onByDefault: false,
  options,
  watches: WORKFLOWS,
  async check(workflow, { dataset, host, now, options, memory }) {
    if (!workflow.shown || workflow.status !== "failed") return {};
    const run = workflow.runs.at(-1)?.id ?? String(workflow.runs.length);
    const known = memory?.run === run ? memory : { run, seen: Math.floor(now), told: false };
    if (known.told) return {};
    // The log that ends a run may come before the files that name the workflow and say why it failed.
    if (now < known.seen + options.waitSeconds) return { memory: known, wakeAt: known.seen + options.waitSeconds };
    const detail = await describeWorkflow(dataset, [host], workflow.id, { limit: 1 });
    // Its id is not in the index yet. Adding it there changes the workflow, which brings this rule back.
    if (!detail) return { memory: known };
    return { notices: detail.parent ? [] : [noticeOf(detail)], memory: { ...known, told: true } };
  },
};
