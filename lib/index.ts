// What `import ... from "jobtrail"` gives. docs/library.md describes it.
export { type CondorLogEvent, type EventOptions, readEvents } from "./client/library/events.ts";
export type { LogOptions, Paths } from "./client/library/options.ts";
export * from "./client/library/pbs-history.ts";
export { connect, type Jobtrail, openLogs } from "./client/library/questions.ts";
export { type JobChange, Summary } from "./client/library/summary.ts";
export type { Spread, Timings } from "./client/library/timings.ts";
export * from "./client/library/workflows.ts";
export { ServiceError } from "./client/service-error.ts";
export type { Caveat } from "./core/caveat.ts";
export { QueryError } from "./core/dataset.ts";
export type { FileRecord, Problem } from "./core/file-record.ts";
export { JOB_STATES, type Job, type JobState, type Run, type RunOutcome, type StateChange } from "./core/job.ts";
export { NotFoundError } from "./core/question.ts";
export type { JobDiff } from "./questions/diff.ts";
export type { MachineSums, Report, ReportFilters, SiteSums } from "./questions/report.ts";
