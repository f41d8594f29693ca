import { groupsByKey } from "../../../core/rows.ts";
import { type BriefJobFiles, briefJobFiles, JOB_FILES, type JobFilesRow } from "../entities/job-files.ts";
import type { BriefAttempt, Declaration } from "../entities/node.ts";
import { WORKFLOWS, type WorkflowRow } from "../entities/workflow.ts";
import type { Lookups } from "../joins/lookups.ts";
import { expandMacros } from "../model/macros.ts";
import { assignRotations } from "../model/rotation.ts";
import {
  baseName,
  directoryOf,
  inlinePath,
  pathFrom,
  rotationOf,
  splitMemberId,
  stemId,
  treePrefix,
} from "../paths.ts";
import { storedPath } from "./lookup.ts";

interface NodeLike {
  name: string;
  declaration: Declaration;
  attempts: readonly BriefAttempt[];
}

/** Both the full and the brief form of a job's files. */
interface FilesLike {
  submit: Pick<NonNullable<BriefJobFiles["submit"]>, "path" | "links"> | null;
  outputs: { path: string; invocations: { schedId: string | null }[] }[];
  errors: { path: string }[];
}

export interface NodeFiles<Files extends FilesLike> {
  submit: Files["submit"] | null;
  /** The path of the DAG that the node runs. */
  childDag: string | null;
  attempts: { output?: Files["outputs"][number]; error?: Files["errors"][number] }[];
}

/** Reads one host's job files, singly or a directory tree at a time. */
export class JobFileReader {
  readonly full;
  private readonly trees = new Map<string, Promise<Map<string, JobFilesRow>>>();

  constructor(readonly lookups: Lookups) {
    this.full = lookups.cached(JOB_FILES);
  }

  readonly brief = async (id: string): Promise<BriefJobFiles | undefined> => {
    const tree = await this.treeHolding(id);
    const row = tree?.get(id);
    if (tree && !row?.large) return row;
    const files = await this.full(id);
    return files && briefJobFiles(files);
  };

  /** Lists everything at or below a directory, and perhaps more. From then on `brief` needs no reads there. */
  tree(directory: string): Promise<Map<string, JobFilesRow>> {
    const prefix = treePrefix(directory);
    const listed = this.treeHolding(prefix);
    if (listed) return listed;
    const tree = this.lookups.rows(JOB_FILES, prefix).then((rows) => new Map(rows.map(({ id, row }) => [id, row])));
    this.trees.set(prefix, tree);
    return tree;
  }

  private treeHolding(id: string) {
    for (const [prefix, tree] of this.trees) if (id.startsWith(prefix)) return tree;
    return undefined;
  }
}

/** Ties a workflow's nodes to their submit files, and their attempts to their output and error files. */
export class FileFinder {
  private readonly directory: string;
  private undeclared: Promise<Map<string, string>> | undefined;

  constructor(
    readonly reader: JobFileReader,
    readonly workflow: WorkflowRow,
  ) {
    this.directory = directoryOf(workflow.key);
  }

  async filesOf<Files extends FilesLike>(
    node: NodeLike,
    read: (id: string) => Promise<Files | undefined>,
  ): Promise<NodeFiles<Files>> {
    const { subDag, directory = "." } = node.declaration;
    const home = storedPath(this.workflow, this.directory, directory) ?? this.directory;
    if (subDag) return { submit: null, childDag: storedPath(this.workflow, home, subDag), attempts: [] };

    const stem = await this.submitStem(node, home);
    const submit = (stem === undefined ? undefined : await read(stem))?.submit ?? null;
    const stemsOf = (template: string | null | undefined) => {
      // With no submit file to go by, files that are named after the node are its own.
      const unnamed = !submit && stem !== undefined && splitMemberId(stem)[1] === node.name ? stem : undefined;
      return Promise.all(
        node.attempts.map((attempt) =>
          submit && template ? this.streamStem(template, submit.path, home, node, attempt) : unnamed,
        ),
      );
    };
    const [outputStems, errorStems] = [await stemsOf(submit?.links.outputPath), await stemsOf(submit?.links.errorPath)];
    const outputs = await assignFiles(node.attempts, outputStems, read);
    // Usually both streams lie side by side, and one assignment has found both.
    const areTogether = errorStems.every((errorStem, index) => errorStem === outputStems[index]);
    const errors = areTogether ? outputs : await assignFiles(node.attempts, errorStems, read);
    const childDag = submit?.links.childDag;
    return {
      submit,
      childDag: childDag ? storedPath(this.workflow, home, childDag) : null,
      attempts: node.attempts.map((_, index) => ({ output: outputs[index]?.output, error: errors[index]?.error })),
    };
  }

  private async submitStem({ name, declaration: { submitFile } }: NodeLike, home: string): Promise<string | undefined> {
    const inline = submitFile && !submitFile.endsWith(".sub") && stemId(inlinePath(this.workflow.key, submitFile));
    if (inline && (await this.reader.brief(inline))) return inline;
    const declared = submitFile && storedPath(this.workflow, home, submitFile);
    if (declared) return stemId(declared);
    this.undeclared ??= this.stemsByName();
    const stems = await this.undeclared;
    return stems.get(name) ?? (submitFile ? stems.get(splitMemberId(stemId(submitFile))[1]) : undefined);
  }

  /** For nodes that no `JOB` line places: the files below the workflow's directory, but for those of other workflows. */
  private async stemsByName(): Promise<Map<string, string>> {
    const prefix = treePrefix(this.directory);
    const [tree, workflows] = await Promise.all([
      this.reader.tree(this.directory),
      this.reader.lookups.rows(WORKFLOWS, prefix),
    ]);
    const homes = new Set(workflows.filter(({ row }) => row.id !== "").map(({ row }) => directoryOf(row.key)));
    const isOurs = (directory: string): boolean =>
      directory === this.directory ||
      (!homes.has(directory) && directoryOf(directory) !== directory && isOurs(directoryOf(directory)));
    const ours = [...tree].filter(([id]) => id.startsWith(prefix) && isOurs(splitMemberId(id)[0]));
    return new Map([
      ...ours.map(([id]): [string, string] => [splitMemberId(id)[1], id]),
      ...ours.flatMap(([id, { submit }]): [string, string][] => (submit?.links.node ? [[submit.links.node, id]] : [])),
    ]);
  }

  private async streamStem(template: string, submitPath: string, home: string, node: NodeLike, attempt: BriefAttempt) {
    if (attempt.schedId === null) return undefined;
    const path = template.includes("$(") ? expandMacros(template, macrosOf(node, attempt)) : template;
    const beside = stemId(pathFrom(directoryOf(submitPath), baseName(path)));
    const stored = storedPath(this.workflow, home, path);
    const stem = stored === null ? beside : stemId(stored);
    return stem === beside || (await this.reader.brief(stem)) ? stem : beside;
  }
}

function macrosOf(
  { name, declaration, attempts }: NodeLike,
  attempt: BriefAttempt,
): (macro: string) => string | undefined {
  const [cluster, process] = (attempt.failedId ?? attempt.schedId)?.split(".") ?? [];
  const builtIn = { job: name, node_name: name, cluster, clusterid: cluster, process, procid: process };
  const macros = new Map([...Object.entries(builtIn), ...(declaration.variables ?? [])]);
  // DAGMan counts retries afresh in each run, and a refused submission is not one.
  const isEarlierTry = (other: BriefAttempt) => other.run === attempt.run && other.cause !== "submit";
  const retry = () => String(attempts.slice(0, attempts.indexOf(attempt)).filter(isEarlierTry).length);
  return (macro) => macros.get(macro) ?? (macro === "retry" ? retry() : undefined);
}

async function assignFiles<Files extends FilesLike>(
  attempts: readonly BriefAttempt[],
  stems: readonly (string | undefined)[],
  read: (id: string) => Promise<Files | undefined>,
): Promise<NodeFiles<Files>["attempts"]> {
  const assigned: NodeFiles<Files>["attempts"] = [];
  for (const [stem, sharing] of groupsByKey(attempts.entries(), ([index]) => stems[index] ?? "")) {
    const files = stem === "" ? undefined : await read(stem);
    if (!files) continue;
    const byRotation = <File extends { path: string }>(all: File[]) =>
      new Map(all.map((file) => [rotationOf(file.path), file]));
    const [outputs, errors] = [byRotation(files.outputs), byRotation(files.errors)];
    const rotations = assignRotations(
      sharing.map(([, attempt]) => attempt),
      files.outputs,
      files.errors,
    );
    for (const [at, [index]] of sharing.entries()) {
      const rotation = rotations[at];
      if (rotation !== undefined) assigned[index] = { output: outputs.get(rotation), error: errors.get(rotation) };
    }
  }
  return assigned;
}
