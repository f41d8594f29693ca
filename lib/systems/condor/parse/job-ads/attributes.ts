import { isFinal, type JobState } from "../../../../core/job.ts";
import { slotCount } from "../../model/job.ts";
import type { JobAd } from "../../model/job-ad.ts";
import { MAX_GAP_SECONDS, upperMedian } from "../../model/plausible-times.ts";
import { SITE_1, SITE_2, SITE_3, SITE_4 } from "../attribute-names.ts";
import { machineOfSlot, usableName, usableReason } from "../attributes.ts";
import type { Ad } from "../classad/ad.ts";

/** The first usable one names the site. */
const SITES = [
  ...[SITE_1, SITE_2, SITE_3, SITE_4, "MATCH_GLIDEIN_Site", "MachineAttrGLIDEIN_ResourceName0"],
  ...["MATCH_EXP_JOBGLIDEIN_ResourceName", "MATCH_EXP_JOBGLIDEIN_CMSSite"],
];
/** In an epoch ad, the `MATCH_` attributes still name the site of the run before. */
const EPOCH_SITES = SITES.filter((name) => !name.startsWith("MATCH_"));

const TIMES = "QDate JobStartDate JobCurrentStartDate EnteredCurrentStatus CompletionDate EpochWriteDate ServerTime";
const TIME_NAMES = TIMES.split(" ");

/** Only a startd's own history has this. It looks like the schedd's, but calls each evicted run a completed job. */
export const STARTD_MARK = "BadputCausedByDraining";

/** All that is read of an ad, and all that `sync` sends. Any other attribute may hold a secret. */
export const ALLOWED_ATTRIBUTES = `ClusterId ProcId GlobalJobId JobStatus LastJobStatus JobUniverse GridJobId ${TIMES}
  ExitBySignal ExitCode ExitSignal NumJobStarts NumShadowStarts Owner User AcctGroup AccountingGroup ProjectName
  JobBatchName DAGNodeName ${SITES.join(" ")} RemoteHost LastRemoteHost RequestCpus RequestGPUs RequestMemory
  CpusProvisioned GPUsProvisioned MachineAttrCpus0 MaxHosts MemoryUsage ResidentSetSize ImageSize CpusUsage
  CumulativeRemoteUserCpu CumulativeRemoteSysCpu RemoteUserCpu RemoteSysCpu RemoteWallClockTime
  LastRemoteWallClockTime HoldReason HoldReasonCode HoldReasonSubCode LastHoldReason LastHoldReasonCode
  LastHoldReasonSubCode LastVacateTime VacateReason LastRejMatchReason EpochAdType ${STARTD_MARK}`.split(/\s+/);

/** By `JobStatus`. The last two are a job that sends its output, and a suspended one. */
const STATES = [undefined, "Wait", "Running", "Removed", "Completed", "Held", "Running", "Running"] as const;
const [COMPLETED, HELD] = [4, 5];
const DEFAULT_MEMORY_USAGE = /^[ (]*ResidentSetSize ?\+ ?1023[ )]*\/ ?1024[ )]*$/i;
const PARALLEL_UNIVERSE = 11;
/** The scheduler and local universes run on the submit host, in no slot. */
const SLOTLESS_UNIVERSES = [7, 12];

/** `cluster.proc`; null if the ad is no job's. */
export function jobIdOf(ad: Ad): string | null {
  const [cluster = 0, proc = -1] = [ad.integer("ClusterId"), ad.integer("ProcId")];
  const isJob = cluster > 0 && proc >= 0 && Math.max(cluster, proc) < 2 ** 31 && STATES[ad.integer("JobStatus") ?? 0];
  return isJob ? `${cluster}.${proc}` : null;
}

/** HTCondor's default for `MemoryUsage` is the one expression that is evaluated. */
export function memoryUsageOf(ad: Ad): number | undefined {
  const isDefault = DEFAULT_MEMORY_USAGE.test(ad.expression("MemoryUsage") ?? "");
  const residentKb = isDefault ? ad.number("ResidentSetSize") : undefined;
  return residentKb === undefined ? ad.number("MemoryUsage") : Math.floor((residentKb + 1023) / 1024);
}

function stateOf(ad: Ad): JobState {
  const state = STATES[ad.integer("JobStatus") ?? 0] ?? "Wait";
  const before = ad.integer("LastJobStatus");
  if (state === "Wait" && (before === HELD || ad.text("GridJobId") !== undefined)) return "Idle";
  // A completed job that was left in the queue has to be removed from it.
  return state === "Removed" && before === COMPLETED ? "Completed" : state;
}

function slotOf(ad: Ad): Pick<JobAd, "cores" | "gpus" | "overridesSlot"> {
  const count = (name: string) => slotCount(ad.number(name));
  const universe = ad.integer("JobUniverse") ?? 0;
  const slots =
    universe === PARALLEL_UNIVERSE ? (count("MaxHosts") ?? 1) : SLOTLESS_UNIVERSES.includes(universe) ? 0 : null;
  const cores = count("CpusProvisioned") ?? count("MachineAttrCpus0") ?? count("RequestCpus") ?? 1;
  const gpus = count("GPUsProvisioned") ?? count("RequestGPUs") ?? 0;
  if (slots === null) return { cores, gpus };
  return { cores: slotCount(cores * slots) ?? cores, gpus: slotCount(gpus * slots) ?? gpus, overridesSlot: true };
}

function siteOf(ad: Ad, names: readonly string[]): string | undefined {
  for (const name of names) {
    const site = usableName(ad.text(name));
    if (site !== undefined && site !== "Local Job") return site;
  }
  return undefined;
}

function cpuSecondsOf(ad: Ad): number | undefined {
  const all = ad.number("CumulativeRemoteUserCpu");
  const user = all ?? ad.number("RemoteUserCpu");
  const system = ad.number(all === undefined ? "RemoteSysCpu" : "CumulativeRemoteSysCpu") ?? 0;
  return user === undefined ? undefined : user + system;
}

/** The ad's times by name, with the latest credible one in the place of each that cannot be true. */
function timesOf(ad: Ad, latest: number, fallback: number) {
  const stated = new Map<string, number>();
  let [oldest, newest] = [Infinity, 0];
  for (const name of TIME_NAMES) {
    const time = ad.integer(name) ?? 0;
    if (time <= 0) continue;
    stated.set(name, time);
    oldest = Math.min(oldest, time);
    newest = Math.max(newest, time);
  }
  if (newest > 0 && newest <= latest && newest - oldest <= MAX_GAP_SECONDS) return { times: stated, last: newest };
  const all = [...stated.values()];
  const median = upperMedian(all.filter((time) => time <= latest)) ?? 0;
  const isCredible = (time: number) => time <= latest && Math.abs(time - median) <= MAX_GAP_SECONDS;
  const last = Math.max(0, ...all.filter(isCredible)) || fallback;
  for (const [name, time] of stated) if (!isCredible(time)) stated.set(name, last);
  return { times: stated, last, impossible: all.find((time) => !isCredible(time)) };
}

/** An epoch ad still says that the job runs, so what became of the run is told from other attributes. */
function epochOutcome(ad: Ad, runStart: number): JobAd["lostBy"] {
  if (ad.integer("HoldReasonCode")) return "held";
  const exited = ad.integer("ExitCode") !== undefined || ad.isTrue("ExitBySignal");
  return exited && (ad.integer("LastVacateTime") ?? 0) < runStart ? undefined : "evicted";
}

function lossOf(ad: Ad, state: JobState): JobAd["lostBy"] {
  if (state === "Completed" || state === "Running") return undefined;
  if (state === "Removed") return ad.integer("LastJobStatus") === HELD ? "held" : "removed";
  return state === "Held" ? "held" : "evicted";
}

/** `impossible` is a time in the ad that cannot be true. Such an ad adds no time. */
export function readJobAd(ad: Ad, latest: number, modified: number): { fact: JobAd; impossible?: number } {
  const { times, last, impossible: badTime } = timesOf(ad, latest, Math.floor(Math.min(modified, latest)));
  const wall = ad.number("RemoteWallClockTime");
  const impossible = badTime ?? (Math.abs(wall ?? 0) > MAX_GAP_SECONDS ? last - (wall ?? 0) : undefined);
  const seconds = (amount: number | undefined) =>
    amount === undefined
      ? undefined
      : impossible === undefined && amount <= MAX_GAP_SECONDS
        ? Math.max(0, Math.round(amount))
        : 0;
  const named = (name: string) => usableName(ad.text(name));

  const epochEnd = times.get("EpochWriteDate");
  const runStart = times.get("JobCurrentStartDate") ?? times.get("JobStartDate");
  const epochLoss = epochEnd && epochOutcome(ad, runStart ?? epochEnd);
  const state = epochEnd ? (epochLoss ? "Wait" : "Completed") : stateOf(ad);
  const completed = state === "Completed" ? times.get("CompletionDate") : undefined;
  const since = epochEnd ?? times.get("EnteredCurrentStatus") ?? completed ?? last;
  const starts = ad.integer("NumJobStarts");
  const bySignal = ad.isTrue("ExitBySignal");
  const isHeld = (ad.integer("HoldReasonCode") ?? ad.text("HoldReason")) !== undefined;
  const lostBy = epochEnd ? epochLoss || undefined : lossOf(ad, state);
  const cpus = ad.number("CpusUsage");
  const slot = slotOf(ad);
  const fact: JobAd = {
    state,
    since,
    globalId: named("GlobalJobId"),
    listedAt: times.get("ServerTime"),
    submitted: times.get("QDate"),
    started: starts ? times.get("JobStartDate") : undefined,
    ended: isFinal(state) ? (epochEnd ?? completed ?? since) : undefined,
    starts,
    exitCode: state === "Completed" && !bySignal ? ad.integer("ExitCode") : undefined,
    exitSignal: state === "Completed" && bySignal ? ad.integer("ExitSignal") : undefined,
    user: named("Owner") ?? usableName(ad.text("User")?.split("@")[0]),
    group: named("AcctGroup") ?? usableName(ad.text("AccountingGroup")?.split(".").slice(0, -1).join(".")),
    account: named("ProjectName"),
    name: named("JobBatchName"),
    dagNode: named("DAGNodeName"),
    holdReason: usableReason(ad.text(isHeld ? "HoldReason" : "LastHoldReason")),
    holdCode: ad.integer(isHeld ? "HoldReasonCode" : "LastHoldReasonCode"),
    holdSubcode: ad.integer(isHeld ? "HoldReasonSubCode" : "LastHoldReasonSubCode"),
    waitReason: state === "Wait" || state === "Idle" ? usableReason(ad.text("LastRejMatchReason")) : undefined,
    imageSizeKb: ad.integer("ImageSize"),
    memoryUsedMb: memoryUsageOf(ad),
    memoryRequestedMb: ad.number("RequestMemory"),
    cpusUsed: cpus === undefined ? undefined : Math.round(cpus * 100) / 100 + 0,
    cpusRequested: ad.number("RequestCpus"),
    gpusRequested: ad.number("RequestGPUs"),
    cpuSeconds: cpuSecondsOf(ad),
    wallSeconds: seconds(wall),
    attempts: ad.integer("NumShadowStarts") ?? starts,
    runStart,
    runSeconds: seconds(epochEnd ? epochEnd - (runStart ?? epochEnd) : ad.number("LastRemoteWallClockTime")),
    site: siteOf(ad, epochEnd ? EPOCH_SITES : SITES),
    machine: machineOfSlot(ad.text("RemoteHost") ?? ad.text("LastRemoteHost")),
    lostBy,
    vacateReason: lostBy && usableReason(ad.text("VacateReason")),
    isEpoch: epochEnd ? true : undefined,
    cores: slot.cores,
    gpus: slot.gpus,
    overridesSlot: slot.overridesSlot,
  };
  return { fact, impossible };
}
