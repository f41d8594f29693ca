import type { System } from "../../core/system.ts";
import { describePegasus } from "./describe.ts";
import { DIRECTORIES } from "./entities/directory.ts";
import { JOB_FILES } from "./entities/job-files.ts";
import { JOBSTATE_NODES } from "./entities/jobstate.ts";
import { PARENT_LINKS, WORKFLOW_IDS } from "./entities/links.ts";
import { NODES } from "./entities/node.ts";
import { SYSTEM } from "./entities/support.ts";
import { TEXTS } from "./entities/text.ts";
import { WORKFLOWS } from "./entities/workflow.ts";
import { examineWorkflows } from "./findings.ts";
import { workflowsAsWork } from "./finish.ts";
import { directoriesJoin } from "./joins/directories.ts";
import { idsJoin } from "./joins/ids.ts";
import { nodesJoin } from "./joins/nodes.ts";
import { partsJoin } from "./joins/parts.ts";
import { braindumpFormat } from "./parse/braindump.ts";
import { dagFormat, rescueFormat } from "./parse/dag.ts";
import { dagmanOutFormat } from "./parse/dagman-out.ts";
import { jobErrorFormats } from "./parse/job-error.ts";
import { jobOutputFormats } from "./parse/job-output.ts";
import { jobstateFormat } from "./parse/jobstate.ts";
import { submitFormat } from "./parse/submit.ts";

/**
 * Pegasus and plain DAGMan. Each file adds only to the entities that its own path and content name. Four joins then
 * work out the rest, at a cost that follows what changed, and a query ties a node to its submit and output files.
 */
export const pegasus: System = {
  name: SYSTEM,
  formats: [
    rescueFormat,
    braindumpFormat,
    ...jobOutputFormats,
    ...jobErrorFormats,
    jobstateFormat,
    dagmanOutFormat,
    dagFormat,
    submitFormat,
  ],
  entities: [WORKFLOWS, NODES, DIRECTORIES, JOBSTATE_NODES, WORKFLOW_IDS, PARENT_LINKS, JOB_FILES, TEXTS],
  joins: [directoriesJoin, partsJoin, idsJoin, nodesJoin],
  work: { noun: "workflow", list: workflowsAsWork },
  digest: async (scope) => (await import("./digest.ts")).digestOfWorkflows(scope),
  examine: examineWorkflows,
  describe: describePegasus,
};
