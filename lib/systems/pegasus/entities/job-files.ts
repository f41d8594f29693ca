import type { Source } from "../../../core/entity.ts";
import {
  type BriefTask,
  type Cluster,
  type Invocation,
  type Submit,
  type SubmitLinks,
  taskFailed,
  type Wrapper,
} from "../model/job-files.ts";
import { factsOfType, newestVersions, supportingType } from "./support.ts";

export type JobFileFact =
  | { type: "submit"; path: string; submit: Submit; links: SubmitLinks }
  /** Every output file says so once, even an empty one. */
  | { type: "output"; path: string }
  /** The file has an entry among the texts. */
  | { type: "has-text" }
  | { type: "invocation"; invocation: Invocation }
  | { type: "cluster"; cluster: Cluster }
  | { type: "error"; path: string; wrapper: Wrapper | null };

interface OutputFile<Task = Invocation> {
  path: string;
  hasText: boolean;
  invocations: Task[];
  cluster: Cluster | null;
}

interface ErrorFile {
  path: string;
  hasText: boolean;
  wrapper: Wrapper | null;
}

/** The files that share a directory and a base name: `job.sub`, `job.out.000`, `job.err.000` and so on. */
export interface JobFiles {
  submit: { path: string; submit: Submit; links: SubmitLinks } | null;
  outputs: OutputFile[];
  errors: ErrorFile[];
}

export interface BriefJobFiles {
  submit: { path: string; submit: Pick<Submit, "site" | "transformation" | "cores">; links: SubmitLinks } | null;
  outputs: OutputFile<BriefTask>[];
  errors: { path: string }[];
}

/** A `large` row has left out its outputs and errors. */
export type JobFilesRow = BriefJobFiles & { large?: true };

const TASKS_IN_ROW = 50;

export function briefJobFiles({ submit: file, outputs, errors }: JobFiles): BriefJobFiles {
  const brief = (task: Invocation): BriefTask => {
    const { transformation, resource, schedId, durationSeconds, cpuSeconds } = task;
    return { transformation, resource, schedId, durationSeconds, cpuSeconds, failed: taskFailed(task) };
  };
  return {
    submit: file && {
      ...file,
      submit: { site: file.submit.site, transformation: file.submit.transformation, cores: file.submit.cores },
    },
    outputs: outputs.map((output) => ({ ...output, invocations: output.invocations.map(brief) })),
    errors: errors.map(({ path }) => ({ path })),
  };
}

function resolveJobFiles(sources: readonly Source<JobFileFact>[]): JobFiles {
  const files: JobFiles = { submit: null, outputs: [], errors: [] };
  for (const source of newestVersions(sources)) {
    const hasText = source.facts.some(({ type }) => type === "has-text");
    for (const fact of source.facts) {
      if (fact.type === "submit") files.submit = { path: fact.path, submit: fact.submit, links: fact.links };
      if (fact.type === "error") files.errors.push({ path: fact.path, hasText, wrapper: fact.wrapper });
      if (fact.type !== "output") continue;
      const invocations = factsOfType([source], "invocation").map(({ invocation }) => invocation);
      const cluster = factsOfType([source], "cluster")[0]?.cluster ?? null;
      files.outputs.push({ path: fact.path, hasText, invocations, cluster });
    }
  }
  return files;
}

/** Nothing ties these to a node until a query does, so each file costs one write whenever it arrives. */
export const JOB_FILES = supportingType<JobFileFact, JobFiles, JobFilesRow>({
  name: "workflow-job-files",
  resolve: (_id, sources) => [resolveJobFiles(sources)],
  row(files) {
    const brief = briefJobFiles(files);
    const size = brief.outputs.reduce((sum, { invocations }) => sum + 1 + invocations.length, brief.errors.length);
    return size > TASKS_IN_ROW ? { submit: brief.submit, outputs: [], errors: [], large: true } : brief;
  },
  compact: newestVersions,
});
