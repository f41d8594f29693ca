import type { EntityType } from "./entity.ts";
import { addEvidence, EVIDENCE_AGGREGATES } from "./evidence/aggregates.ts";
import { isFinal, JOB_STATES, type Job, type JobOutcome, type JobRow, jobRow, outcomeOf } from "./job.ts";
import {
  addRuns,
  addState,
  addTimes,
  JOB_TIMES,
  RUNS_BY_MACHINE,
  RUNS_BY_SITE,
  STATES_BY_OWNER,
  TIMES_BY_OWNER,
} from "./job-aggregates.ts";
import type { JobRules } from "./job-rules.ts";
import { addQueueEvents, QUEUE_EVENTS, QUEUE_LEVELS } from "./queue-events.ts";
import { addUsage, LOST_RUNS, RUN_EDGES, USAGE } from "./usage-aggregates.ts";

export const JOBS_FEED = "jobs";

/** A listed job carries its files so that lists can be filtered by path. */
export type ListedJob = JobRow & Pick<Job, "files"> & { outcome: JobOutcome };

/** In the order that lists give them. Stored rows hold these by their place, so the list must stay as it is. */
export const LISTED_FIELDS = (
  "host system id state since exitCode exitSignal submitted started ended starts site machine user group account " +
  "queue name dagNode holdReason holdCode holdSubcode imageSizeKb memoryUsedMb memoryRequestedMb cpusUsed " +
  "cpusRequested cpuSeconds queuedSeconds runningSeconds heldSeconds files"
).split(" ");

/** Stored by name, and only where they are not null. A new field of `JobRow` goes here. */
const NAMED_FIELDS = ["gpusRequested", "waitReason", "estimatedStart", "outcome"];

export const BLANK_ROW = Object.fromEntries([...LISTED_FIELDS, ...NAMED_FIELDS].map((field) => [field, null]));

export type JobType<Fact = unknown> = Omit<EntityType<Fact, Job, ListedJob>, "merge"> & {
  rules: JobRules;
  /** The logs show that more jobs are still to be made, as by a cluster that materializes them late. */
  hasUnmadeJobs?(reading: { items<F, Item>(type: EntityType<F, Item, unknown>): Iterable<Item> }): boolean;
};

type JobTypeParts<Fact> = Pick<JobType<Fact>, "system" | "rules" | "resolve" | "compact" | "createStore"> &
  Partial<Pick<JobType<Fact>, "aggregates" | "hasUnmadeJobs" | "addTotals">>;

/** The type of a batch system's jobs, which share the six states, the diffs and the site report. */
export function defineJobType<Fact>({
  aggregates = [],
  addTotals: addOwn,
  ...parts
}: JobTypeParts<Fact>): JobType<Fact> {
  return {
    ...parts,
    name: parts.system,
    states: JOB_STATES,
    changeFeed: JOBS_FEED,
    listing: "by-state",
    aggregates: [
      RUNS_BY_SITE,
      RUNS_BY_MACHINE,
      JOB_TIMES,
      TIMES_BY_OWNER,
      STATES_BY_OWNER,
      USAGE,
      RUN_EDGES,
      LOST_RUNS,
      QUEUE_EVENTS,
      QUEUE_LEVELS,
      ...EVIDENCE_AGGREGATES,
      ...aggregates,
    ],
    status: ({ id, state, since, files }) => ({ id, state, since, activeFiles: isFinal(state) ? [] : files }),
    row: (job) => ({ ...BLANK_ROW, ...jobRow(job), outcome: outcomeOf(job), files: job.files }),
    addTotals(job, add, wants) {
      if (wants(RUNS_BY_SITE) || wants(RUNS_BY_MACHINE)) addRuns(job, add);
      if (wants(JOB_TIMES) || wants(TIMES_BY_OWNER)) addTimes(job, parts.rules, add);
      if (wants(STATES_BY_OWNER)) addState(job, add);
      addUsage(job, add, wants);
      if (wants(QUEUE_EVENTS) || wants(QUEUE_LEVELS)) addQueueEvents(job, parts.rules.requested(job), add);
      addEvidence(job, parts.rules, add, wants);
      addOwn?.(job, add, wants);
    },
  };
}
