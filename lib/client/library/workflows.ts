import type { FileRecord } from "../../core/file-record.ts";
import { orNull } from "../../core/question.ts";
import { readPaths } from "../../offline/read.ts";
import type { NodeDetail, WorkflowDetail, WorkflowSummary } from "../../systems/pegasus/questions/answers.ts";
import { workflowQuestion, workflowsQuestion } from "../../systems/pegasus/questions/index.ts";
import { findWorkflowNode, type NodeFilters } from "../../systems/pegasus/questions/nodes.ts";
import { filesClient } from "../files.ts";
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
  /** Each file's status and problems. */
  files: readonly FileRecord[];
  /** With its statistics and all its nodes. Null if there is none with this id. */
  workflow(id: string, filters?: NodeFilters): Promise<Workflow | null>;
  /** With the captured text of one attempt, by default the latest. Null if there is no such node. */
  node(id: string, name: string, attempt?: number): Promise<NodeDetail | null>;
}

/** Reads submit directories, or files of them. */
export async function readWorkflows(paths: Paths, options: LogOptions = {}): Promise<WorkflowReading> {
  const { include, exclude } = options;
  const reading = await readPaths([paths].flat(), { zone: zoneOf(options), include, exclude });
  const client = filesClient(reading);
  return {
    workflows: (await client.whole(workflowsQuestion, {})).workflows,
    files: reading.files,
    workflow: async (id, { state, outcome } = {}) =>
      id ? orNull(client.whole(workflowQuestion, { id, state, outcome })) : null,
    node: (id, name, attempt) => findWorkflowNode(reading.dataset, [reading.host], { id, name, attempt }),
  };
}
