import { naturalKey } from "../../core/entity.ts";
import { RUNS_BY_SITE, runSums } from "../../core/job-aggregates.ts";
import { sortedObject } from "../../core/sorted-object.ts";
import type { Reading } from "../../core/system.ts";
import { addSums, type Sums } from "../../core/totals.ts";
import { hasPendingJobs, jobFailed } from "../../core/verdicts.ts";
import { CONDOR_JOBS } from "./entities.ts";
import { CONDOR_FORMATS } from "./parse/formats.ts";

/** HTCondor's part of `jobtrail parse`. Of a reused id it shows the newest job, but the sites hold the runs of all. */
export async function describe(reading: Reading) {
  const eventCounts: Sums = {};
  for (const format of CONDOR_FORMATS) addSums(eventCounts, reading.recordCounts(format));
  const jobs = new Map(Array.from(reading.items(CONDOR_JOBS), (job) => [job.id, job]));
  const rows = await reading.dataset.totals(RUNS_BY_SITE, {
    hosts: [reading.host],
    where: { system: CONDOR_JOBS.system },
    by: ["site"],
  });
  const sites = rows.map(({ site, sums }): [string, Sums] => {
    const { preemptedRuns: _preemptedRuns, ...shown } = runSums(sums);
    return [site, shown];
  });
  return {
    events: Object.values(eventCounts).reduce((sum, count) => sum + count, 0),
    eventCounts: sortedObject(Object.entries(eventCounts)),
    jobs: sortedObject(jobs, naturalKey),
    hasPendingJobs: hasPendingJobs(reading, [CONDOR_JOBS]),
    jobFailed: jobFailed(reading, [CONDOR_JOBS]),
    sites: sortedObject(sites.filter(([, totals]) => Object.values(totals).some((amount) => amount !== 0))),
  };
}
