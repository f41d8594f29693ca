import { naturalKey } from "../../core/entity.ts";
import type { Reading } from "../../core/format.ts";
import type { Job } from "../../core/job.ts";
import { addRuns, RUNS_BY_SITE } from "../../core/job-aggregates.ts";
import { addSums, type Sums, Totals } from "../../core/totals.ts";
import { sortedObject } from "../../util/sorted-object.ts";
import { CONDOR_JOBS } from "./entities.ts";
import { hasPendingJobs, jobFailed } from "./model/verdicts.ts";
import { CONDOR_FORMATS } from "./parse/formats.ts";

function siteTotals(sums: Sums) {
  const { goodJobs = 0, badJobs = 0, badRuns = 0, goodSeconds = 0, badSeconds = 0 } = sums;
  const { evictedSeconds = 0, heldSeconds = 0, removedSeconds = 0 } = sums;
  const preemptedSeconds = evictedSeconds + heldSeconds + removedSeconds;
  return {
    goodJobs,
    badJobs,
    badRuns,
    goodSeconds,
    badSeconds,
    preemptedSeconds,
    evictedSeconds,
    heldSeconds,
    removedSeconds,
  };
}

/** HTCondor's part of `jobtrail parse`. Of a reused id it shows the newest job, but the sites hold the runs of all. */
export async function describe(reading: Reading) {
  const eventCounts: Sums = {};
  for (const format of CONDOR_FORMATS) addSums(eventCounts, reading.recordCounts(format));
  const jobs = new Map<string, Job>();
  const sheet = new Totals();
  for (const job of reading.items(CONDOR_JOBS)) {
    jobs.set(job.id, job);
    addRuns(job, (aggregate, _time, [, site = ""], sums) => {
      if (aggregate === RUNS_BY_SITE) addSums(sheet.cell(site).sums, sums);
    });
  }
  const sites = Array.from(sheet.cells, ([site, { sums }]): [string, Sums] => [site, siteTotals(sums)]);
  return {
    events: Object.values(eventCounts).reduce((sum, count) => sum + count, 0),
    eventCounts: sortedObject(Object.entries(eventCounts)),
    jobs: sortedObject(jobs, naturalKey),
    hasPendingJobs: hasPendingJobs(reading),
    jobFailed: jobFailed(reading),
    sites: sortedObject(sites.filter(([, totals]) => Object.values(totals).some((amount) => amount !== 0))),
  };
}
