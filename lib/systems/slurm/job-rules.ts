import type { JobRules } from "../../core/job-rules.ts";
import type { SlurmJob } from "./model/job.ts";

export const SLURM_RULES: JobRules = {
  // As in `slurm-123_4.out`, `123_4.batch` and `123_[4]`.
  normalizeId: (text) =>
    text.replace(/^(?:slurm-)?(\d+(?:[_+]\d+)?)(?:\.\w+)?$/, "$1").replace(/^(\d+)_\[(\d+)\]$/, "$1_$2"),
  arrayOf: (id) => /^(\d+)_/.exec(id)?.[1] ?? null,
  statesRunLength: true,
  requested: ({ cpusRequested = null, requestedWallSeconds = null }: Partial<SlurmJob>) => ({
    cores: cpusRequested,
    walltime: requestedWallSeconds,
  }),
  isMemoryHold: () => false,
  advice: {
    queueCommand: "squeue",
    avoidMachine: "Drain it with scontrol update State=DRAIN, or leave it out with sbatch --exclude",
    held: ({ holdReason }) =>
      holdReason === "JobHeldAdmin"
        ? "Only an administrator can release them, with scontrol release. Or cancel them with scancel."
        : "See why with scontrol show job. Mend that and release the jobs with scontrol release, or scancel them.",
    restarts: (cause) =>
      cause === "evicted"
        ? "See whether they were preempted or lost a node with sacct -D -j. Use another partition, or save checkpoints."
        : "See each attempt with sacct -D -j; scontrol update Requeue=0 stops the requeues.",
    requestMemory: (megabytes) => `Request ${megabytes} MB in all (--mem=${megabytes}M on one node)`,
    requestFewerCores: (cores) =>
      `Request ${cores} in all (--cpus-per-task=${cores} for one task), unless the jobs start processes outside Slurm`,
    requestWalltime: (time) => `Request --time=${time}`,
  },
};
