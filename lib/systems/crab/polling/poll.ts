import { resolve } from "node:path";
import { groupBy } from "../../../core/rows.ts";
import type { PollingRound } from "../../../core/system.ts";
import { inParallel } from "../../../util/concurrency.ts";
import type { Json } from "../../../util/json.ts";
import { count, duration } from "../../../util/wording.ts";
import { statusArguments } from "../project-directory.ts";
import { Project, type ProjectNotes } from "./project.ts";
import { queryTask } from "./query.ts";

const QUERIES_AT_ONCE = 4;
const PROXY = { warnSeconds: 24 * 3600, repeatSeconds: 6 * 3600 };

type Notes = { projects?: Record<string, ProjectNotes>; proxyWarnedAt?: number };

/** Queries the tasks that are due, and records what has changed in their project directories. */
export async function pollProjects(round: PollingRound, saved: Json): Promise<Json> {
  const notes = (saved ?? {}) as Notes;
  const projects: Record<string, ProjectNotes> = {};
  const failures: { directory: string; reason: string }[] = [];
  let { proxyWarnedAt = 0 } = notes;
  const onProxy = (secondsLeft: number) => {
    if (secondsLeft >= PROXY.warnSeconds || round.now() < proxyWarnedAt + PROXY.repeatSeconds) return;
    proxyWarnedAt = round.now();
    round.warn(
      `the grid proxy expires in ${duration(secondsLeft)}, and polling then stops. Renew it: voms-proxy-init --voms cms --valid 192:00`,
    );
  };
  const poll = async (folder: string) => {
    // In full, so that no name can pass for an option.
    const directory = resolve(round.root, folder);
    try {
      const project = new Project(directory, notes.projects?.[directory]);
      projects[directory] = project.notes;
      if (!project.isDue(round.now())) return;
      const result = await project.poll((options) => queryTask(round, directory, options, onProxy), round.now);
      if (!result.task) failures.push({ directory, reason: result.reason });
    } catch (error) {
      const { syscall, message } = error as NodeJS.ErrnoException;
      if (!syscall) throw error;
      failures.push({ directory, reason: `could not be run or recorded: ${message}` });
    }
  };
  await inParallel(round.folders, poll, QUERIES_AT_ONCE);
  // An expired proxy fails every task alike, and is told once.
  for (const [{ directory, reason }, ...others] of groupBy(failures, ({ reason }) => reason)) {
    const more = others.length > 0 ? ` (and the same for ${count(others.length, "other project")})` : "";
    round.fail({ program: "crab", args: statusArguments(directory) }, reason + more);
  }
  return { projects, proxyWarnedAt };
}
