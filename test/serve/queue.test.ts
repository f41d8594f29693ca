import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { GetObjectCommand, PutObjectCommand } from "@aws-sdk/client-s3";
import { PublishCommand } from "@aws-sdk/client-sns";
import {
  DeleteMessageCommand,
  GetQueueAttributesCommand,
  ReceiveMessageCommand,
  SendMessageBatchCommand,
  SendMessageCommand,
  StartMessageMoveTaskCommand,
} from "@aws-sdk/client-sqs";
import { afterEach, beforeEach, expect, it } from "vitest";
import { type Backing, startBacking } from "../../lib/serve/backing.ts";

let folder: string;
let backing: Backing;
let clock: number;
const start = async () => {
  backing = await startBacking({ folder, now: () => clock, maxReceives: 3 });
};
const restart = () => backing.stop().then(start);
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), "jobtrail-"));
  clock = 1_800_000_000;
  await start();
});
afterEach(async () => {
  await backing.stop();
  await rm(folder, { recursive: true });
});

const sqs = (Command, input = {}) =>
  backing.services.sqs.send(new Command({ QueueUrl: backing.services.settings.queueUrl, ...input }));
const receive = async () => (await sqs(ReceiveMessageCommand, { MaxNumberOfMessages: 10 })).Messages ?? [];
const bodies = async () => (await receive()).map(({ Body }) => Body);

it("keeps an upload, its event and the keys over a restart", async () => {
  const object = { Bucket: "jobtrail", Key: "logs/h/a b+é.log" };
  await backing.services.s3.send(new PutObjectCommand({ ...object, Body: "text" }));
  await backing.services.s3.send(new PutObjectCommand({ ...object, Key: "elsewhere", Body: "text" }));
  const { credentials } = backing;
  expect(await receive()).toHaveLength(1);
  await restart();

  expect(backing.credentials).toEqual(credentials);
  expect(await (await backing.services.s3.send(new GetObjectCommand(object))).Body.transformToString()).toBe("text");
  const [message] = await receive();
  expect(JSON.parse(message.Body).Records).toMatchObject([
    { eventName: "ObjectCreated:Put", s3: { object: { key: "logs/h/a+b%2B%C3%A9.log", size: 4 } } },
  ]);
  await sqs(DeleteMessageCommand, { ReceiptHandle: message.ReceiptHandle });
  await restart();
  expect(await receive()).toEqual([]);
});

it("hides a message while it is delayed or in flight", async () => {
  const Entries = [
    { Id: "a", MessageBody: "now" },
    { Id: "b", MessageBody: "later", DelaySeconds: 10 },
  ];
  await sqs(SendMessageBatchCommand, { Entries });
  expect(await bodies()).toEqual(["now"]);
  expect((await sqs(GetQueueAttributesCommand)).Attributes).toMatchObject({
    ApproximateNumberOfMessages: "0",
    ApproximateNumberOfMessagesNotVisible: "1",
    ApproximateNumberOfMessagesDelayed: "1",
  });
  clock += 10;
  expect(await bodies()).toEqual(["later"]);
  clock += 20;
  expect(await bodies()).toEqual(["now"]);
  await expect(sqs(SendMessageCommand, { MessageBody: "x", DelaySeconds: 0.5 })).rejects.toThrow(/DelaySeconds/);
});

it("retries with backoff, then keeps a dead letter until it is redriven", async () => {
  await sqs(SendMessageCommand, { MessageBody: "bad" });
  for (const wait of [1, 2]) {
    await backing.queue.fail(backing.queue.receive()[0].id);
    clock += wait - 0.5;
    expect(await bodies()).toEqual([]);
    clock += 0.5;
  }
  await backing.queue.fail(backing.queue.receive()[0].id);
  await restart();
  clock += 1000;
  expect(await bodies()).toEqual([]);

  const SourceArn = JSON.parse((await sqs(GetQueueAttributesCommand)).Attributes.RedrivePolicy).deadLetterTargetArn;
  const QueueUrl = `${backing.endpoint}/000000000000/${SourceArn.split(":").at(-1)}`;
  const dead = async () => (await sqs(GetQueueAttributesCommand, { QueueUrl })).Attributes.ApproximateNumberOfMessages;
  expect(await dead()).toBe("1");
  await sqs(StartMessageMoveTaskCommand, { SourceArn });
  expect([await dead(), await bodies()]).toEqual(["0", ["bad"]]);
});

it("hands a publication to the topic's listeners, and refuses a subject that SNS would", async () => {
  const heard = [];
  backing.topic.on("message", (publication) => heard.push(publication));
  const { sns, settings } = backing.services;
  const MessageAttributes = { kind: { DataType: "String", StringValue: "task-failed" } };
  const publish = (Subject) =>
    sns.send(new PublishCommand({ TopicArn: settings.topicArn, Subject, Message: "a & b", MessageAttributes }));
  expect((await publish("Failed")).MessageId).toBeTruthy();
  await expect(publish("two\nlines")).rejects.toMatchObject({ name: "InvalidParameterException" });
  expect(heard).toEqual([{ subject: "Failed", message: "a & b", attributes: new Map([["kind", "task-failed"]]) }]);
});

it("refuses a folder that is in use", async () => {
  await expect(startBacking({ folder })).rejects.toThrow(`another jobtrail serve is using ${folder}`);
});
