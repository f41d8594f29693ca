import { isFinal } from "../../../core/job.ts";
import type { Reading } from "../../../core/system.ts";
import { CONDOR_CLUSTERS, CONDOR_JOBS } from "../entities.ts";

/** Some job is not over, or some cluster has yet to make all its jobs. */
export function hasPendingJobs(reading: Pick<Reading, "items">): boolean {
  for (const cluster of reading.items(CONDOR_CLUSTERS)) if (cluster.isOpen) return true;
  for (const job of reading.items(CONDOR_JOBS)) if (!isFinal(job.state)) return true;
  return false;
}

/** There are jobs, all are over, and none exited with 0. */
export function jobFailed(reading: Pick<Reading, "items">): boolean {
  let hasJobs = false;
  for (const job of reading.items(CONDOR_JOBS)) {
    if (job.exitCode === 0) return false;
    hasJobs = true;
  }
  return hasJobs && !hasPendingJobs(reading);
}
