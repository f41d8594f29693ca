import type { BriefJobFiles } from "../entities/job-files.ts";
import { type BriefAttempt, NODES, type NodeRow } from "../entities/node.ts";
import type { Workflow } from "../entities/workflow.ts";
import type { CountedNode } from "../model/statistics.ts";
import { baseName, directoryOf, memberId } from "../paths.ts";
import { FileFinder, type JobFileReader, type NodeFiles } from "./files.ts";
import { workflowsAt } from "./lookup.ts";
import { plannedSize } from "./planned-size.ts";

/** Above this many nodes, listing the workflow's directory is cheaper than reading their files one by one. */
const NODES_READ_SINGLY = 50;

const COMPUTE_JOB = 1;
const SUB_WORKFLOW_JOBS = [10, 11];

type SurveyedNode = Omit<NodeRow, "attempts"> & { attempts: BriefAttempt[] };

/** A workflow's nodes in brief, and those of all the workflows below it. */
export interface Survey {
  /** Its own nodes, in name order. */
  nodes: SurveyedNode[];
  children: { node: string; workflow: Workflow }[];
  counted: CountedNode[];
  unnamed: number;
}

function countedNode(node: SurveyedNode, files: NodeFiles<BriefJobFiles>, children: readonly Workflow[]): CountedNode {
  const { submit, links, path } = files.submit ?? {};
  const jobClass = links?.jobClass ?? COMPUTE_JOB;
  const runsWorkflow =
    Boolean(node.declaration.subDag ?? links?.childDag) ||
    SUB_WORKFLOW_JOBS.includes(jobClass) ||
    /^(?:pegasus-plan|subdax)_/.test(node.name);
  // A plain DAG has no transformations, but the nodes that share a submit file do the same work.
  const submitFile = path ?? node.declaration.submitFile;
  return {
    outcome: node.outcome,
    subWorkflow: runsWorkflow ? (children.some(({ runs }) => runs.length > 0) ? "read" : "unread") : null,
    taskCount: jobClass === COMPUTE_JOB ? Math.max(1, links?.clusterSize ?? 1) : 0,
    transformation: submit?.transformation ?? (submitFile ? baseName(submitFile) : null),
    cores: Math.max(1, submit?.cores ?? 1),
    attempts: node.attempts.map(({ outcome, main, site }, index) => {
      const { invocations: tasks = [], cluster = null } = files.attempts[index]?.output ?? {};
      return { outcome, main, site: tasks[0]?.resource ?? site ?? submit?.site ?? null, tasks, cluster };
    }),
  };
}

/** `seen` holds the keys already surveyed, as DAG files may run each other in a circle, or one DAG twice. */
export async function survey(
  reader: JobFileReader,
  workflow: Workflow,
  seen = new Set([workflow.key]),
): Promise<Survey> {
  const { lookups } = reader;
  const rows = (await lookups.rows(NODES, memberId(workflow.key))).filter(({ row }) => row.state !== null);
  if (rows.length > NODES_READ_SINGLY) await reader.tree(directoryOf(workflow.key));
  const finder = new FileFinder(reader, workflow);
  const surveyed = await Promise.all(
    rows.map(async ({ id, row }) => {
      const node = { ...row, attempts: row.attempts ?? (await lookups.item(NODES, id))?.attempts ?? [] };
      const files = await finder.filesOf(node, reader.brief);
      const children = files.childDag ? await workflowsAt(lookups, files.childDag) : [];
      return { node, children, counted: countedNode(node, files, children) };
    }),
  );
  const children = surveyed.flatMap(({ node, children }) =>
    children.map((child) => ({ node: node.name, workflow: child })),
  );
  const unseen = children.filter(({ workflow: { key } }) => !seen.has(key) && seen.add(key));
  const below = await Promise.all(unseen.map((child) => survey(reader, child.workflow, seen)));
  return {
    nodes: surveyed.map(({ node }) => node),
    children,
    counted: [...surveyed.map(({ counted }) => counted), ...below.flatMap(({ counted }) => counted)],
    unnamed: below.reduce(
      (sum, { unnamed }) => sum + unnamed,
      Math.max(0, (await plannedSize(lookups, workflow)).size - rows.length),
    ),
  };
}
