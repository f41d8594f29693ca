/** Where a deployment keeps things, and how it behaves. CDK and the local runtime both fill this in. */
export interface Settings {
  bucket: string;
  queueUrl: string;
  topicArn: string;
  jobsTable: string;
  reportsTable: string;
  accessTable: string;
  /** A last record that may lack only its newline is read once its object is this old. */
  settleSeconds: number;
  /** The time between two comparisons of the bucket with what has been read. */
  sweepSeconds: number;
  /** How long a tick's Entered and Exited are kept. Without it, for ever. */
  tickHistorySeconds?: number;
}

export const SETTING_VARIABLES = {
  bucket: "JOBTRAIL_BUCKET",
  queueUrl: "JOBTRAIL_QUEUE_URL",
  topicArn: "JOBTRAIL_TOPIC_ARN",
  jobsTable: "JOBTRAIL_JOBS_TABLE",
  reportsTable: "JOBTRAIL_REPORTS_TABLE",
  accessTable: "JOBTRAIL_ACCESS_TABLE",
  settleSeconds: "JOBTRAIL_SETTLE_SECONDS",
  sweepSeconds: "JOBTRAIL_SWEEP_SECONDS",
  tickHistorySeconds: "JOBTRAIL_TICK_HISTORY_SECONDS",
} as const satisfies Record<keyof Settings, string>;

export const METRICS_NAMESPACE = "jobtrail";

/** Counted by the functions; alarms may watch them. */
export const METRICS = {
  filesRead: "FilesRead",
  filesRefused: "FilesRefused",
  bytesRead: "BytesRead",
  ingestFailures: "IngestFailures",
  reportRuns: "ReportRuns",
  ticks: "Ticks",
  sweptUploads: "SweptUploads",
  apiErrors: "ApiErrors",
} as const;

export function settingsFrom(environment: Record<string, string | undefined>): Settings {
  const text = (setting: keyof Settings): string => {
    const value = environment[SETTING_VARIABLES[setting]];
    if (!value) throw new Error(`The environment variable ${SETTING_VARIABLES[setting]} is not set`);
    return value;
  };
  const seconds = (setting: keyof Settings): number => {
    const value = Number(text(setting));
    if (!(value >= 0)) throw new Error(`${SETTING_VARIABLES[setting]} must be a number of seconds`);
    return value;
  };
  return {
    bucket: text("bucket"),
    queueUrl: text("queueUrl"),
    topicArn: text("topicArn"),
    jobsTable: text("jobsTable"),
    reportsTable: text("reportsTable"),
    accessTable: text("accessTable"),
    settleSeconds: seconds("settleSeconds"),
    sweepSeconds: seconds("sweepSeconds"),
    ...(environment[SETTING_VARIABLES.tickHistorySeconds] && { tickHistorySeconds: seconds("tickHistorySeconds") }),
  };
}
