import { type Dataset, QueryError } from "../../../core/dataset.ts";
import type { JobState } from "../../../core/job.ts";
import { MAX_LIMIT, type Paging, pageThrough } from "../../../core/paging.ts";
import { NODES } from "../entities/node.ts";
import type { Outcome } from "../model/attempts.ts";
import { memberId } from "../paths.ts";
import type { NodeDetail, WorkflowNode } from "./answers.ts";
import { attemptView } from "./attempt.ts";
import { FileFinder, JobFileReader } from "./files.ts";
import { type FoundWorkflow, findWorkflow, workflowsAt } from "./lookup.ts";
import { firstThatFit, lastThatFit } from "./size.ts";
import { textOf, troubleOf } from "./trouble.ts";

const PAGE_BYTES = 2_000_000;
const NODE_BYTES = 500_000;
const LISTED_ATTEMPT_BYTES = 100_000;
const SINGLE_ATTEMPT_BYTES = 750_000;

export interface NodeFilters {
  state?: JobState;
  outcome?: Outcome;
}

/** Builds what is shown of one workflow's nodes. */
export class NodeViews {
  readonly finder: FileFinder;

  constructor(
    private readonly found: FoundWorkflow,
    reader = new JobFileReader(found.lookups),
  ) {
    this.finder = new FileFinder(reader, found.workflow);
  }

  async named(name: string): Promise<WorkflowNode | null> {
    return (await this.build(name))?.view ?? null;
  }

  /** In name order. A page is cut short where it would be too large. */
  async page({
    state,
    outcome,
    ...paging
  }: NodeFilters & Paging): Promise<{ nodes: WorkflowNode[]; next: string | null }> {
    const { lookups, workflow } = this.found;
    const prefix = memberId(workflow.key);
    const page = (after: string | null, limit: number) => {
      if (after !== null && !after.startsWith(prefix.slice(0, 200)))
        throw new QueryError("cursor belongs to another workflow");
      return lookups.dataset.rows(NODES, lookups.host, { prefix, after, limit });
    };
    const rowsFor = (asked: Paging) =>
      pageThrough(
        [{ name: "nodes", page, keyOf: ({ id }) => id }],
        asked,
        ({ row }) =>
          row.state !== null && row.state === (state ?? row.state) && row.outcome === (outcome ?? row.outcome),
      );
    const { entries, next } = await rowsFor({ ...paging, limit: paging.limit && Math.min(paging.limit, MAX_LIMIT) });
    const all = (await Promise.all(entries.map(({ row }) => this.named(row.name)))).filter((node) => node !== null);
    const nodes = firstThatFit(all, PAGE_BYTES);
    return {
      nodes,
      next: nodes.length === all.length ? next : (await rowsFor({ ...paging, limit: nodes.length })).next,
    };
  }

  async detail(name: string, number?: number): Promise<NodeDetail | null> {
    const built = await this.build(name);
    if (!built) return null;
    const { view, files, attemptAt } = built;
    const index = (number ?? view.attemptCount) - 1;
    const attempt = attemptAt(index, SINGLE_ATTEMPT_BYTES);
    if (!attempt && number !== undefined)
      throw new QueryError(`Node ${name} has no attempt ${number}: it has had ${view.attemptCount}`);
    const captured = async (file: Parameters<typeof textOf>[1]) =>
      file ? ((await textOf(this.found.lookups, file))?.captured ?? { text: "", truncated: false }) : null;
    const { output, error } = files.attempts[index] ?? {};
    return {
      ...view,
      attempt: attempt && { ...attempt, stdout: await captured(output), stderr: await captured(error) },
    };
  }

  private async build(name: string) {
    const { lookups, workflow } = this.found;
    const node = await lookups.item(NODES, memberId(workflow.key, name));
    if (!node?.state) return null;
    const files = await this.finder.filesOf(node, this.finder.reader.full);
    const submit = files.submit?.submit;
    const attemptAt = (index: number, maxBytes = LISTED_ATTEMPT_BYTES) => {
      const attempt = node.attempts[index];
      const context = { host: lookups.host, number: index + 1, submit, files: files.attempts[index] ?? {}, maxBytes };
      return attempt ? attemptView(attempt, context) : null;
    };
    const attempts = node.attempts.flatMap((_, index) => attemptAt(index) ?? []);
    const latest = attempts.at(-1);
    const submitFile = files.submit?.path ?? null;
    const view: WorkflowNode = {
      name,
      state: node.state,
      since: node.since,
      outcome: node.outcome,
      transformation: latest?.transformation ?? submit?.transformation ?? null,
      site: latest?.site ?? submit?.site ?? null,
      submitFile,
      retriesAllowed: node.declaration.retries ?? workflow.settings.retries ?? 0,
      subWorkflow: files.childDag ? ((await workflowsAt(lookups, files.childDag)).at(-1)?.id ?? null) : null,
      trouble: latest
        ? await troubleOf(lookups, { name, submitFile }, latest, files.attempts[attempts.length - 1] ?? {})
        : null,
      attemptCount: attempts.length,
      attempts: lastThatFit(attempts, NODE_BYTES),
    };
    return { view, files, attemptAt };
  }
}

/** Null if there is no such workflow or node. */
export async function findWorkflowNode(
  dataset: Dataset,
  hosts: readonly string[],
  { id, name, attempt }: { id: string; name: string; attempt?: number },
): Promise<NodeDetail | null> {
  const found = await findWorkflow(dataset, hosts, id);
  return found && new NodeViews(found).detail(name, attempt);
}
