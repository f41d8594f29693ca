import { appendFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pollProjects } from "../../lib/systems/crab/polling/poll.ts";
import { folderWith } from "./cli.ts";
import { logged, logRecord } from "./crab.ts";

/**
 * Projects, and a stand-in for `crab status` that logs as CRABClient's status.py does: the table of jobs at DEBUG
 * level and then all that it prints, appended to the `crab.log` of the directory that it is given.
 * `answer(task, {at, json, directory})` gives `{text, table}`.
 */
export function pollingOf(tasks: { task: string; request: string }[], answer) {
  const files = tasks.flatMap(({ task, request }) => [
    [`${request}/.requestcache`, `(dp0\nVRequestName\np1\nV${task}\np2\ns.`],
    [`${request}/crab.log`, ""],
  ]);
  const root = folderWith(Object.fromEntries(files));
  const scratch = folderWith({});
  let notes = null;
  const polling = {
    root,
    proxyHours: 100,
    read: (path: string) => readFileSync(join(root, path), "utf8"),
    modified: (path: string) => statSync(join(root, path)).mtimeMs / 1000,
    size: (path: string) => statSync(join(root, path), { throwIfNoEntry: false })?.size ?? 0,
    /** One round at a time. Gives the calls that were made, and what sync would have said. */
    async round(at: number) {
      const [calls, said] = [[], []];
      const run = async ({ args, env }) => {
        const [directory, json] = [args[2], args.includes("--json")];
        const name = /V(\d{6}_.*)/.exec(readFileSync(join(directory, ".requestcache"), "utf8"))[1];
        const task = tasks.find((each) => each.task === name);
        const { text, table = "{}" } = answer(task, { at, json, directory });
        const debug = [
          `Proxy valid for ${polling.proxyHours}:00:00 hours`,
          `Got information from status cache file: ${table}`,
        ];
        appendFileSync(
          join(directory, "crab.log"),
          debug.map((line) => logRecord("DEBUG", at, line)).join("") + logged(at, text),
        );
        calls.push({ task, json, text, cacheFile: env.CRAB3_CACHE_FILE });
        return { output: text, failure: null };
      };
      const folders = tasks.map(({ request }) => request);
      const [fail, warn] = [(_, reason) => said.push(reason), (message) => said.push(message)];
      notes = JSON.parse(
        JSON.stringify(await pollProjects({ root, folders, scratch, now: () => at, run, fail, warn }, notes)),
      );
      return { calls, said };
    },
  };
  return polling;
}
