import { isDeepStrictEqual } from "node:util";
import type { DerivedFacts, Join } from "../../../core/system.ts";
import { DIRECTORIES, type DirectoryFact } from "../entities/directory.ts";
import { WORKFLOWS, type WorkflowFact } from "../entities/workflow.ts";
import { directoryOf } from "../paths.ts";
import { Lookups } from "./lookups.ts";

/** Gives each workflow the braindump and the `jobstate.log` that are its own. */
export const directoriesJoin: Join = {
  name: "workflow-directories",
  watches: [DIRECTORIES],
  async derive(changed, dataset, host) {
    const lookups = new Lookups(dataset, host.name);
    const directoryAt = lookups.cached(DIRECTORIES);

    async function derive(key: string): Promise<DerivedFacts> {
      const home = await directoryAt(directoryOf(key));
      const named = home?.namedLogs.get(key);
      const logs = (named ? await directoryAt(directoryOf(named)) : undefined)?.logs ?? [];
      const log = [...logs, ...(home?.logs ?? [])].find(({ owner }) => owner === key);
      const braindump = home?.planned === key ? home.braindump : null;
      const fact: WorkflowFact = {
        type: "directory",
        braindump,
        jobstate: log ? { path: log.path, runs: log.runs } : null,
      };
      return { kind: WORKFLOWS.name, id: key, facts: braindump || log ? [fact] : [] };
    }

    const keys = new Set<string>();
    const records: DerivedFacts[] = [];
    for (const { id } of changed) {
      const { keys: now = [], given = [] } = (await directoryAt(id)) ?? {};
      for (const key of [...now, ...given]) keys.add(key);
      const fact: DirectoryFact = { type: "given", keys: now };
      if (!isDeepStrictEqual(now, given))
        records.push({ kind: DIRECTORIES.name, id, facts: now.length > 0 ? [fact] : [] });
    }
    return [...(await Promise.all([...keys].map(derive))), ...records];
  },
};
