import type { Hold } from "../../core/job.ts";
import type { JobRules } from "../../core/job-rules.ts";

const OUT_OF_RESOURCES = 34;

/** Pools also enforce memory with policies of their own, under other codes. Code 34 covers disk too. */
function isMemoryHold({ holdCode, holdReason }: Hold): boolean {
  if (holdReason === null) return false;
  if (holdCode === OUT_OF_RESOURCES) return !/disk/i.test(holdReason);
  return [3, 21, 26, null].includes(holdCode) && /memory/i.test(holdReason);
}

const RELEASE = "then release the jobs with condor_release.";

const HOLD_ADVICE: readonly [codes: number[], advice: string][] = [
  [[1, 15], "They were held on purpose. Release them with condor_release, or remove them with condor_rm."],
  [[3, 5], `The jobs' own periodic_hold or on_exit_hold held them. Mend the cause or the expression, ${RELEASE}`],
  [[4], `Renew the credential, ${RELEASE}`],
  [[6], `The program could not be started. Check its path, its permissions and its first line, ${RELEASE}`],
  [[7, 8, 9, 10, 14], `Check that the file or folder exists and that the job may use it, ${RELEASE}`],
  [[12], `Check that the job writes every output that it lists, and that there is room for them, ${RELEASE}`],
  [[13], `Check that every input file exists and can be read, ${RELEASE}`],
  [[16], "They wait for their input to be spooled. If the submission was broken off, remove them and submit again."],
  [[21, 26, 27], `A policy of the pool held them. Bring the jobs within it or ask its operator, ${RELEASE}`],
  [[32, 33], `Transfer less, or raise max_transfer_input_mb or max_transfer_output_mb, ${RELEASE}`],
  [[OUT_OF_RESOURCES], `Raise RequestDisk with condor_qedit, ${RELEASE}`],
  [[46, 47], "They ran longer than they were allowed to. Allow more time or split the work, and submit them again."],
];

function holdAdvice(hold: Hold): string {
  const { holdCode } = hold;
  if (isMemoryHold(hold)) return `Raise RequestMemory with condor_qedit, ${RELEASE}`;
  const known = HOLD_ADVICE.find(([codes]) => holdCode !== null && codes.includes(holdCode));
  return known?.[1] ?? `Mend what the reason names, ${RELEASE}`;
}

const RESTART_ADVICE = {
  requeued: "They exit and are put back. Mend the failure, and limit the tries with max_retries.",
  held: "They are held and released unchanged. Mend the cause, and bound periodic_release by NumJobStarts.",
  evicted: "They lose their slots before they finish. Shorten them, write checkpoints, or choose steadier sites.",
};

export const CONDOR_RULES: JobRules = {
  // Logs spell job 12.0 as 012.000.000, and HTCondor's tools take 12.
  normalizeId(text) {
    const [, cluster, proc = 0] = /^(\d{1,15})(?:\.(\d{1,15}))?(?:\.\d+)?$/.exec(text) ?? [];
    return cluster ? `${Number(cluster)}.${Number(proc)}` : text;
  },
  // Process 0 may be the only job of its cluster.
  arrayOf: (id) => /^(\d+)\.[1-9]/.exec(id)?.[1] ?? null,
  statesRunLength: false,
  // An event log names the cores only when the job ends. An ad, which also names the user, has them from the start.
  requested: ({ user, cpusRequested }) => ({ cores: user === null ? null : (cpusRequested ?? 1), walltime: null }),
  isMemoryHold,
  advice: {
    queueCommand: "condor_q",
    avoidMachine: "Drain it, or keep jobs off it with a requirement on Machine",
    held: holdAdvice,
    restarts: (cause) => RESTART_ADVICE[cause],
    requestMemory: (megabytes) => `Set request_memory = ${megabytes}`,
    requestFewerCores: (cores) => `Set request_cpus = ${cores}, or have the program use the cores that it gets`,
    requestWalltime: (time) => `Allow the jobs ${time}, by allowed_execute_duration or your pool's own setting`,
  },
};
