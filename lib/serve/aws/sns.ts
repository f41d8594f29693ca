import { randomUUID } from "node:crypto";
import { TOPIC_ARN } from "../names.ts";
import { AwsError, notImplemented, type Reply, xmlReply } from "./reply.ts";

const MAX_MESSAGE_BYTES = 256 * 1024;

export interface Publication {
  subject: string | null;
  message: string;
  attributes: Map<string, string>;
}

/** SNS's query protocol for the one topic. It refuses what SNS would refuse. */
export function answerSns(body: string, deliver: (publication: Publication) => void): Reply {
  const form = new URLSearchParams(body);
  if (form.get("Action") !== "Publish") throw notImplemented(`the SNS call ${form.get("Action")}`);
  if (form.get("TopicArn") !== TOPIC_ARN) throw new AwsError(404, "NotFound", "Topic does not exist");
  const subject = form.get("Subject");
  const message = form.get("Message") ?? "";
  if (subject !== null && !/^\P{Cc}{1,99}$/u.test(subject)) {
    throw new AwsError(400, "InvalidParameter", "Subject must be one line of fewer than 100 characters");
  }
  if (!message || Buffer.byteLength(message) > MAX_MESSAGE_BYTES) {
    throw new AwsError(400, "InvalidParameter", `Message must be of 1 to ${MAX_MESSAGE_BYTES} bytes`);
  }
  const attributes = new Map<string, string>();
  for (const [field, name] of form) {
    const entry = /^(MessageAttributes\.entry\.\d+)\.Name$/.exec(field)?.[1];
    if (entry) attributes.set(name, form.get(`${entry}.Value.StringValue`) ?? "");
  }
  deliver({ subject, message, attributes });
  return xmlReply("PublishResponse", { PublishResult: { MessageId: randomUUID() } });
}
