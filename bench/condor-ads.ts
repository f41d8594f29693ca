import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { condorTool } from "./offline.ts";
import { SCRATCH } from "./support/logs.ts";
import { inTurns, jobtrail, run } from "./support/processes.ts";
import { megabytes, result } from "./support/results.ts";

const JOBS = 20_000;
const FIRST_SUBMIT = Date.UTC(2025, 2, 3) / 1000;

/** Attributes that every real ad has and jobtrail does not read. */
const COUNTERS = `ActivationDuration ActivationExecutionDuration ActivationSetupDuration ActivationTeardownDuration
  BlockReadKbytes BlockReads BlockWriteKbytes BlockWrites BytesRecvd BytesSent CommittedSlotTime CommittedSuspensionTime
  CommittedTime CumulativeSlotTime CumulativeSuspensionTime CurrentHosts DiskProvisioned DiskUsage DiskUsage_RAW
  ExecutableSize ExecutableSize_RAW ExitStatus ImageSize_RAW JobLeaseDuration JobNotification JobPrio JobRunCount
  JobSubmitMethod LastSuspensionTime MachineAttrSlotWeight0 MemoryProvisioned MinHosts NumCkpts NumCkpts_RAW
  NumJobCompletions NumJobMatches NumRestarts NumSystemHolds OrigMaxHosts Rank RecentBlockReadKbytes RecentBlockReads
  RecentBlockWriteKbytes RecentBlockWrites RecentStatsLifetimeStarter RequestDisk ResidentSetSize_RAW
  ScratchDirFileCount StatsLifetimeStarter TotalSubmitProcs TotalSuspensions TransferInputSizeMB`.split(/\s+/);
const DATES = `JobCurrentFinishTransferInputDate JobCurrentFinishTransferOutputDate JobCurrentStartExecutingDate
  JobCurrentStartTransferInputDate JobCurrentStartTransferOutputDate JobFinishedHookDone LastJobLeaseRenewal
  LastMatchTime LastRejMatchTime TransferInFinished TransferOutFinished JobStartDate JobCurrentStartDate`.split(/\s+/);

function historyAd(job: number): { text: string; coreSeconds: number } {
  const [cluster, proc, user, cores] = [1 + Math.floor(job / 50), job % 50, `user${job % 37}`, 1 << (job % 4)];
  const [submitted, seconds] = [FIRST_SUBMIT + cluster * 600, 60 + ((job * 7919) % 20_000)];
  const start = submitted + (job % 900);
  const lines = `ClusterId = ${cluster}; ProcId = ${proc}; Owner = "${user}"; User = "${user}@example.org"
    GlobalJobId = "submit.example.org#${cluster}.${proc}#${submitted}"; QDate = ${submitted}; JobStatus = 4
    LastJobStatus = 2; JobUniverse = 5; CompletionDate = ${start + seconds}; EnteredCurrentStatus = ${start + seconds}
    RemoteWallClockTime = ${seconds}.0; LastRemoteWallClockTime = ${seconds}.0; ExitBySignal = false
    ExitCode = ${job % 11 === 0 ? 1 : 0}; NumJobStarts = 1; NumShadowStarts = 1; MaxHosts = 1; RequestCpus = ${cores}
    CpusProvisioned = ${cores}; MachineAttrCpus0 = ${cores}; GPUsProvisioned = 0; RequestMemory = 2048
    AcctGroup = "group_${job % 5}"; AcctGroupUser = "${user}"; AccountingGroup = "group_${job % 5}.${user}"
    ProjectName = "project${job % 9}"; MachineAttrGLIDEIN_Site0 = "Site_${job % 12}"; ImageSize = ${750_000 + job}
    LastRemoteHost = "slot1_${job % 32}@glidein_${job}@wn${job % 200}.example.org"; ResidentSetSize = ${500_000 + job}
    MemoryUsage = ((ResidentSetSize + 1023) / 1024); CpusUsage = 0.9${job}; RemoteUserCpu = ${seconds}.0
    RemoteSysCpu = 2.0; CumulativeRemoteUserCpu = ${seconds}.0; CumulativeRemoteSysCpu = 2.0
    LastRejMatchReason = "no match found "; Cmd = "/home/${user}/analysis/run.sh"; Iwd = "/home/${user}/analysis"
    Arguments = "--input events_${job}.root --seed ${job}"; Environment = "OMP_NUM_THREADS=${cores}"; In = "/dev/null"
    Out = "logs/${cluster}.${proc}.out"; Err = "logs/${cluster}.${proc}.err"; UserLog = "/home/${user}/analysis/jobs.log"
    CondorPlatform = "$CondorPlatform: X86_64-Debian_13 $"; CondorVersion = "$CondorVersion: 23.9.6 2024-08-08 $"
    LastPublicClaimId = "<198.51.100.7:9618?addrs=198.51.100.7-9618&alias=wn${job % 200}.example.org&noUDP>#${start}#2#..."
    Requirements = (TARGET.Arch == "X86_64") && (TARGET.OpSys == "LINUX") && (TARGET.Disk >= RequestDisk) && (TARGET.Memory >= RequestMemory)
    MyType = "Job"; TargetType = "Machine"; ShouldTransferFiles = "YES"; WhenToTransferOutput = "ON_EXIT"
    StartdPrincipal = "execute-side@matchsession/198.51.100.7"; TerminationPending = true; LeaveJobInQueue = false`
    .split(/; |\n +/)
    .concat(COUNTERS.map((name, index) => `${name} = ${(job * index) % 1000}`))
    .concat(DATES.map((name) => `${name} = ${start}`));
  const banner = `*** Offset = 0 ClusterId = ${cluster} ProcId = ${proc} Owner = "${user}" CompletionDate = ${start + seconds}`;
  return { text: `${lines.sort().join("\n")}\n${banner}\n`, coreSeconds: seconds * cores };
}

export function ads(): void {
  const path = join(SCRATCH, "history");
  const written = Array.from({ length: JOBS }, (_, job) => historyAd(job));
  writeFileSync(path, written.map(({ text }) => text).join(""));
  const usage = jobtrail("usage", path, "--format", "json");
  const history = condorTool("condor_history", "-file", path, "-af", "Owner", "RemoteWallClockTime", "CpusProvisioned");

  const coreHours = written.reduce((sum, { coreSeconds }) => sum + coreSeconds, 0) / 3600;
  if (!(Math.abs(JSON.parse(run(usage).stdout).total.coreHours - coreHours) < 0.01))
    throw new Error("The usage differs from the generator's total");
  if (run(history).stdout.trim().split("\n").length !== JOBS) throw new Error("condor_history did not read every ad");

  const { ours, theirs } = inTurns({ ours: usage, theirs: history }, 5);
  result(
    `\`usage\` on 20,000 job ads (${megabytes(statSync(path).size)})`,
    `${ours.toFixed(2)} s, ${(theirs / ours).toFixed(1)} times as fast as \`condor_history -file -af\` (${theirs.toFixed(2)} s)`,
    ["5 times", theirs / ours >= 5],
  );
}
