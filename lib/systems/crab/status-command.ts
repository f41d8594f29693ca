import { posix, resolve } from "node:path";
import type { StatusCommand } from "../../core/system.ts";
import { JOBS_FILE, OWN_LOG, REQUEST_CACHE, statusArguments } from "./project-directory.ts";

export const crabStatus: StatusCommand = {
  flag: "--crab-status",
  help: "first run `crab status` for each CRAB task that can still change, and send what is new",
  perFolder: {
    mark: REQUEST_CACHE,
    whenNone: `found no CRAB project: no folder here has a ${REQUEST_CACHE}`,
  },
  poll: async (round, notes) => (await import("./polling/poll.ts")).pollProjects(round, notes),
  writes: [OWN_LOG, JOBS_FILE],
  call: (root, project) => ({
    path: posix.join(project, OWN_LOG),
    program: "crab",
    args: statusArguments(resolve(root, project)),
  }),
};
