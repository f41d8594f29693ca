import type { TaskRow } from "../model/task.ts";

/** CRABServer's `checkMemoryWalltime` allows a resubmission 5000 MB or 2500 MB a core, and 2750 minutes. */
const MEMORY_MB = { usual: 2000, oneCore: 5000, perCore: 2500, step: 500 };
const RUNTIME_MINUTES = { usual: 1250, most: 2750, step: 250 };
const CORES = [1, 2, 4, 8];

export interface RaisedLimit {
  /** Null if CRAB allows no more. */
  option: string | null;
  evidence: string;
}

function figuresIn(task: TaskRow, pattern: RegExp): number[] {
  const texts = [...task.warnings, ...task.errorMessages.map(({ message }) => message)];
  return texts.flatMap((text) => Array.from(text.matchAll(pattern), (match) => Number(match[1] ?? match[2])));
}

function aQuarterMore(highest: number, step: number, most: number): number {
  return Math.min(most, Math.ceil((highest * 1.25) / step) * step);
}

export function moreMemory(task: TaskRow): RaisedLimit {
  const { usual, oneCore, perCore, step } = MEMORY_MB;
  const requests = figuresIn(task, /(?:Task requests |requested value \()(\d{1,6}) MB|used vs\.? (\d{1,6}) requested/g);
  const requested = Math.max(usual, task.request?.memoryMb ?? 0, ...requests);
  const { max = 0, ave = 0 } = task.runSummary?.memoryMb ?? {};
  const killedAt = figuresIn(task, /\((\d{1,6}) used vs/g);
  const peak = Math.max(max ?? 0, ...killedAt);
  // Without the configuration, the fewest cores with which CRAB would have let the jobs have what they had.
  const granted = Math.max(requested, ave ?? 0);
  const cores = task.request?.cores ?? CORES.find((count) => Math.max(oneCore, count * perCore) >= granted) ?? 1;
  const most = Math.max(oneCore, cores * perCore);
  const canHelp = Math.max(requested, Math.min(peak, ...killedAt)) < most;
  return {
    option: canHelp ? `--maxmemory=${aQuarterMore(Math.max(requested, peak), step, most)}` : null,
    evidence: `${peak > 0 ? `Jobs used up to ${peak} MB. ` : ""}CRAB allows ${most} MB for ${cores === 1 ? "one core" : `${cores} cores`}.`,
  };
}

export function moreRuntime(task: TaskRow): RaisedLimit {
  const { usual, most, step } = RUNTIME_MINUTES;
  const longest = Math.round((task.runSummary?.runtimeSeconds?.max ?? 0) / 60);
  const requests = figuresIn(task, /(?:Task requests |requested value \()(\d{1,6}) min/g);
  const highest = Math.max(usual, longest, task.request?.runtimeMinutes ?? 0, ...requests);
  return {
    option: highest < most ? `--maxjobruntime=${aQuarterMore(highest, step, most)}` : null,
    evidence: `${longest > 0 ? `Jobs ran for up to ${longest} minutes. ` : ""}CRAB allows ${most} minutes.`,
  };
}
