import { isFinal, outcomeOf } from "./job.ts";
import type { JobType } from "./job-type.ts";
import type { Reading } from "./system.ts";

type Items = Pick<Reading, "items">;

/** Some job is not over, or has yet to be made. */
export function hasPendingJobs(reading: Items, types: readonly JobType[]): boolean {
  for (const type of types) {
    if (type.hasUnmadeJobs?.(reading)) return true;
    for (const job of reading.items(type)) if (!isFinal(job.state)) return true;
  }
  return false;
}

/** There are jobs, all are over, and each is known to have failed or to have been removed. */
export function jobFailed(reading: Items, types: readonly JobType[]): boolean {
  let hasJobs = false;
  for (const type of types) {
    if (type.hasUnmadeJobs?.(reading)) return false;
    for (const job of reading.items(type)) {
      const outcome = outcomeOf(job);
      if (outcome !== "failed" && (outcome !== "removed" || job.exitCode === 0)) return false;
      hasJobs = true;
    }
  }
  return hasJobs;
}
