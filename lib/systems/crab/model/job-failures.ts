import { compareText } from "../../../core/entity.ts";
import { groupBy } from "../../../core/rows.ts";
import type { TaskJob } from "../parse/job-details.ts";
import type { Report } from "./report.ts";

/** The jobs of one task that ended at one site. */
export type SiteCounts = { site: string; finished: number; errorCounts: Record<string, number> };

/** As the error summary spells it. A failed job whose own code is 0 failed in post-processing. */
export function failureCode({ state, exitCode }: TaskJob): string | null {
  if (state !== "failed") return null;
  return exitCode === null ? "Unknown" : String(exitCode || 90000);
}

/** Probe jobs are never counted. */
export function countedJobs(jobs: readonly TaskJob[]): TaskJob[] {
  return jobs.filter(({ id }) => !id.startsWith("0-"));
}

export function siteCounts(jobs: readonly TaskJob[]): SiteCounts[] {
  const sites = new Map<string, SiteCounts>();
  for (const job of jobs) {
    const code = failureCode(job);
    if (job.site === null || (code === null && job.state !== "finished")) continue;
    const counts = sites.get(job.site) ?? { site: job.site, finished: 0, errorCounts: {} };
    sites.set(job.site, counts);
    if (code === null) counts.finished++;
    else counts.errorCounts[code] = (counts.errorCounts[code] ?? 0) + 1;
  }
  return [...sites.values()].sort((a, b) => compareText(a.site, b.site));
}

/** One message for each exit code, in place of those that `--verboseErrors` would have printed. */
export function errorMessages(jobs: readonly TaskJob[]): Report["errorMessages"] {
  const quoted = jobs.filter((job) => job.state === "failed" && job.error !== null);
  return groupBy(quoted, failureCode)
    .slice(0, 12)
    .map((group) => {
      const [{ id, error }] = group;
      const jobs = group.filter((job) => job.error === error).length;
      return { code: failureCode(group[0]) ?? "", jobs, exampleJob: id, message: error ?? "" };
    });
}
