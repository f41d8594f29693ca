import { compareText } from "../../../core/entity.ts";
import { groupsByKey } from "../../../core/rows.ts";
import { type DagmanRun, mergeRuns, type RunMark, runsFrom } from "../model/runs.ts";
import { baseName, pathFrom } from "../paths.ts";
import { factsOfType, supportingType } from "./support.ts";

export const DEFAULT_JOBSTATE_NAME = "jobstate.log";

export interface Braindump {
  uuid: string | null;
  rootUuid: string | null;
  label: string | null;
  user: string | null;
  submitHost: string | null;
  submitDirectory: string | null;
  dag: string | null;
  plannerVersion: string | null;
  planned: number | null;
}

export type DirectoryFact =
  | { type: "braindump"; path: string; braindump: Braindump }
  /** A DAG file is here, or the `.dagman.out` of one. */
  | { type: "dag"; path: string }
  | { type: "jobstate"; path: string; mark: RunMark }
  /** A DAG names a `JOBSTATE_LOG`. The directories of both are told. */
  | { type: "claim"; path: string; dag: string }
  /** The workflows that hold facts derived from this directory. */
  | { type: "given"; keys: string[] };

export interface JobstateLog {
  path: string;
  runs: DagmanRun[];
  /** The key of the workflow whose log it is. */
  owner: string;
}

/** A braindump and a `jobstate.log` do not say which DAG they are about. Their directory settles that. */
export interface Directory {
  braindump: Braindump | null;
  /** The key of the workflow that the braindump describes. */
  planned: string | null;
  logs: JobstateLog[];
  /** The `JOBSTATE_LOG` of each DAG that has one. */
  namedLogs: Map<string, string>;
  /** The workflows that its files point to. */
  keys: string[];
  /** Those that they pointed to when it was last joined. A file that is rewritten may point elsewhere. */
  given: string[];
}

const distinct = (paths: string[]): string[] => [...new Set(paths)].sort(compareText);

export const DIRECTORIES = supportingType<DirectoryFact, Directory>({
  name: "workflow-directory",
  resolve(id, sources) {
    const dags = distinct(factsOfType(sources, "dag").map(({ path }) => path));
    const logVersions = groupsByKey(
      sources.map((source) => factsOfType([source], "jobstate")).filter((facts) => facts.length > 0),
      (facts) => facts[0]?.path ?? "",
    );
    const claims = factsOfType(sources, "claim");
    const dump = factsOfType(sources, "braindump").at(-1);
    const namedKey = dump?.braindump.dag ? pathFrom(id, baseName(dump.braindump.dag)) : dump?.path;

    const soleDag = dags.length === 1 ? dags[0] : undefined;
    const planned = namedKey ? (soleDag ?? namedKey) : null;
    const claimants = new Map(claims.map(({ path, dag }) => [path, dag]));
    const logs = [...logVersions].map(([path, versions]): JobstateLog => {
      const runs = versions.reduce<DagmanRun[]>(
        (merged, facts) => mergeRuns(runsFrom(facts.map(({ mark }) => mark)), merged, 0),
        [],
      );
      const isMainLog = logVersions.size === 1 || baseName(path) === DEFAULT_JOBSTATE_NAME;
      return { path, runs, owner: claimants.get(path) ?? (isMainLog ? (planned ?? soleDag) : undefined) ?? path };
    });
    const keys = distinct([
      ...(planned ? [planned] : []),
      ...logs.map(({ owner }) => owner),
      ...claims.map(({ dag }) => dag),
    ]);
    const given = factsOfType(sources, "given")[0]?.keys ?? [];
    const namedLogs = new Map(claims.map(({ dag, path }) => [dag, path]));
    return [{ braindump: dump?.braindump ?? null, planned, logs, namedLogs, keys, given }];
  },
});
