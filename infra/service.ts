import { CfnOutput, Duration, Stack } from "aws-cdk-lib";
import type { IHttpApi } from "aws-cdk-lib/aws-apigatewayv2";
import { Rule, Schedule } from "aws-cdk-lib/aws-events";
import { LambdaFunction as FunctionTarget } from "aws-cdk-lib/aws-events-targets";
import { type FunctionOptions, RecursiveLoop } from "aws-cdk-lib/aws-lambda";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import { Construct } from "constructs";
import { OIDC_VARIABLE } from "../lib/service/access/oidc-settings.ts";
import { OUTPUTS, type Outputs } from "../lib/service/admin/outputs.ts";
import { SETTING_VARIABLES, type Settings } from "../lib/service/settings.ts";
import { createAlarms } from "./alarms.ts";
import { createAlerts } from "./alerts.ts";
import type { JobtrailData } from "./data.ts";
import { createFunction } from "./function.ts";
import type { FunctionName } from "./function-names.ts";
import { createGateway } from "./gateway.ts";
import { REPORT_INTERVAL_SECONDS, STATUS_REPORT_CONCURRENCY } from "./limits.ts";
import { checkServiceOptions, type ServiceOptions } from "./options.ts";
import { permissionsOn } from "./permissions.ts";

export interface JobtrailServiceProps extends ServiceOptions {
  data: JobtrailData;
}

/** The functions, schedule, API and alarms. It holds no data, so it can be deleted and deployed again. One per stack. */
export class JobtrailService extends Construct {
  readonly api: IHttpApi;
  readonly alarmTopic: ITopic;

  constructor(scope: Construct, id: string, { data, ...given }: JobtrailServiceProps) {
    super(scope, id);
    const options = checkServiceOptions(given);
    const settings: Settings = {
      bucket: data.bucket.bucketName,
      queueUrl: data.queue.queueUrl,
      topicArn: data.alertTopic.topicArn,
      jobsTable: data.tables.jobs.tableName,
      reportsTable: data.tables.reports.tableName,
      accessTable: data.tables.access.tableName,
      settleSeconds: 60,
      sweepSeconds: 60 * options.sweepMinutes,
      ...(options.tickHistoryDays && { tickHistorySeconds: 86_400 * options.tickHistoryDays }),
    };
    // Metrics carry it as their one dimension, which keeps two deployments in an account apart.
    const serviceName = Stack.of(this).stackName;
    const environment = { ...variablesOf(settings), POWERTOOLS_SERVICE_NAME: serviceName };
    const oidc = options.oidc && { [OIDC_VARIABLE]: JSON.stringify(options.oidc) };
    const permissions = permissionsOn(data);
    const alerts = createAlerts(this, data.alertTopic, options.alerts);
    permissions.report.push(...alerts.permissions);
    const create = (name: FunctionName, own: FunctionOptions) =>
      createFunction(this, name, {
        ...own,
        environment: { ...environment, ...own.environment },
        permissions: permissions[name],
        logDays: options.serviceLogDays,
      });

    const functions = {
      // Ingest hands the rest of a large log back to its queue. Lambda would take the 16th turn for a loop and drop it.
      ingest: create("ingest", { recursiveLoop: RecursiveLoop.ALLOW }),
      // The next run does whatever a failed one left, so none is retried or kept waiting.
      report: create("report", {
        environment: alerts.environment,
        retryAttempts: 0,
        maxEventAge: Duration.seconds(REPORT_INTERVAL_SECONDS),
      }),
      api: create("api", { environment: oidc }),
      authorizer: create("authorizer", { environment: oidc }),
    };
    functions.ingest.addEventSourceMapping("Uploads", {
      eventSourceArn: data.queue.queueArn,
      batchSize: 10,
      reportBatchItemFailures: true,
      maxConcurrency: options.ingestConcurrency,
    });
    functions.ingest.addEventSourceMapping("StatusReports", {
      eventSourceArn: data.statusQueue.queueArn,
      batchSize: 10,
      // Failures are not reported: the upload queue has the same event, and retries it.
      maxConcurrency: STATUS_REPORT_CONCURRENCY,
    });
    new Rule(this, "Schedule", {
      description: "Runs the jobtrail report function",
      schedule: Schedule.rate(Duration.seconds(REPORT_INTERVAL_SECONDS)),
      targets: [new FunctionTarget(functions.report)],
    });
    this.api = createGateway(this, { ...options, ...functions });
    this.alarmTopic = createAlarms(this, { ...options, data, functions, api: this.api, serviceName });

    const outputs: Outputs = {
      ...settings,
      sweepSeconds: String(settings.sweepSeconds),
      apiUrl: this.api.apiEndpoint,
      deadLetterQueueUrl: data.deadLetterQueue.queueUrl,
      alarmTopicArn: this.alarmTopic.topicArn,
      uploaderPolicyArn: data.uploaderPolicy.managedPolicyArn,
    };
    for (const [name, key] of Object.entries(OUTPUTS)) {
      new CfnOutput(this, key, { key, value: outputs[name as keyof Outputs] });
    }
  }
}

function variablesOf(settings: Settings): Record<string, string> {
  return Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [SETTING_VARIABLES[name as keyof Settings], String(value)]),
  );
}
