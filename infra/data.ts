import { Duration, RemovalPolicy, Stack } from "aws-cdk-lib";
import { AttributeType, BillingMode, ProjectionType, Table } from "aws-cdk-lib/aws-dynamodb";
import { Rule } from "aws-cdk-lib/aws-events";
import { SqsQueue } from "aws-cdk-lib/aws-events-targets";
import {
  type IManagedPolicy,
  ManagedPolicy,
  PolicyDocument,
  PolicyStatement,
  ServicePrincipal,
} from "aws-cdk-lib/aws-iam";
import {
  BlockPublicAccess,
  Bucket,
  BucketEncryption,
  type CfnBucket,
  type IBucket,
  ObjectOwnership,
} from "aws-cdk-lib/aws-s3";
import { type ITopic, Topic } from "aws-cdk-lib/aws-sns";
import { type IQueue, Queue, QueueEncryption } from "aws-cdk-lib/aws-sqs";
import { Construct } from "constructs";
import { HOST_TAG, uploaderPolicy } from "../lib/service/access/uploader-policy.ts";
import { LOGS_PREFIX } from "../lib/service/store/log-key.ts";
import {
  EXPIRY_ATTRIBUTE,
  LIST_INDEX,
  PARTITION_KEY,
  SORT_KEY,
  TABLES,
  type TableSchema,
} from "../lib/service/store/schema.ts";
import { STATUS_REPORT_SUFFIXES } from "../lib/service/store/status-reports.ts";
import { exceptFromRule } from "./exception.ts";
import { DELIVERY_ATTEMPTS, FUNCTION_SIZES, VISIBILITY_SECONDS } from "./limits.ts";
import { checkDataOptions, type DataOptions } from "./options.ts";

const stringKey = (name: string) => ({ name, type: AttributeType.STRING });

/**
 * Everything that holds data or that submit hosts and subscribers point at. The queue is here too, because a bucket
 * names the queue that it notifies: beside the functions, it would make the two stacks depend on each other.
 */
export class JobtrailData extends Construct {
  readonly bucket: IBucket;
  readonly queue: IQueue;
  /** Status reports arrive here as well as in `queue`, so that they are read at once, whatever waits there. */
  readonly statusQueue: IQueue;
  readonly deadLetterQueue: IQueue;
  readonly tables: Readonly<Record<keyof typeof TABLES, Table>>;
  /** Alerts about jobs. Alarms about jobtrail itself have a topic of their own. */
  readonly alertTopic: ITopic;
  /** Attach it to a user or role whose `jobtrail-host` tag names a host. */
  readonly uploaderPolicy: IManagedPolicy;

  constructor(scope: Construct, id: string, props: DataOptions = {}) {
    super(scope, id);
    const { logFileDays } = checkDataOptions(props);

    const queueProps = { encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true };
    this.deadLetterQueue = new Queue(this, "DeadLetters", { ...queueProps, retentionPeriod: Duration.days(14) });
    this.queue = new Queue(this, "Uploads", {
      ...queueProps,
      visibilityTimeout: Duration.seconds(VISIBILITY_SECONDS),
      deadLetterQueue: { queue: this.deadLetterQueue, maxReceiveCount: DELIVERY_ATTEMPTS },
    });

    const bucket = new Bucket(this, "Logs", {
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      encryption: BucketEncryption.S3_MANAGED,
      enforceSSL: true,
      objectOwnership: ObjectOwnership.BUCKET_OWNER_ENFORCED,
      // Not versioned: every sync of a growing log would keep another whole copy.
      lifecycleRules: [
        { abortIncompleteMultipartUploadAfter: Duration.days(1) },
        ...(logFileDays ? [{ prefix: LOGS_PREFIX, expiration: Duration.days(logFileDays) }] : []),
      ],
      removalPolicy: RemovalPolicy.RETAIN,
    });
    exceptFromRule(bucket, "S1", "Every sync would be logged, in more bytes than the logs. Use CloudTrail to audit.");
    notifyOfUploads(bucket, this.queue);
    this.bucket = bucket;

    this.statusQueue = new Queue(this, "StatusReports", {
      ...queueProps,
      visibilityTimeout: Duration.seconds(FUNCTION_SIZES.ingest.timeoutSeconds),
      retentionPeriod: Duration.minutes(15),
    });
    exceptFromRule(
      this.statusQueue,
      "SQS3",
      "The upload queue has each of its messages too, and keeps the dead letters.",
    );
    // A bucket's own filters cannot overlap, nor leave a suffix out.
    new Rule(this, "StatusReportUploads", {
      description: "Sends jobtrail's status reports to their own queue",
      eventPattern: {
        source: ["aws.s3"],
        detailType: ["Object Created"],
        detail: {
          bucket: { name: [bucket.bucketName] },
          object: { key: STATUS_REPORT_SUFFIXES.map((suffix) => ({ suffix })) },
        },
      },
      targets: [new SqsQueue(this.statusQueue)],
    });

    this.tables = {
      jobs: this.table("Jobs", TABLES.jobs),
      reports: this.table("Reports", TABLES.reports),
      access: this.table("Access", TABLES.access),
    };
    this.alertTopic = new Topic(this, "Alerts", { displayName: "jobtrail alerts", enforceSSL: true });

    const policy = new ManagedPolicy(this, "Uploader", {
      description: `Upload to ${LOGS_PREFIX}<host>/, where <host> is the principal's ${HOST_TAG} tag`,
      document: PolicyDocument.fromJson(uploaderPolicy(bucket.bucketArn)),
    });
    exceptFromRule(policy, "IAM5", "The wildcard stands for the files under one host's prefix.");
    this.uploaderPolicy = policy;
  }

  private table(id: string, schema: TableSchema): Table {
    const table = new Table(this, id, {
      partitionKey: stringKey(PARTITION_KEY),
      sortKey: stringKey(SORT_KEY),
      timeToLiveAttribute: EXPIRY_ATTRIBUTE,
      billingMode: BillingMode.PAY_PER_REQUEST,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      deletionProtection: true,
      removalPolicy: RemovalPolicy.RETAIN,
    });
    if (schema.hasListIndex) {
      table.addGlobalSecondaryIndex({
        indexName: LIST_INDEX.name,
        partitionKey: stringKey(LIST_INDEX.partitionKey),
        sortKey: stringKey(LIST_INDEX.sortKey),
        projectionType: ProjectionType.INCLUDE,
        nonKeyAttributes: [...LIST_INDEX.attributes],
      });
    }
    return table;
  }
}

/** `addEventNotification` would add a Python function that may reconfigure every bucket of the account. */
function notifyOfUploads(bucket: Bucket, queue: IQueue): void {
  const { policyDependable } = queue.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal("s3.amazonaws.com")],
      actions: ["sqs:SendMessage"],
      resources: [queue.queueArn],
      // S3 tries the queue as it creates the bucket, so this policy comes first and cannot name the bucket.
      // A message from another bucket of the account can only make ingest look at a key of ours.
      conditions: { StringEquals: { "aws:SourceAccount": Stack.of(bucket).account } },
    }),
  );
  const resource = bucket.node.defaultChild as CfnBucket;
  if (policyDependable) resource.node.addDependency(policyDependable);
  resource.notificationConfiguration = {
    eventBridgeConfiguration: { eventBridgeEnabled: true },
    queueConfigurations: [
      {
        event: "s3:ObjectCreated:*",
        queue: queue.queueArn,
        filter: { s3Key: { rules: [{ name: "prefix", value: LOGS_PREFIX }] } },
      },
    ],
  };
}
