import { isDeepStrictEqual } from "node:util";
import { groupsByKey } from "../../../core/rows.ts";
import type { DerivedFacts, Join } from "../../../core/system.ts";
import { DIRECTORIES } from "../entities/directory.ts";
import { JOBSTATE_NODES, type JobstateNode } from "../entities/jobstate.ts";
import { NODES, type NodeContext, type NodeFact, type NodeRow } from "../entities/node.ts";
import { WORKFLOWS, type Workflow } from "../entities/workflow.ts";
import { directoryOf, memberId, splitMemberId } from "../paths.ts";
import { Lookups } from "./lookups.ts";

type KnownNode = Pick<NodeRow, "context" | "openRuns" | "onlyInDagVersion" | "onlyJoined">;

function contextFor(workflow: Workflow | undefined, node: KnownNode | undefined, digest?: string): NodeContext {
  // No file names it any more, as when its line was only half written.
  if (!digest && (!node || node.onlyJoined)) return {};
  const declaredIn = node?.onlyInDagVersion ?? null;
  const dropped = !digest && declaredIn !== null && declaredIn < (workflow?.dagVersion ?? 0);
  if (!workflow?.shown || dropped) return node && !node.onlyJoined ? { hidden: true } : {};
  const abandoned = [...workflow.abandoned].filter(([run]) => node?.openRuns.includes(run));
  return {
    ...(workflow.settings.post && { post: true }),
    ...(workflow.zoneErrorSeconds !== 0 && { zoneErrorSeconds: workflow.zoneErrorSeconds }),
    ...(abandoned.length > 0 && { abandoned }),
    ...(digest && { jobstate: digest }),
  };
}

class WorkflowNodes {
  constructor(
    private readonly lookups: Lookups,
    private readonly key: string,
    private readonly workflow: Workflow | undefined,
  ) {}

  /** After a change of the workflow itself, which happens a few times in a run. */
  async all(): Promise<DerivedFacts[]> {
    const { jobstatePath } = this.workflow ?? {};
    const [nodeRows, logRows] = await Promise.all([
      this.lookups.rows(NODES, memberId(this.key)),
      jobstatePath ? this.lookups.rows(JOBSTATE_NODES, memberId(jobstatePath)) : [],
    ]);
    const nodes = new Map(nodeRows.map(({ row }) => [row.name, row]));
    const digests = new Map(logRows.map(({ id, row }) => [splitMemberId(id)[1], row]));
    const stale = [...new Set([...nodes.keys(), ...digests.keys()])].filter((name) =>
      this.isStale(nodes.get(name), digests.get(name)),
    );
    return Promise.all(stale.map(async (name) => this.factsFor(name, nodes.get(name), await this.logged(name))));
  }

  async some(names: readonly string[]): Promise<DerivedFacts[]> {
    const derive = async (name: string) => {
      const [node, logged] = await Promise.all([this.lookups.item(NODES, memberId(this.key, name)), this.logged(name)]);
      return this.isStale(node, logged?.digest) ? [this.factsFor(name, node, logged)] : [];
    };
    return (await Promise.all([...new Set(names)].map(derive))).flat();
  }

  private async logged(name: string): Promise<JobstateNode | undefined> {
    const path = this.workflow?.jobstatePath;
    return path ? this.lookups.item(JOBSTATE_NODES, memberId(path, name)) : undefined;
  }

  private isStale(node: KnownNode | undefined, digest: string | undefined): boolean {
    return !isDeepStrictEqual(contextFor(this.workflow, node, digest), node?.context ?? {});
  }

  private factsFor(name: string, node: KnownNode | undefined, logged: JobstateNode | undefined): DerivedFacts {
    const context = contextFor(this.workflow, node, logged?.digest);
    const fact: NodeFact = { type: "joined", context, jobstate: context.jobstate ? (logged?.attempts ?? []) : [] };
    return { kind: NODES.name, id: memberId(this.key, name), facts: Object.keys(context).length > 0 ? [fact] : [] };
  }
}

/** Hands each node its lines of `jobstate.log`, and what it needs to know of its workflow. Only changes are written. */
export const nodesJoin: Join = {
  name: "workflow-nodes",
  watches: [WORKFLOWS, JOBSTATE_NODES, NODES],
  async derive(changed, dataset, host) {
    const lookups = new Lookups(dataset, host.name);
    const directoryAt = lookups.cached(DIRECTORIES);
    const idsOf = (kind: { name: string }) => changed.filter((ref) => ref.kind === kind.name).map(({ id }) => id);

    const members = idsOf(NODES).map(splitMemberId);
    for (const [path, name] of idsOf(JOBSTATE_NODES).map(splitMemberId)) {
      // Until its directory knows the log it has no owner; the owner's change then covers every node.
      const owner = (await directoryAt(directoryOf(path)))?.logs.find((log) => log.path === path)?.owner;
      if (owner) members.push([owner, name]);
    }
    const byWorkflow = groupsByKey(members, ([key]) => key);
    const whole = new Set(idsOf(WORKFLOWS));

    async function derive(key: string): Promise<DerivedFacts[]> {
      const nodes = new WorkflowNodes(lookups, key, await lookups.item(WORKFLOWS, key));
      return whole.has(key) ? nodes.all() : nodes.some((byWorkflow.get(key) ?? []).map(([, name]) => name));
    }
    return (await Promise.all([...new Set([...whole, ...byWorkflow.keys()])].map(derive))).flat();
  },
};
