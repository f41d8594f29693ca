import { ListSubscriptionsByTopicCommand } from "@aws-sdk/client-sns";
import { GetQueueAttributesCommand } from "@aws-sdk/client-sqs";
import { sweepState, unreadKeys } from "../../aggregate/sweep.ts";
import { listObjects } from "../../store/bucket.ts";
import { listHostSettings } from "../../store/host-settings.ts";
import { oldestUntaken } from "../../store/rollups.ts";
import type { Deployment } from "../deployment.ts";
import { failed, howMany, type Outcome, PATIENCE_SECONDS, span, unless, warning } from "./check.ts";

const MOST_KEYS_COMPARED = 20_000;

async function messagesIn({ sqs }: Deployment, QueueUrl: string): Promise<number> {
  const AttributeNames = ["", "NotVisible", "Delayed"].map((kind) => `ApproximateNumberOfMessages${kind}`);
  const { Attributes = {} } = await sqs.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ["All"] }));
  return Object.entries(Attributes).reduce(
    (sum, [name, count]) => sum + (AttributeNames.includes(name) ? Number(count) : 0),
    0,
  );
}

function whereToLook({ aws }: Deployment, alarm: string): string {
  return aws ? `See ${alarm} in the runbook.` : "See what jobtrail serve has printed.";
}

export async function checkQueue(deployment: Deployment): Promise<Outcome[]> {
  const waiting = await messagesIn(deployment, deployment.settings.queueUrl);
  const dead = await messagesIn(deployment, deployment.deadLetterQueueUrl);
  const advice = `${whereToLook(deployment, "DeadLetters")} Mend the cause, then run jobtrail redrive.`;
  return unless([dead > 0 && failed(`Dead letters: ${dead}`, advice)], `Waiting: ${waiting}; no dead letters`);
}

export async function checkIngest(deployment: Deployment, now: number): Promise<Outcome[]> {
  const hosts = await listHostSettings(deployment);
  const late: string[] = [];
  let compared = 0;
  let after: string | null = null;
  do {
    const page = await listObjects(deployment, after);
    const old = page.objects.filter(({ uploaded }) => now - uploaded > PATIENCE_SECONDS);
    late.push(...(await unreadKeys(deployment, old, hosts)));
    compared += page.objects.length;
    after = page.next;
  } while (after !== null && compared < MOST_KEYS_COMPARED);

  const detail = `Uploads over ${span(PATIENCE_SECONDS)} old that have not been read: ${howMany(late)}`;
  const advice = `That passes after a first upload or a rebuild. ${whereToLook(deployment, "BacklogAge")}`;
  return unless(
    [
      late.length > 0 && failed(detail, advice),
      after !== null && warning(`Only the first ${compared} keys were compared`, "The sweep compares them all."),
    ],
    `Uploads: ${compared}; none is overdue`,
  );
}

export async function checkReport(deployment: Deployment, now: number): Promise<Outcome[]> {
  const [sweep, oldest] = await Promise.all([sweepState(deployment), oldestUntaken(deployment)]);
  const advice = whereToLook(deployment, "ReportDidNotRun");
  if (!sweep) return [failed("The report function has never finished a run", `It starts within a minute. ${advice}`)];
  const [sinceSweep, waited] = [now - sweep.started, now - (oldest ?? now)];
  const isLate = sweep.after === null && sinceSweep > deployment.settings.sweepSeconds + PATIENCE_SECONDS;
  return unless(
    [
      waited > PATIENCE_SECONDS && failed(`What was read ${span(waited)} ago is not in the reports yet`, advice),
      isLate && failed(`The last sweep of the bucket was ${span(sinceSweep)} ago`, advice),
    ],
    "Reports are up to date",
  );
}

export async function checkAlarms({ sns }: Deployment, TopicArn: string): Promise<Outcome[]> {
  const { Subscriptions = [] } = await sns.send(new ListSubscriptionsByTopicCommand({ TopicArn }));
  const confirmed = Subscriptions.filter(({ SubscriptionArn }) => SubscriptionArn?.startsWith("arn:")).length;
  const advice = "Set the stack option alarmEmails, and follow the link in the mail that AWS then sends.";
  return unless([confirmed === 0 && warning("Nobody is told of alarms", advice)], `Subscribers: ${confirmed}`);
}
