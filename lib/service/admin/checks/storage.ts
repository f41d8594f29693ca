import { DescribeTableCommand, type KeySchemaElement } from "@aws-sdk/client-dynamodb";
import { GetBucketNotificationConfigurationCommand, ListObjectsV2Command } from "@aws-sdk/client-s3";
import { LOGS_PREFIX } from "../../store/log-key.ts";
import { LIST_INDEX, PARTITION_KEY, SORT_KEY, TABLES, type TableSchema } from "../../store/schema.ts";
import type { Deployment } from "../deployment.ts";
import { failed, howMany, type Outcome, unless, warning } from "./check.ts";

const REDEPLOY = "Look for drift in the data stack with cdk drift, and undo it.";

export async function checkBucket({ s3, settings: { bucket } }: Deployment): Promise<Outcome[]> {
  const list = (Prefix: string) => s3.send(new ListObjectsV2Command({ Bucket: bucket, Prefix, Delimiter: "/" }));
  const [top, logs] = await Promise.all([list(""), list(LOGS_PREFIX)]);
  const stray = [
    ...(top.CommonPrefixes ?? []).map(({ Prefix }) => Prefix),
    ...[...(top.Contents ?? []), ...(logs.Contents ?? [])].map(({ Key }) => Key),
  ].filter((name): name is string => name !== undefined && name !== LOGS_PREFIX);
  const advice = `Upload to ${LOGS_PREFIX}<host>/<path>.`;
  return unless(
    [stray.length > 0 && warning(`Names in the bucket that nothing reads: ${howMany(stray)}`, advice)],
    `${bucket} can be listed`,
  );
}

export async function checkEvents({ s3, settings }: Deployment): Promise<Outcome[]> {
  const { QueueConfigurations = [] } = await s3.send(
    new GetBucketNotificationConfigurationCommand({ Bucket: settings.bucket }),
  );
  const queue = settings.queueUrl.split("/").at(-1);
  const notifies = QueueConfigurations.some(
    ({ QueueArn, Events }) => QueueArn?.endsWith(`:${queue}`) && Events?.includes("s3:ObjectCreated:*"),
  );
  return unless(
    [!notifies && failed("The bucket does not notify the queue, so only the sweep finds uploads", REDEPLOY)],
    "The bucket notifies the queue",
  );
}

async function tableProblem({ dynamo, settings }: Deployment, { setting, hasListIndex }: TableSchema) {
  const TableName = settings[setting];
  const hasKeys = (schema: KeySchemaElement[] | undefined, ...names: string[]) =>
    String(schema?.map(({ AttributeName }) => AttributeName)) === String(names);
  try {
    const { Table } = await dynamo.send(new DescribeTableCommand({ TableName }));
    if (!hasKeys(Table?.KeySchema, PARTITION_KEY, SORT_KEY))
      return failed(`${TableName} has other keys than jobtrail's`, REDEPLOY);
    const index = Table?.GlobalSecondaryIndexes?.find(({ IndexName }) => IndexName === LIST_INDEX.name);
    const indexed = hasKeys(index?.KeySchema, LIST_INDEX.partitionKey, LIST_INDEX.sortKey);
    return hasListIndex && !indexed && failed(`${TableName} lacks its index "${LIST_INDEX.name}"`, REDEPLOY);
  } catch (error) {
    if ((error as Error).name !== "ResourceNotFoundException") throw error;
    return failed(`There is no table ${TableName}`, REDEPLOY);
  }
}

export async function checkTables(deployment: Deployment): Promise<Outcome[]> {
  const problems = await Promise.all(Object.values(TABLES).map((table) => tableProblem(deployment, table)));
  return unless(problems, "Each has its keys and index");
}
