import type { JobRules } from "../../core/job-rules.ts";
import { count } from "../../util/wording.ts";
import type { PbsJob } from "./model/job.ts";

export const PBS_RULES: JobRules = {
  normalizeId: (text) => text,
  namesServer: true,
  arrayOf: (id) => /^(\d+)[[-]\d/.exec(id)?.[1] ?? null,
  statesRunLength: true,
  requested: ({ cpusRequested, requestedWallSeconds = null, describedAtStart }: Partial<PbsJob>) => ({
    cores: cpusRequested ?? null,
    walltime: requestedWallSeconds,
    describedAtStart,
  }),
  isMemoryHold: ({ holdReason }) => /memory/i.test(holdReason ?? ""),
  advice: {
    queueCommand: "qstat",
    avoidMachine: "Take it offline with pbsnodes -o",
    held: () => "See why with qstat -f. Mend that and release the jobs with qrls, or delete them.",
    restarts: () => "The server keeps rerunning them. See why with tracejob; qalter -r n stops the reruns.",
    requestMemory: (megabytes) => `Request ${megabytes}mb of mem in all`,
    requestFewerCores: (cores) =>
      `Request ${count(cores, "core")}, unless the jobs start processes that PBS does not count`,
    requestWalltime: (time) => `Request walltime=${time}`,
  },
};
