import type { StatusCommand } from "../../core/system.ts";
import { POLL_FOLDER, sacctCall } from "./poll/sacct-call.ts";

export const sacctCommand: StatusCommand = {
  flag: "--sacct",
  help: `first add what has changed in Slurm's \`sacct\` and \`squeue\` to daily files in <folder>/${POLL_FOLDER}`,
  poll: async (round, notes) => (await import("./poll/poll.ts")).poll(round, notes),
  writes: ["sacct-*.txt"],
  call: () => ({ path: POLL_FOLDER, ...sacctCall([Date.now() / 1000 - 3600, Date.now() / 1000]) }),
};
