import { posix, resolve } from "node:path";
import type { StatusCommand } from "../../core/system.ts";

export const crabStatus: StatusCommand = {
  flag: "--crab-status",
  help: "first run `crab status` for each CRAB project folder, and send its output",
  perFolder: { mark: ".requestcache", whenNone: "found no CRAB project: no folder here has a .requestcache" },
  call: (root, project) => ({
    path: posix.join(project, "crab-status.txt"),
    program: "crab",
    // The folder is given in full, so that no name can pass for an option.
    args: ["status", "-d", resolve(root, project), "--json", "--verboseErrors"],
  }),
};
