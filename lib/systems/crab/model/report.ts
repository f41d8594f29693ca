/** No report yields the last five: production tools set them for their own steps. */
export const TASK_STATUSES = [
  "Submitted",
  "Bootstrapped",
  "TapeRecall",
  "InProgress",
  "WaitingForRecovery",
  "CrabFinished",
  "Unknown",
  "Defined",
  "SubmittedToLocal",
  "PostProcessingFinished",
  "Failed",
  "Finished",
] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export function isUnderWay(status: TaskStatus): boolean {
  return ["Submitted", "Bootstrapped", "TapeRecall", "InProgress"].includes(status);
}

export function isReservedStatus(status: TaskStatus): boolean {
  return TASK_STATUSES.indexOf(status) > TASK_STATUSES.indexOf("Unknown");
}

export const WARNING_CATEGORIES = [
  "BlocksSkipped",
  "ShortRuntime",
  "LowMemoryUse",
  "LowCpuEfficiency",
  "SiteListConflict",
  "LargeRequest",
  "TapeRecall",
  "KilledByCrab",
  "Unknown",
] as const;
export type WarningCategory = (typeof WARNING_CATEGORIES)[number];

export const FAILURE_CATEGORIES = [
  "CannotLocateFile",
  "StageoutDenied",
  "TooManyJobs",
  "RequestTooLarge",
  "ProxyProblem",
  "SchedulerUnreachable",
  "TapeRecallTimeout",
  "Unknown",
] as const;
export type FailureCategory = (typeof FAILURE_CATEGORIES)[number];

export type Spread = { min: number | null; max: number | null; ave: number | null };

export type RunSummary = {
  memoryMb: Spread | null;
  runtimeSeconds: Spread | null;
  cpuPercent: Spread | null;
  wasteSeconds: number | null;
  wastePercent: number | null;
};

/** Its counts are of files, never of jobs. */
export type Publication = {
  state: "disabled" | "waiting" | "reported";
  fileCounts: Record<string, number>;
  filesTotal: number | null;
  errors: { files: number; message: string }[];
  datasets: { name: string; url: string | null }[];
};

/** What `--verboseErrors` quotes for some of the jobs that failed with one exit code. */
type ErrorMessage = { code: string; jobs: number; exampleJob: string; message: string };

/** What one run of `crab status` said of one task. */
export type Report = {
  status: TaskStatus;
  /** The owner should be told. Failed jobs in a task that still runs do not make it so. */
  failed: boolean;
  statusOnServer: string;
  pendingCommand: string | null;
  statusOnScheduler: string | null;
  jobsTotal: number | null;
  jobCounts: Record<string, number>;
  errorCounts: Record<string, number>;
  errorMessages: ErrorMessage[];
  warnings: string[];
  warningCategories: WarningCategory[];
  failureReason: string | null;
  failureCategory: FailureCategory | null;
  /** How long ago the task started, while it has no job data yet. */
  bootstrapSeconds: number | null;
  bootstrapFailed: boolean;
  holdReason: string | null;
  resubmitSent: boolean;
  runSummary: RunSummary | null;
  publication: Publication | null;
  account: string | null;
  projectDirectory: string | null;
  scheduler: string | null;
  taskWorker: string | null;
  helpUrl: string | null;
  dashboardUrl: string | null;
  /** The text stops in the middle of the job or error counts. */
  cutOff: boolean;
};

type States = Record<"statusOnServer" | "pendingCommand" | "statusOnScheduler", string | null>;

export function isKilled(report: States): boolean {
  return (
    report.statusOnServer === "KILLED" ||
    report.statusOnServer === "KILLRECALL" ||
    report.pendingCommand === "KILL" ||
    report.statusOnScheduler === "FAILED_KILLED"
  );
}

export function hasAllJobCounts({ jobCounts, jobsTotal }: Report): boolean {
  return jobsTotal !== null && Object.values(jobCounts).reduce((sum, count) => sum + count, 0) >= jobsTotal;
}

export function isBeingResubmitted(report: Pick<Report, "pendingCommand" | "resubmitSent">): boolean {
  return report.pendingCommand === "RESUBMIT" || report.resubmitSent;
}
