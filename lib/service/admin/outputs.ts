/** The outputs of the service stack, by which the admin commands find a deployment. */
export const OUTPUTS = {
  apiUrl: "ApiUrl",
  bucket: "Bucket",
  queueUrl: "QueueUrl",
  deadLetterQueueUrl: "DeadLetterQueueUrl",
  topicArn: "AlertTopicArn",
  alarmTopicArn: "AlarmTopicArn",
  jobsTable: "JobsTable",
  reportsTable: "ReportsTable",
  accessTable: "AccessTable",
  sweepSeconds: "SweepSeconds",
  uploaderPolicyArn: "UploaderPolicyArn",
} as const;

export type Outputs = Record<keyof typeof OUTPUTS, string>;
