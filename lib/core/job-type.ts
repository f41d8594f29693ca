import type { Kind } from "./entity.ts";
import { DIAGNOSIS_BOOKS, postEvidence } from "./evidence/aggregates.ts";
import { isFinal, JOB_STATES, type Job, type JobRow, type JobSystem, jobRow } from "./job.ts";
import { MACHINES_BOOK, postRuns, postTimes, SITES_BOOK, TIMES_BOOK } from "./job-aggregates.ts";

export const JOBS_FAMILY = "jobs";

/** A listed job carries its files so that lists can be filtered by path. */
export type ListedJob = JobRow & Pick<Job, "files">;

/** In the order that lists give them. Stored rows hold these by their place, so the list must stay as it is. */
export const LISTED_FIELDS = (
  "host system id state since exitCode exitSignal submitted started ended starts site machine user group account " +
  "queue name dagNode holdReason holdCode holdSubcode imageSizeKb memoryUsedMb memoryRequestedMb cpusUsed " +
  "cpusRequested cpuSeconds queuedSeconds runningSeconds heldSeconds files"
).split(" ");

export const BLANK_ROW = Object.fromEntries(LISTED_FIELDS.map((field) => [field, null]));

export type JobKind<Fact = unknown> = Kind<Fact, Job, ListedJob> & { system: JobSystem };

type JobKindParts<Fact> = Pick<JobKind<Fact>, "system" | "resolve" | "compact" | "createStore"> &
  Partial<Pick<JobKind<Fact>, "books" | "post">>;

/** The kind of a batch system's jobs, which share the six states, the diffs and the site report. */
export function jobKind<Fact>({ books = [], post: postOwn, ...parts }: JobKindParts<Fact>): JobKind<Fact> {
  return {
    ...parts,
    name: parts.system,
    states: JOB_STATES,
    family: JOBS_FAMILY,
    listing: "by-state",
    books: [SITES_BOOK, MACHINES_BOOK, TIMES_BOOK, ...DIAGNOSIS_BOOKS, ...books],
    status: ({ id, state, since, files }) => ({ id, state, since, activeFiles: isFinal(state) ? [] : files }),
    row: (job) => ({ ...BLANK_ROW, ...jobRow(job), files: job.files }),
    post(job, post, wants) {
      if (wants(SITES_BOOK) || wants(MACHINES_BOOK)) postRuns(job, post);
      if (wants(TIMES_BOOK)) postTimes(job, post);
      postEvidence(job, post, wants);
      postOwn?.(job, post, wants);
    },
  };
}
