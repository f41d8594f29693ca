import { CreateTopicCommand, SNSClient, SubscribeCommand } from "@aws-sdk/client-sns";
import { CreateQueueCommand, ReceiveMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { PutParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { alertOf } from "../../lib/core/alert.ts";
import { alertConfig } from "../../lib/questions/alerts/config.ts";
import { startBacking } from "../../lib/serve/backing.ts";
import { deliverAlerts } from "../../lib/service/alerts/deliver.ts";
import { listAlerts } from "../../lib/service/alerts/list.ts";
import { alertingOnAws } from "../../lib/service/alerts/on-aws.ts";
import { storeAlert } from "../../lib/service/alerts/store.ts";
import { ALERT_VARIABLES, packConfig } from "../../lib/service/alerts/variables.ts";
import { inParallel } from "../../lib/util/concurrency.ts";
import { startReceiver } from "../support/crab-receiver.ts";
import { startMoto } from "../support/moto.ts";

const moto = await startMoto();
afterAll(moto.stop);
const [sns, sqs, ssm] = [new SNSClient(moto.config), new SQSClient(moto.config), new SSMClient(moto.config)];

/** Local tables, with moto's SNS and Parameter Store, and a queue that is subscribed to one channel. */
async function onMoto(name: string, channels: object, subscribedTo: string) {
  const { TopicArn } = await sns.send(new CreateTopicCommand({ Name: name }));
  const { QueueUrl } = await sqs.send(new CreateQueueCommand({ QueueName: name }));
  const Attributes = { FilterPolicy: JSON.stringify({ channel: [subscribedTo] }) };
  const Endpoint = TopicArn.replace(":sns:", ":sqs:");
  await sns.send(new SubscribeCommand({ TopicArn, Protocol: "sqs", Endpoint, Attributes }));
  const backing = await startBacking({ settings: { topicArn: TopicArn } });
  onTestFinished(backing.stop);
  const services = { ...backing.services, sns };
  const environment = {
    [ALERT_VARIABLES.config]: packConfig(alertConfig({ channels })),
    [ALERT_VARIABLES.webhookParameters]: "/jobtrail/Test/webhooks/",
  };
  return {
    async send(notices: object[]) {
      const own = (id: number) => ({ id: `id${id}`, kind: "task-failed", host: "lx", at: Math.floor(services.now()) });
      const alerts = notices.map((notice, id) =>
        alertOf({ title: "CRAB task failed", summary: "refused", ...notice }, own(id)),
      );
      await inParallel(alerts, (alert) => storeAlert(services, alert));
      await deliverAlerts(services, alertingOnAws(environment, ssm));
      return (await listAlerts(services, services.now(), () => true, {})).alerts;
    },
    async received() {
      const { Messages = [] } = await sqs.send(new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10 }));
      return Messages.map(({ Body }) => JSON.parse(Body));
    },
  };
}

it("publishes a long name with a line break under a subject that SNS allows", async () => {
  const aws = await onMoto("one", {}, "topic");
  const subject = `250601_080000:zoë\n_crab_${"x".repeat(230)}`;
  expect(await aws.send([{ subject }])).toMatchObject([{ delivered: true }]);
  const [{ Subject, Message }, ...others] = await aws.received();
  expect(others).toEqual([]);
  expect(Subject).toMatch(/^\[jobtrail\] CRAB task failed: 250601_080000:zo\?_crab_x+\.\.\.$/);
  expect(Subject).toHaveLength(99);
  expect(Message).toContain(subject.replace("\n", " "));
});

it("mails an owner one digest of their own tasks", async () => {
  const aws = await onMoto(
    "mail",
    { alice: { type: "email", addresses: ["a@example.org"], owners: ["alice"] } },
    "alice",
  );
  await aws.send(Array.from({ length: 40 }, (_, n) => ({ subject: `task${n}`, owner: n % 2 ? "bob" : "alice" })));
  const received = await aws.received();
  expect(received).toMatchObject([{ Subject: "[jobtrail] 20 alerts: 20 task-failed" }]);
  expect(received[0].Message.match(/task\d*[02468] /g)).toHaveLength(20);
  expect(received[0].Message).not.toMatch(/task\d*[13579] /);
});

it("reads a webhook's address from Parameter Store, and names the one that is missing", async () => {
  const receiver = await startReceiver();
  await ssm.send(
    new PutParameterCommand({ Name: "/jobtrail/Test/webhooks/set", Type: "SecureString", Value: receiver.url }),
  );
  const aws = await onMoto("hooks", { set: { type: "webhook" }, unset: { type: "webhook" } }, "topic");
  const [{ deliveries }] = await aws.send([{ subject: "task" }]);
  expect(receiver.alerts()).toHaveLength(1);
  expect(deliveries[2].error).toContain("/jobtrail/Test/webhooks/unset (ParameterNotFound)");
});
