export const REGION = "us-east-1";
export const ACCOUNT = "000000000000";
export const BUCKET = "jobtrail";
export const QUEUE = "jobtrail-uploads";
export const DEAD_LETTER_QUEUE = "jobtrail-dead-letters";
export const TOPIC_ARN = `arn:aws:sns:${REGION}:${ACCOUNT}:jobtrail-alerts`;

export const TABLE_NAMES = {
  jobsTable: "jobtrail-jobs",
  reportsTable: "jobtrail-reports",
  accessTable: "jobtrail-access",
} as const;

export function queueArn(name: string): string {
  return `arn:aws:sqs:${REGION}:${ACCOUNT}:${name}`;
}

export function queueUrl(endpoint: string, name: string): string {
  return `${endpoint}/${ACCOUNT}/${name}`;
}
