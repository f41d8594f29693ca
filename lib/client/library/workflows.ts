import { allEntries } from "../../core/dataset.ts";
import type { FileRecord } from "../../core/file-record.ts";
import { MAX_LIMIT } from "../../core/paging.ts";
import { readPaths } from "../../offline/read.ts";
import type { NodeDetail, WorkflowDetail, WorkflowSummary } from "../../systems/pegasus/questions/answers.ts";
import { describeWorkflow, listWorkflowNodes } from "../../systems/pegasus/questions/detail.ts";
import { findWorkflowNode, type NodeFilters } from "../../systems/pegasus/questions/nodes.ts";
import { listWorkflows } from "../../systems/pegasus/questions/workflows.ts";
import { type LogOptions, type Paths, zoneOf } from "./options.ts";

export type {
  NodeDetail as WorkflowNodeDetail,
  Statistics as WorkflowStatistics,
  Trouble as WorkflowTrouble,
  WorkflowAttempt,
  WorkflowNode,
  WorkflowSummary,
  WorkflowTask,
} from "../../systems/pegasus/questions/answers.ts";

export type Workflow = Omit<WorkflowDetail, "next">;

export interface WorkflowReading {
  /** In path order. */
  workflows: WorkflowSummary[];
  /** Each file's fate and problems. */
  files: readonly FileRecord[];
  /** With its statistics and all its nodes. Null if there is none with this id. */
  workflow(id: string, filters?: NodeFilters): Promise<Workflow | null>;
  /** With the captured text of one attempt, by default the latest. Null if there is no such node. */
  node(id: string, name: string, attempt?: number): Promise<NodeDetail | null>;
}

/** Reads submit directories, or files of them. */
export async function readWorkflows(paths: Paths, options: LogOptions = {}): Promise<WorkflowReading> {
  const { include, exclude } = options;
  const { dataset, host, files } = await readPaths([paths].flat(), { zone: zoneOf(options), include, exclude });
  const pageOfWorkflows = async (cursor: string | null) => {
    const { workflows: entries, next } = await listWorkflows(dataset, [host], { cursor, limit: MAX_LIMIT });
    return { entries, next };
  };
  const workflows: WorkflowSummary[] = [];
  for await (const workflow of allEntries(pageOfWorkflows)) workflows.push(workflow);
  return {
    workflows,
    files,
    async workflow(id, filters = {}) {
      const first = await describeWorkflow(dataset, [host], id, { ...filters, limit: MAX_LIMIT });
      if (!first) return null;
      let { next: cursor, ...workflow } = first;
      while (cursor) {
        const page = await listWorkflowNodes(dataset, [host], id, { ...filters, cursor, limit: MAX_LIMIT });
        workflow.nodes.push(...(page?.nodes ?? []));
        cursor = page?.next ?? null;
      }
      return workflow;
    },
    node: (id, name, attempt) => findWorkflowNode(dataset, [host], { id, name, attempt }),
  };
}
