import { Duration, Stack } from "aws-cdk-lib";
import type { IHttpApi } from "aws-cdk-lib/aws-apigatewayv2";
import {
  Alarm,
  ComparisonOperator,
  type CreateAlarmOptions,
  type IMetric,
  Metric,
  TreatMissingData,
} from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { PolicyStatement, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import { Topic } from "aws-cdk-lib/aws-sns";
import { EmailSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import { Construct } from "constructs";
import { ALERT_METRICS } from "../lib/core/alert.ts";
import { METRICS, METRICS_NAMESPACE } from "../lib/service/settings.ts";
import type { JobtrailData } from "./data.ts";
import type { FunctionName } from "./function-names.ts";
import { DELIVERY_ATTEMPTS, VISIBILITY_SECONDS } from "./limits.ts";

interface AlarmProps {
  data: JobtrailData;
  functions: Record<FunctionName, IFunction>;
  api: IHttpApi;
  serviceName: string;
  alarmEmails: string[];
  runbookUrl: string;
}

interface Watch extends Partial<CreateAlarmOptions> {
  /** Its heading in the runbook. */
  name: string;
  meaning: string;
  metric: IMetric;
}

const period = Duration.minutes(5);

/** Unless it says otherwise, each goes off at a value of 1 in one period, and no data means that all is quiet. */
function watches({ data, functions, api, serviceName }: AlarmProps): Watch[] {
  const counted = (metricName: string) =>
    new Metric({
      namespace: METRICS_NAMESPACE,
      metricName,
      dimensionsMap: { service: serviceName },
      statistic: "Sum",
      period,
    });
  const twiceInThree = { evaluationPeriods: 3, datapointsToAlarm: 2 };
  return [
    {
      name: "DeadLetters",
      meaning: `An upload could not be read in ${DELIVERY_ATTEMPTS} attempts.`,
      metric: data.deadLetterQueue.metricApproximateNumberOfMessagesVisible({ period }),
    },
    {
      name: "BacklogAge",
      meaning: "Uploads are waiting to be read, so reports are out of date.",
      metric: data.queue.metricApproximateAgeOfOldestMessage({ period }),
      // One passing failure ages a message by the visibility timeout.
      threshold: VISIBILITY_SECONDS + 900,
    },
    {
      name: "IngestFailures",
      meaning: "Ingest keeps handing uploads back unread.",
      // Lambda counts a partly failed batch as a success.
      metric: counted(METRICS.ingestFailures),
      ...twiceInThree,
    },
    {
      name: "IngestErrors",
      meaning: "The ingest function crashed, or ran out of time or memory.",
      metric: functions.ingest.metricErrors({ period }),
    },
    {
      name: "IngestNeverRests",
      meaning: "Ingest has been busy for six hours on end.",
      // Stands in for Lambda's loop detection, which is off for this function.
      metric: functions.ingest.metricDuration({ statistic: "Sum", period: Duration.hours(1) }),
      threshold: Duration.minutes(50).toMilliseconds(),
      evaluationPeriods: 6,
    },
    {
      name: "ReportErrors",
      meaning: "The report function keeps failing.",
      metric: functions.report.metricErrors({ period }),
      ...twiceInThree,
    },
    {
      name: "ReportDidNotRun",
      meaning: "No run of the report function has finished for 15 minutes.",
      metric: counted(METRICS.reportRuns),
      comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
      evaluationPeriods: 3,
      // A function that does not run sends no zero.
      treatMissingData: TreatMissingData.BREACHING,
    },
    {
      name: "AlertFailures",
      meaning: "Alerts about jobs are not getting through.",
      // A dead channel is tried every 15 minutes, so a shorter period would flap.
      metric: counted(ALERT_METRICS.failures).with({ period: Duration.minutes(20) }),
      evaluationPeriods: 2,
    },
    {
      name: "ApiErrors",
      meaning: "The API or its authorizer keeps answering with server errors.",
      metric: api.metricServerError({ period }),
      ...twiceInThree,
    },
  ];
}

/** Alarms about jobtrail itself, and the topic that they notify. */
export function createAlarms(parent: Construct, props: AlarmProps): Topic {
  const scope = new Construct(parent, "Alarms");
  const topic = new Topic(scope, "Topic", { displayName: "jobtrail alarms", enforceSSL: true });
  // Any topic policy replaces the default one, which is what lets CloudWatch publish.
  topic.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal("cloudwatch.amazonaws.com")],
      actions: ["sns:Publish"],
      resources: [topic.topicArn],
      conditions: { StringEquals: { "aws:SourceAccount": Stack.of(scope).account } },
    }),
  );
  for (const address of new Set(props.alarmEmails)) topic.addSubscription(new EmailSubscription(address));

  for (const { name, meaning, ...watch } of watches(props)) {
    const alarm = new Alarm(scope, name, {
      alarmName: `${props.serviceName}-${name}`,
      alarmDescription: `${meaning} What to do: ${props.runbookUrl}#${name.toLowerCase()}`,
      threshold: 1,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
      ...watch,
    });
    alarm.addAlarmAction(new SnsAction(topic));
    alarm.addOkAction(new SnsAction(topic));
  }
  return topic;
}
