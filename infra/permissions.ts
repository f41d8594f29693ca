import type { ITable } from "aws-cdk-lib/aws-dynamodb";
import { LOGS_PREFIX } from "../lib/service/store/log-key.ts";
import { LIST_INDEX } from "../lib/service/store/schema.ts";
import type { JobtrailData } from "./data.ts";
import type { FunctionName } from "./function-names.ts";

export interface Permission {
  actions: string[];
  resources: string[];
  wildcardReason?: string;
}

const READ = ["GetItem", "BatchGetItem", "Query"];
/** Deleting is for the parts of a large document that has been replaced. */
const WRITE = ["PutItem", "DeleteItem"];

function onTable(table: ITable, ...actions: string[]): Permission {
  return { actions: actions.map((action) => `dynamodb:${action}`), resources: [table.tableArn] };
}

/** What each function calls. `test/full/deployment.test.ts` fails if one is missing, or a write is never used. */
export function permissionsOn(data: JobtrailData): Record<FunctionName, Permission[]> {
  const { jobs, reports, access } = data.tables;
  const queryList = { actions: ["dynamodb:Query"], resources: [`${jobs.tableArn}/index/${LIST_INDEX.name}`] };
  const sendToQueue = { actions: ["sqs:SendMessage"], resources: [data.queue.queueArn] };
  const listBucket = { actions: ["s3:ListBucket"], resources: [data.bucket.bucketArn] };
  return {
    ingest: [
      {
        actions: ["s3:GetObject"],
        resources: [data.bucket.arnForObjects(`${LOGS_PREFIX}*`)],
        wildcardReason: "Ingest reads the logs of every host.",
      },
      // Ingest never lists, but without this S3 answers 403 for a deleted log, where it needs to see 404.
      listBucket,
      sendToQueue,
      // Lambda polls the queue under the function's role.
      {
        actions: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"],
        resources: [data.queue.queueArn, data.statusQueue.queueArn],
      },
      { actions: ["sqs:ChangeMessageVisibility"], resources: [data.queue.queueArn] },
      onTable(jobs, ...READ, ...WRITE),
      onTable(access, "GetItem"),
    ],
    report: [
      listBucket,
      sendToQueue,
      { actions: ["sqs:GetQueueAttributes"], resources: [data.queue.queueArn] },
      queryList,
      onTable(jobs, ...READ, ...WRITE),
      onTable(reports, ...READ, ...WRITE),
      onTable(access, "GetItem", "Query"),
    ],
    api: [queryList, onTable(jobs, ...READ), onTable(reports, ...READ), onTable(access, "GetItem", "Query")],
    authorizer: [onTable(access, "GetItem")],
  };
}
