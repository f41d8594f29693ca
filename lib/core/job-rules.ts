import type { Hold, JobRow } from "./job.ts";
import type { RequestedResources } from "./queue-events.ts";

/** What to do about a finding, in the batch system's own commands. Only `held` and `restarts` end with a full stop. */
export interface Advice {
  /** The command that lists the jobs in the queue. */
  queueCommand: string;
  avoidMachine: string;
  held(hold: Hold): string;
  restarts(cause: "requeued" | "held" | "evicted"): string;
  requestMemory(megabytes: number): string;
  requestFewerCores(cores: number): string;
  /** `time` is HH:MM:SS. */
  requestWalltime(time: string): string;
}

/** What shared code has to know of a system's jobs. Nothing here has a default, so no system gets another's by mistake. */
export interface JobRules {
  /** An id as people and logs write it, in the spelling that it is stored under. */
  normalizeId(text: string): string;
  /** Its ids end in a dot and a server's name, which people leave out. */
  namesServer?: true;
  /** The cluster or array that an id shows its job to be part of. */
  arrayOf(id: string): string | null;
  /** The record of a run's end gives its length, so that is known even where its start is not. */
  statesRunLength: boolean;
  /** What the job asked for, as far as the logs told that while it waited. */
  requested(job: JobRow): RequestedResources;
  isMemoryHold(hold: Hold): boolean;
  advice: Advice;
}
