import { allEntries } from "../../core/dataset.ts";
import type { DigestScope, SystemDigest } from "../../core/digest.ts";
import { MAX_LIMIT } from "../../core/paging.ts";
import { sumOf } from "../../core/rows.ts";
import { shellWord } from "../../util/shell.ts";
import { count } from "../../util/wording.ts";
import { SYSTEM } from "./entities/support.ts";
import type { WorkflowRow } from "./entities/workflow.ts";
import type { WorkflowSummary } from "./questions/answers.ts";
import { listWorkflows } from "./questions/workflows.ts";

const CAUSES: Partial<Record<WorkflowSummary["outlook"], string>> = {
  failed: "Workflow failed",
  held: "Workflow has held nodes",
  stalled: "Workflow has stalled",
};

/** Of the workflows that run, or that ended in the period. */
export async function digestOfWorkflows(scope: DigestScope): Promise<SystemDigest | null> {
  const { dataset, hosts, now, from, to, owner } = scope;
  const keep = ({ status, ended }: WorkflowRow) =>
    status === "running" || (ended !== null && ended >= from && ended < to);
  const page = async (cursor: string | null) => {
    const { workflows, next } = await listWorkflows(dataset, hosts, { keep, cursor, limit: MAX_LIMIT }, now);
    return { entries: workflows, next };
  };
  const recent: WorkflowSummary[] = [];
  for await (const workflow of allEntries(page)) recent.push(workflow);
  const own = recent.filter(({ user }) => user === (owner ?? user));
  const unnamed = owner === undefined ? 0 : recent.filter(({ user }) => user === null).length;
  if (own.length + unnamed === 0) return null;

  const about = ({ host, id, name, user, started, ended, succeeded, total }: WorkflowSummary) => ({
    ...{ host, system: SYSTEM, name: id, owner: user, at: Math.floor(ended ?? started ?? from) },
    summary: `${id.startsWith(name) ? "" : `${name}, `}${succeeded} of ${count(total, "node")} succeeded`,
  });
  const finished = own.filter(({ outlook }) => outlook === "finished").map(about);
  const broken = own.flatMap((workflow) => {
    const cause = workflow.status === "removed" ? undefined : CAUSES[workflow.outlook];
    const command = `jobtrail workflow ${shellWord(workflow.id)}`;
    return cause ? { ...about(workflow), cause, advice: `${workflow.outlookReason}.`, command, needsPerson: true } : [];
  });
  const jobs = { jobsTotal: sumOf(own, ({ total }) => total), jobsFinished: sumOf(own, ({ succeeded }) => succeeded) };
  const message = `The logs name no user for ${count(unnamed, "workflow")}. Ask without --owner to see them.`;
  return {
    progress: {
      system: SYSTEM,
      noun: "workflow",
      total: own.length,
      finished: finished.length,
      ...jobs,
      period: null,
      before: null,
    },
    finished,
    broken,
    caveats: unnamed > 0 ? [{ kind: "no-users", host: null, message }] : [],
  };
}
