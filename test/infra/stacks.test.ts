import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { FUNCTION_NAMES } from "../../infra/function-names.ts";
import { oidcSettingsFrom } from "../../lib/service/access/oidc-settings.ts";
import { ROUTES } from "../../lib/service/api/routes.ts";
import { settingsFrom } from "../../lib/service/settings.ts";
import { keysOfMessage } from "../../lib/service/store/queue.ts";
import { ACCOUNT } from "../support/aws/account.ts";
import { isAllowed } from "../support/aws/iam.ts";
import { resolveTemplates, synthesize } from "../support/aws/template.ts";

// These tests read only the templates. test/full/deployment.test.ts runs the real bundles.
const folder = mkdtempSync(join(tmpdir(), "jobtrail-stacks-"));
afterAll(() => rmSync(folder, { recursive: true }));
for (const name of FUNCTION_NAMES) {
  mkdirSync(join(folder, name));
  writeFileSync(join(folder, name, "index.mjs"), `// ${name}`);
}
const synth = (options = {}) => synthesize({ bundles: folder, outdir: mkdtempSync(join(folder, "out-")), options });

const templates = synth();
const { all, functions, outputs } = resolveTemplates(templates);
const lambda = Object.fromEntries(functions.map((each) => [each.name, each]));
const [bucket] = all("S3::Bucket");
const queue = all("SQS::Queue").find(({ ref }) => ref === outputs.QueueUrl);
const typesIn = (template) => new Set(Object.values(template.Resources).map(({ Type }) => Type));
const policyOf = (type, list, ref) => all(type).find((policy) => [policy[list]].flat().includes(ref));

describe("the data stack", () => {
  it("holds all that stores data, and no code", () => {
    for (const type of ["AWS::S3::Bucket", "AWS::DynamoDB::Table", "AWS::SQS::Queue"]) {
      expect(typesIn(templates.data)).toContain(type);
      expect(typesIn(templates.service)).not.toContain(type);
    }
    expect([...typesIn(templates.data)].filter((type) => /Lambda|Custom/.test(type))).toEqual([]);
    expect(JSON.stringify(templates.data)).not.toContain("Fn::ImportValue");
  });

  it("keeps its bucket and tables when deleted, under ids that an upgrade must not change", () => {
    const kept = Object.entries(templates.data.Resources).filter(
      ([, { DeletionPolicy, UpdateReplacePolicy }]) => DeletionPolicy === "Retain" && UpdateReplacePolicy === "Retain",
    );
    expect(kept.map(([id]) => id)).toEqual([
      "DataLogs88291148",
      "DataJobs35074708",
      "DataReportsDF118707",
      "DataAccessA33510A9",
    ]);
  });

  it("has a private, encrypted bucket that deletes no log by default", () => {
    expect(Object.values(bucket.PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
    expect(JSON.stringify(bucket.BucketEncryption)).toContain("AES256");
    expect(policyOf("S3::BucketPolicy", "Bucket", bucket.ref).PolicyDocument.Statement).toMatchObject([
      { Effect: "Deny", Action: "s3:*", Condition: { Bool: { "aws:SecureTransport": "false" } } },
    ]);
    expect(bucket.LifecycleConfiguration.Rules).toEqual([
      { AbortIncompleteMultipartUpload: { DaysAfterInitiation: 1 }, Status: "Enabled" },
    ]);
  });

  it("has tables on demand, with point-in-time recovery and expiry", () => {
    const table = {
      BillingMode: "PAY_PER_REQUEST",
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
      TimeToLiveSpecification: { AttributeName: "expires", Enabled: true },
    };
    expect(all("DynamoDB::Table")).toMatchObject([table, table, table]);
  });

  it("lets S3 send to the queue before the bucket, which tries it, is created", () => {
    expect(bucket.NotificationConfiguration.QueueConfigurations).toMatchObject([
      { Event: "s3:ObjectCreated:*", Queue: queue.arn },
    ]);
    const policy = policyOf("SQS::QueuePolicy", "Queues", queue.ref);
    expect(policy.PolicyDocument.Statement).toContainEqual({
      Effect: "Allow",
      Principal: { Service: "s3.amazonaws.com" },
      Action: "sqs:SendMessage",
      Resource: queue.arn,
      Condition: { StringEquals: { "aws:SourceAccount": ACCOUNT } },
    });
    expect(templates.data.Resources[bucket.id].DependsOn).toContain(policy.id);
    // S3 cannot use the AWS-managed KMS key.
    expect(queue).toMatchObject({ SqsManagedSseEnabled: true });
  });
});

describe("the functions", () => {
  it("run on Arm, each with every setting and the data stack's own names", () => {
    expect(functions.map(({ name }) => name)).toEqual(FUNCTION_NAMES);
    for (const { Architectures, Environment } of functions) {
      expect(Architectures).toEqual(["arm64"]);
      expect(settingsFrom(Environment.Variables)).toMatchObject({ bucket: bucket.ref, queueUrl: queue.ref });
    }
  });

  it("feed ingest from the queue, failing messages one by one into the dead letters", () => {
    expect(all("Lambda::EventSourceMapping")).toMatchObject([
      {
        EventSourceArn: queue.arn,
        FunctionName: lambda.ingest.ref,
        FunctionResponseTypes: ["ReportBatchItemFailures"],
      },
      { FunctionName: lambda.ingest.ref },
    ]);
    for (const action of ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]) {
      expect(isAllowed(lambda.ingest.statements, { action, resource: queue.arn }), action).toBe(true);
    }
    expect(queue.VisibilityTimeout).toBeGreaterThanOrEqual(6 * lambda.ingest.Timeout);
    expect(all("SQS::Queue").find(({ arn }) => arn === queue.RedrivePolicy.deadLetterTargetArn)).toMatchObject({
      ref: outputs.DeadLetterQueueUrl,
      MessageRetentionPeriod: 14 * 86_400,
    });
  });

  it("feed ingest status reports from a queue of their own as well", () => {
    const { EventSourceArn: resource } = all("Lambda::EventSourceMapping")[1];
    expect(resource).not.toBe(queue.arn);
    expect(bucket.NotificationConfiguration.EventBridgeConfiguration).toEqual({ EventBridgeEnabled: true });
    expect(all("Events::Rule").find(({ EventPattern }) => EventPattern)).toMatchObject({
      EventPattern: {
        "detail-type": ["Object Created"],
        detail: { bucket: { name: [bucket.ref] }, object: { key: expect.arrayContaining([{ suffix: "crab.log" }]) } },
      },
      Targets: [{ Arn: resource }],
    });
    expect(isAllowed(lambda.ingest.statements, { action: "sqs:ReceiveMessage", resource })).toBe(true);
    const event = { source: "aws.s3", detail: { object: { key: "logs/h/task/crab.log", size: 5 } } };
    expect(keysOfMessage(JSON.stringify(event))).toEqual(["logs/h/task/crab.log"]);
  });

  it("leave the API four of a new account's ten functions", () => {
    const readers = all("Lambda::EventSourceMapping").map(({ ScalingConfig }) => ScalingConfig.MaximumConcurrency);
    expect(readers.reduce((sum, most) => sum + most) + 1).toBe(6);
  });

  it("let only ingest call itself through the queue", () => {
    expect(functions.filter(({ RecursiveLoop }) => RecursiveLoop === "Allow")).toEqual([lambda.ingest]);
  });

  it("run report each minute", () => {
    const rule = all("Events::Rule").find(({ ScheduleExpression }) => ScheduleExpression);
    expect(rule).toMatchObject({
      ScheduleExpression: "rate(1 minute)",
      State: "ENABLED",
      Targets: [{ Arn: lambda.report.arn }],
    });
    expect(all("Lambda::Permission")).toContainEqual(
      expect.objectContaining({
        Principal: "events.amazonaws.com",
        SourceArn: rule.arn,
        FunctionName: lambda.report.arn,
      }),
    );
  });

  it("may write their own logs", () => {
    for (const { statements, LoggingConfig } of functions) {
      const resource = all("Logs::LogGroup").find(({ ref }) => ref === LoggingConfig.LogGroup).arn;
      expect(isAllowed(statements, { action: "logs:PutLogEvents", resource })).toBe(true);
    }
  });

  it("cannot scan, change a log or a token, or write at all behind the gateway", () => {
    const accessTable = all("DynamoDB::Table").find(({ ref }) => ref === outputs.AccessTable);
    for (const { name, statements } of functions) {
      for (const { Action, Resource } of statements) {
        const readsOnly = ["api", "authorizer"].includes(name) || [Resource].flat().includes(accessTable.arn);
        for (const action of [Action].flat()) {
          expect(action).not.toMatch(/\*|:Scan|s3:(Put|Delete)/);
          if (readsOnly) expect(action).toMatch(/^logs:|:(Get|BatchGet|Query)/);
        }
        expect([Resource].flat()).not.toContain("*");
      }
    }
  });
});

describe("the gateway", () => {
  const routes = all("ApiGatewayV2::Route");

  it("has each route of the API, and puts those with data behind the authorizer", () => {
    const expected = ROUTES.map(({ path, open }) => [`GET ${path}`, open ? "NONE" : "CUSTOM"]);
    expect(routes.map((route) => [route.RouteKey.replace("+}", "}"), route.AuthorizationType])).toEqual(expected);
    expect(
      routes
        .filter((route) => /^GET \/(v1|metrics)/.test(route.RouteKey) && !route.AuthorizerId)
        .map((route) => route.RouteKey)
        .sort(),
    ).toEqual(["GET /v1/health", "GET /v1/openapi.json"]);
  });

  it("is throttled", () => {
    expect(all("ApiGatewayV2::Stage")).toMatchObject([
      {
        StageName: "$default",
        AutoDeploy: true,
        DefaultRouteSettings: { ThrottlingRateLimit: 50, ThrottlingBurstLimit: 100 },
        RouteSettings: { "GET /": { ThrottlingRateLimit: 1 }, "GET /v1/openapi.json": { ThrottlingRateLimit: 1 } },
      },
    ]);
  });

  it("speaks the payload version that the functions read", () => {
    expect(all("ApiGatewayV2::Integration")).toMatchObject([
      { IntegrationUri: lambda.api.arn, PayloadFormatVersion: "2.0" },
    ]);
    expect(all("ApiGatewayV2::Authorizer")).toMatchObject([
      { AuthorizerPayloadFormatVersion: "2.0", EnableSimpleResponses: true },
    ]);
  });
});

describe("the alarms", () => {
  const alarms = all("CloudWatch::Alarm");

  it("watch dead letters, backlog, errors, and a schedule that is silent", () => {
    const watching = (name) => alarms.filter(({ MetricName }) => MetricName === name);
    expect(watching("ApproximateNumberOfMessagesVisible")[0].Dimensions[0].Value).toBe(
      outputs.DeadLetterQueueUrl.split("/").at(-1),
    );
    expect(watching("ApproximateAgeOfOldestMessage")).toMatchObject([{ Dimensions: [{ Value: queue.id }] }]);
    expect(watching("Errors").map(({ Dimensions }) => Dimensions[0].Value)).toEqual([
      lambda.ingest.ref,
      lambda.report.ref,
    ]);
    expect(watching("ReportRuns")).toMatchObject([
      { ComparisonOperator: "LessThanThreshold", TreatMissingData: "breaching" },
    ]);
  });

  it("notify a topic that CloudWatch may publish to", () => {
    for (const alarm of alarms) expect(alarm.AlarmActions).toEqual([outputs.AlarmTopicArn]);
    expect(policyOf("SNS::TopicPolicy", "Topics", outputs.AlarmTopicArn).PolicyDocument.Statement).toContainEqual(
      expect.objectContaining({
        Effect: "Allow",
        Action: "sns:Publish",
        Principal: { Service: "cloudwatch.amazonaws.com" },
      }),
    );
  });

  it("each link to a section of the runbook, which has none left over", () => {
    const runbook = readFileSync(new URL("../../docs/runbook.md", import.meta.url), "utf8");
    const sections = [
      ...runbook
        .split("\n## Alarms\n")[1]
        .split("\n## ")[0]
        .matchAll(/^### (.+)$/gm),
    ];
    expect(alarms.map(({ AlarmDescription }) => AlarmDescription.split(" ").at(-1))).toEqual(
      sections.map(([, title]) => `docs/runbook.md#${title.toLowerCase()}`),
    );
  });
});

describe("options", () => {
  it("reach the resources that they name", () => {
    const oidc = { issuer: "https://login.example.org", audience: "jobtrail", claim: "groups", grants: { ops: "all" } };
    const options = {
      name: "Lab",
      oidc,
      logFileDays: 90,
      tickHistoryDays: 2,
      sweepMinutes: 5,
      serviceLogDays: 7,
      requestsPerSecond: 5,
      ingestConcurrency: 2,
      alarmEmails: ["ops@example.org"],
    };
    const { all, functions } = resolveTemplates(synth(JSON.stringify(options)));
    expect(all("S3::Bucket")[0].LifecycleConfiguration.Rules[1]).toMatchObject({
      Prefix: "logs/",
      ExpirationInDays: 90,
    });
    expect(new Set(all("Logs::LogGroup").map((group) => group.RetentionInDays))).toEqual(new Set([7]));
    expect(all("ApiGatewayV2::Stage")[0].DefaultRouteSettings.ThrottlingRateLimit).toBe(5);
    expect(all("Lambda::EventSourceMapping")[0].ScalingConfig.MaximumConcurrency).toBe(2);
    expect(all("SNS::Subscription")).toMatchObject([{ Protocol: "email", Endpoint: "ops@example.org" }]);
    expect(settingsFrom(functions[1].Environment.Variables)).toMatchObject({
      tickHistorySeconds: 172_800,
      sweepSeconds: 300,
    });
    expect(all("CloudWatch::Alarm")[0].AlarmName).toBe("Lab-DeadLetters");
    expect(functions.map(({ Environment }) => oidcSettingsFrom(Environment.Variables))).toEqual([
      null,
      null,
      oidc,
      oidc,
    ]);
  });

  it.each([
    [{ logFileDay: 30 }, /Unrecognized key: "logFileDay"/],
    [
      {
        oidc: { issuer: "https://login.example.org", audience: "a".repeat(3000), claim: "sub", grants: { ada: "all" } },
      },
      /must fit/,
    ],
    [{ logFileDays: 0 }, /logFileDays/],
    [{ serviceLogDays: 10 }, /serviceLogDays/],
    [{ oidc: { issuer: "http://login.example.org", audience: "a", claim: "sub", grants: { ada: "all" } } }, /https/],
    [{ oidc: { issuer: "https://login.example.org", audience: "a", claim: "sub", grants: {} } }, /at least one/],
  ])("are refused by name when wrong: case %#", (options, message) => {
    expect(() => synth(options)).toThrow(message);
  });
});
