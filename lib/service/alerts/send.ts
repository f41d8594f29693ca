import { PublishCommand } from "@aws-sdk/client-sns";
import { alertId } from "../../core/alert.ts";
import type { Alerting } from "../../questions/alerts/config.ts";
import { type Channel, TOPIC_CHANNEL } from "../../questions/alerts/config.ts";
import { CHAT, PLAIN } from "../../questions/alerts/markup.ts";
import type { Services } from "../services.ts";
import type { Layout, Message } from "./messages.ts";
import { CHANNEL_ATTRIBUTE } from "./variables.ts";

export const SEND_SECONDS = 5;
/** Mail servers often pause on purpose before they greet. */
export const SMTP_SECONDS = 15;

/** Its message is stored, logged and served, so it never holds an address or what a receiver answered. */
export class SendError extends Error {
  constructor(
    message: string,
    readonly retryAfterSeconds = 0,
  ) {
    super(message);
  }
}

export interface Sender {
  layout: Layout;
  /** The least time from one message to the next. */
  pauseMs: number;
  /** The longest that `send` takes, if not `SEND_SECONDS`. */
  seconds?: number;
  send(message: Message): Promise<void>;
}

/** SNS takes 256 KiB, and a UTF-16 unit is at most three bytes. */
const EMAIL_LAYOUT: Layout = { markup: PLAIN, maxCharacters: 80_000, mostInFull: 10 };

function topicSender({ sns, settings }: Services, channel: string): Sender {
  return {
    layout: EMAIL_LAYOUT,
    pauseMs: 0,
    async send({ subject, text, alerts }) {
      const ids = alerts.length <= EMAIL_LAYOUT.mostInFull ? `\n\nId: ${alerts.map(({ id }) => id).join(" ")}` : "";
      const command = new PublishCommand({
        TopicArn: settings.topicArn,
        Subject: subject,
        Message: text + ids,
        MessageAttributes: { [CHANNEL_ATTRIBUTE]: { DataType: "String", StringValue: channel } },
      });
      await sns.send(command, { abortSignal: AbortSignal.timeout(SEND_SECONDS * 1000) }).catch((error: Error) => {
        throw new SendError(`SNS did not take the message (${error.name})`);
      });
    },
  };
}

function mailSender(
  { log }: Services,
  sendMail: NonNullable<Alerting["sendMail"]>,
  channel: string,
  to: string[],
): Sender {
  return {
    layout: EMAIL_LAYOUT,
    pauseMs: 0,
    seconds: SMTP_SECONDS,
    async send({ alerts, ...message }) {
      // A message that is repeated has the same Message-ID, by which many mail stores drop it.
      const { refused } = await sendMail({ ...message, to, id: alertId([channel, ...alerts.map(({ id }) => id)]) });
      if (refused > 0) log.warn("The mail server refused some addresses", { channel, refused });
    },
  };
}

function retryAfter(response: Response, now: number): number {
  const header = response.headers.get("retry-after") ?? "";
  return (/^\d+$/.test(header) ? Number(header) : Date.parse(header) / 1000 - now) || 0;
}

function unreached(error: Error): SendError {
  if (error.name === "TimeoutError") return new SendError(`no answer in ${SEND_SECONDS} seconds`);
  const { code } = (error.cause ?? {}) as NodeJS.ErrnoException;
  return new SendError(`the receiver could not be reached${/^[A-Z_]+$/.test(code ?? "") ? ` (${code})` : ""}`);
}

/** Null unless it is an address that can be posted to. A user name or password in it cannot be sent. */
export function webhookUrl(address: string): URL | null {
  const url = URL.canParse(address.trim()) ? new URL(address.trim()) : null;
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : null;
}

function webhookSender(
  services: Services,
  alerting: Alerting,
  channel: string,
  { maxCharacters, textOnly }: Extract<Channel, { type: "webhook" }>,
): Sender {
  return {
    layout: { markup: CHAT, maxCharacters, mostInFull: 3 },
    // Slack allows one message a second.
    pauseMs: 1000,
    async send({ text, alerts }) {
      const url = webhookUrl(await alerting.webhookAddress(channel));
      if (!url) throw new SendError("its address is not an http or https URL without a password");
      const response = await fetch(url, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({
          text,
          alerts: textOnly
            ? undefined
            : alerts.map(({ id, kind, host, subject, at }) => ({ id, kind, host, subject, at })),
        }),
        redirect: "manual",
        signal: AbortSignal.timeout(SEND_SECONDS * 1000),
      }).catch((error: Error) => {
        throw unreached(error);
      });
      await response.body?.cancel().catch(() => {});
      if (response.ok) return;
      throw new SendError(`the receiver answered ${response.status}`, retryAfter(response, services.now()));
    },
  };
}

export function senderFor(services: Services, alerting: Alerting, name: string): Sender {
  const channel: Channel | undefined = new Map(Object.entries(alerting.config.channels)).get(name);
  if (channel?.type === "webhook") return webhookSender(services, alerting, name, channel);
  if (channel && alerting.sendMail) return mailSender(services, alerting.sendMail, name, channel.addresses);
  if (channel || name === TOPIC_CHANNEL) return topicSender(services, name);
  const send = () => Promise.reject(new SendError("the channel is no longer configured"));
  return { layout: EMAIL_LAYOUT, pauseMs: 0, send };
}
