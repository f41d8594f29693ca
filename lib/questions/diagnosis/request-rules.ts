import { MEMORY_USED, SPARE_BELOW, TRAITS, WALLTIME_USED } from "../../core/evidence/usage.ts";
import { type EvidenceValue, type FindingKind, hoursOf, rounded } from "../../core/finding.ts";
import { Histogram } from "../../core/histogram.ts";
import type { Advice } from "../../core/job-rules.ts";
import type { Sums } from "../../core/totals.ts";
import { count, duration, figure, percent } from "../../util/wording.ts";

/** Jobs of one owner and name that asked for the same amount of something. */
interface Requesters {
  advice: Advice;
  requested: number;
  all: Sums;
  /** Of those that have the rule's trait. */
  marked: Sums;
}

export interface Verdict {
  secondsLost: number;
  summary: string;
  evidence: Record<string, EvidenceValue>;
  advice: string;
}

export interface RequestRule {
  kind: FindingKind;
  request: "memoryMb" | "cpus" | "wallSeconds";
  trait: string;
  judge(requesters: Requesters): Verdict | null;
}

const LEAST_JOBS = 3;
/** A request should suit this many jobs in 100: a rare outlier is better retried than paid for by all. */
const COVERED_PERCENT = 95;
/** A job that needs this many times what the others do is such an outlier. */
const OUTLIER_FACTOR = 2;
const LEAST_SAVING = { megabytes: 512, seconds: 3600 };
const HEADROOM = 1.2;
/** A job that was stopped at its limit never showed how much it needs. */
const HEADROOM_WHEN_STOPPED = 1.5;

const roundUp = (amount: number, step: number) => Math.ceil(amount / step) * step;
const roundMemory = (megabytes: number) => roundUp(megabytes, megabytes <= 2048 ? 128 : 512);
const roundTime = (seconds: number) => roundUp(seconds, seconds <= 7200 ? 900 : 3600);

const clockTime = (seconds: number) =>
  [seconds / 3600, (seconds / 60) % 60, seconds % 60]
    .map((part) => String(Math.floor(part)).padStart(2, "0"))
    .join(":");

/** A limit is a known figure, so it is never rounded: 150 minutes are not "3 hours". */
function limitOf(seconds: number): string {
  const [unit, size] = seconds % 3600 === 0 ? ["hour", 3600] : seconds % 60 === 0 ? ["minute", 60] : ["second", 1];
  return count(seconds / size, unit);
}

/** Of the jobs that a suggestion would not suit. One bucket may straddle it, so the count can be a little high. */
function outliersOf(used: Histogram, suggested: number): [jobs: number, advice: string] {
  const jobs = used.count - used.countUpTo(suggested);
  const share = Math.ceil((100 * jobs) / used.count);
  return [jobs, jobs > 0 ? ` Up to ${share}% of the jobs need more: retry those with a larger request.` : ""];
}

/** What nearly all of the jobs stay within, or all of them if that too is far below the request. Null if not. */
function spareLevel(used: Histogram, requested: number, marked: Sums, below: number): number | null {
  if (used.count < LEAST_JOBS || 100 * (marked.jobs ?? 0) < COVERED_PERCENT * used.count) return null;
  return used.ceiling(used.ceiling(100) <= requested * below ? 100 : COVERED_PERCENT);
}

function isTooOften({ jobs = 0, stopped = 0 }: Sums, measured: number): boolean {
  return 100 * jobs > (100 - COVERED_PERCENT) * measured && (stopped > 0 || jobs >= LEAST_JOBS);
}

function memoryOverRequest({ advice, requested, all, marked }: Requesters): Verdict | null {
  const used = new Histogram(all, MEMORY_USED);
  const level = spareLevel(used, requested, marked, SPARE_BELOW.memory);
  const suggestedMb = roundMemory((level ?? requested) * HEADROOM);
  if (requested - suggestedMb < LEAST_SAVING.megabytes) return null;
  const [jobsOverSuggested, outliers] = outliersOf(used, suggestedMb);
  const [medianUsedMb, peakUsedMb] = [used.percentile(50) ?? 0, used.percentile(100) ?? 0];
  const { overMemory = 0 } = all;
  const largest =
    overMemory > 0
      ? `but ${figure(overMemory)} went past the request`
      : `and the largest about ${figure(peakUsedMb)} MB`;
  return {
    secondsLost: (marked.seconds ?? 0) * (1 - suggestedMb / requested),
    summary: `${count(used.count, "job")} asked for ${figure(requested)} MB. The median one used about ${figure(medianUsedMb)} MB, ${largest}.`,
    evidence: { jobs: used.count, requestedMb: requested, medianUsedMb, peakUsedMb, suggestedMb, jobsOverSuggested },
    advice: `${advice.requestMemory(suggestedMb)}, so that the jobs fit more slots.${outliers}`,
  };
}

function memoryUnderRequest({ advice, requested, all, marked }: Requesters): Verdict | null {
  const used = new Histogram(all, MEMORY_USED);
  if (!isTooOften(marked, used.count)) return null;
  const { jobs = 0, stopped = 0, lost = 0 } = marked;
  const [most, peak] = [used.ceiling(COVERED_PERCENT), used.ceiling(100)];
  const level = peak <= most * OUTLIER_FACTOR ? peak : most;
  const suggestedMb = roundMemory(Math.max(level * HEADROOM, stopped ? requested * HEADROOM_WHEN_STOPPED : 0));
  const [jobsOverSuggested, outliers] = outliersOf(used, suggestedMb);
  const peakUsedMb = used.percentile(100);
  return {
    secondsLost: lost,
    summary: `${figure(jobs)} of ${count(used.count, "job")} went past the ${figure(requested)} MB that they asked for, and ${figure(stopped)} did not finish.`,
    evidence: {
      jobs: used.count,
      jobsOver: jobs,
      stoppedJobs: stopped,
      requestedMb: requested,
      peakUsedMb,
      suggestedMb,
      jobsOverSuggested,
    },
    advice: `${advice.requestMemory(suggestedMb)}.${outliers || " If they fill that too, look for a leak."}`,
  };
}

function walltimeOverRequest({ advice, requested, all, marked }: Requesters): Verdict | null {
  const used = new Histogram(all, WALLTIME_USED);
  const level = spareLevel(used, requested, marked, SPARE_BELOW.walltime);
  const suggestedSeconds = roundTime(Math.max(1, level ?? requested) * HEADROOM_WHEN_STOPPED);
  if (requested - suggestedSeconds < LEAST_SAVING.seconds) return null;
  const [jobsOverSuggested, outliers] = outliersOf(used, suggestedSeconds);
  const [medianSeconds, longestSeconds] = [used.percentile(50) ?? 0, used.percentile(100) ?? 0];
  return {
    secondsLost: 0,
    summary:
      `${count(used.count, "job")} asked for ${limitOf(requested)}. ` +
      `The median one ran for about ${duration(medianSeconds)}, and the longest for ${duration(longestSeconds)}.`,
    evidence: {
      jobs: used.count,
      requestedSeconds: requested,
      medianSeconds,
      longestSeconds,
      suggestedSeconds,
      jobsOverSuggested,
    },
    advice: `${advice.requestWalltime(clockTime(suggestedSeconds))}, so that the scheduler can fit the jobs into gaps.${outliers}`,
  };
}

function walltimeUnderRequest({ advice, requested, all, marked }: Requesters): Verdict | null {
  const jobs = new Histogram(all, WALLTIME_USED).count;
  if (!isTooOften(marked, jobs)) return null;
  const { stopped = 0, lost = 0 } = marked;
  const suggestedSeconds = roundTime(requested * HEADROOM_WHEN_STOPPED);
  return {
    secondsLost: lost,
    summary: `${figure(stopped)} of ${count(jobs, "job")} ran into the limit of ${limitOf(requested)} and did not finish.`,
    evidence: { jobs, stoppedJobs: stopped, requestedSeconds: requested, suggestedSeconds },
    advice: `${advice.requestWalltime(clockTime(suggestedSeconds))}, or split the work.`,
  };
}

const coresFor = (busyCpus: number) => Math.max(1, Math.ceil(busyCpus - 0.1));

function lowCpuEfficiency({ advice, requested, all, marked }: Requesters): Verdict | null {
  const { cpuJobs = 0, cpuWall = 0, cpu = 0 } = all;
  const busyCpus = cpu / cpuWall;
  const efficiency = busyCpus / requested;
  if (cpuJobs < LEAST_JOBS || efficiency >= SPARE_BELOW.cpus) return null;
  // Where some jobs do use their cores, the mean would suit neither them nor the rest.
  const { cpuJobs: idleJobs = 0, cpuWall: idleWall = 0, cpu: idleCpu = 0 } = marked;
  const [busyJobs, theirCpus] = [cpuJobs - idleJobs, (cpu - idleCpu) / (cpuWall - idleWall)];
  const isMixed =
    100 * busyJobs > (100 - COVERED_PERCENT) * cpuJobs && theirCpus > (OUTLIER_FACTOR * idleCpu) / idleWall;
  const suggestedCpus = coresFor(isMixed ? idleCpu / idleWall : busyCpus);
  const except = isMixed
    ? ` Leave the request of the ${count(busyJobs, "job")} that kept ${rounded(theirCpus, 1)} busy.`
    : "";
  return {
    secondsLost: cpuWall * (1 - efficiency),
    summary: `${count(cpuJobs, "job")} asked for ${count(requested, "core")} and kept ${rounded(busyCpus, 2)} busy (${percent(efficiency)}).`,
    evidence: {
      jobs: cpuJobs,
      requestedCpus: requested,
      busyCpus: rounded(busyCpus, 2),
      efficiency: rounded(efficiency, 3),
      idleCoreHours: hoursOf(cpuWall * requested - cpu),
      suggestedCpus,
    },
    advice:
      suggestedCpus < requested
        ? `${advice.requestFewerCores(suggestedCpus)}.${except}`
        : "The jobs mostly wait. Look for slow or remote input and output.",
  };
}

export const REQUEST_RULES: readonly RequestRule[] = [
  { kind: "memory-over-request", request: "memoryMb", trait: TRAITS.spareMemory, judge: memoryOverRequest },
  { kind: "memory-under-request", request: "memoryMb", trait: TRAITS.overMemory, judge: memoryUnderRequest },
  { kind: "low-cpu-efficiency", request: "cpus", trait: TRAITS.idleCpus, judge: lowCpuEfficiency },
  { kind: "walltime-over-request", request: "wallSeconds", trait: TRAITS.spareWalltime, judge: walltimeOverRequest },
  { kind: "walltime-under-request", request: "wallSeconds", trait: TRAITS.overWalltime, judge: walltimeUnderRequest },
];
