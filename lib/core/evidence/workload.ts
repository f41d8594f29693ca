import type { Job } from "../job.ts";
import type { JobRules } from "../job-rules.ts";

const SUBMIT_WINDOW_SECONDS = 900;
const MAX_NAME_LENGTH = 60;

/**
 * What jobs that should behave alike have in common. `origin` is the queue or, for jobs whose log names no
 * user, a digest of the log's path. It only tells workloads apart and is never shown, as paths differ between copies.
 */
export const WORKLOAD_DIMENSIONS = ["user", "name", "origin", "submitWindow", "cluster"] as const;
export type Workload = Record<(typeof WORKLOAD_DIMENSIONS)[number], string>;

/** `fit_0017` and `fit_0018` are both `fit_#`. */
export function withoutNumbers(text: string): string {
  return text.replace(/[\da-f]{8,}|\d+/gi, (run) => (/\d/.test(run) ? "#" : run));
}

function digest(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}

export function labelOf({ user, name, dagNode }: Job): Pick<Workload, "user" | "name"> {
  const label = withoutNumbers((dagNode ?? name ?? "").slice(0, 4 * MAX_NAME_LENGTH));
  return {
    user: user ?? "",
    name: label.length > MAX_NAME_LENGTH ? [...label].slice(0, MAX_NAME_LENGTH).join("") : label,
  };
}

/**
 * A row for each job that is in no array would make the totals as long as the list of jobs, and leave each without
 * peers. So jobs are also grouped by the quarter of an hour in which they were submitted.
 */
export function workloadOf(job: Job, rules: JobRules): Workload {
  const origin = job.queue ?? (job.user === null ? digest(withoutNumbers(job.files[0] ?? "")) : "");
  const submitWindow = job.submitted === null ? "" : Math.floor(job.submitted / SUBMIT_WINDOW_SECONDS).toString(36);
  return { ...labelOf(job), origin, submitWindow, cluster: rules.arrayOf(job.id) ?? "" };
}

/** Whose jobs these are, as far as their log says. */
export function subjectOfWorkload(user: string, name: string, sampleJobs: readonly string[]): string {
  if (user && name) return `${user}: ${name}`;
  return user || name || `jobs like ${sampleJobs[0] ?? "these"}`;
}
