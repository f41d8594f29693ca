import { setTimeout as sleep } from "node:timers/promises";
import { ALERT_METRICS, type Delivery } from "../../core/alert.ts";
import type { Alerting } from "../../questions/alerts/config.ts";
import { channelsFor } from "../../questions/alerts/config.ts";
import { inParallel } from "../../util/concurrency.ts";
import { findZone, UTC } from "../../util/zone.ts";
import type { Services } from "../services.ts";
import type { Document } from "../store/documents.ts";
import { digestMessage, messagesOf } from "./messages.ts";
import { SEND_SECONDS, SendError, senderFor } from "./send.ts";
import {
  alertKey,
  type ChannelState,
  channelStates,
  dequeue,
  enqueue,
  getAlerts,
  queues,
  type StoredAlert,
  UNROUTED,
  updateDeliveries,
  writeChannelState,
} from "./store.ts";

/** A lease covers one message and this much more. After a crash, its channel waits that long. */
const LEASE_SLACK_SECONDS = 5;
/** After a batch more alerts are likely on their way, and a pause gathers them into the next. */
const REST_SECONDS = 10;
const LONGEST_BACKOFF_SECONDS = 900;
const LONGEST_RETRY_AFTER_SECONDS = 3600;
const ABANDON_SECONDS = 3 * 86_400;
const ALERTS_PER_CALL = 1000;
/** No message is started after this, so that a slow channel cannot use up the function's time. */
const CALL_SECONDS = 20;
const WIDTH = 8;

/** An alert's channels are fixed when it is first routed. It leaves this queue only once it is in theirs. */
async function route(services: Services, alerting: Alerting, keys: readonly string[]): Promise<void> {
  const found = await getAlerts(services, keys);
  const routeOne = async ([index, key]: [number, string]) => {
    const stored = found[index];
    const fresh = stored ? channelsFor(alerting.config, stored.body.alert) : [];
    const pending = fresh.map((channel): Delivery => ({ channel, state: "pending", at: null, error: null }));
    const deliveries = stored ? await updateDeliveries(services, stored, (known) => known ?? pending) : [];
    for (const { channel, state } of deliveries) if (state === "pending") await enqueue(services, channel, key);
    await dequeue(services, UNROUTED, key);
  };
  await inParallel([...keys.entries()], routeOne, WIDTH);
}

async function settle(services: Services, alerts: readonly Document<StoredAlert>[], end: Omit<Delivery, "at">) {
  const settled = { ...end, at: Math.floor(services.now()) };
  const settleOne = async (stored: Document<StoredAlert>) => {
    await updateDeliveries(services, stored, (all) =>
      (all ?? []).map((delivery) => (delivery.channel === end.channel ? settled : delivery)),
    );
    await dequeue(services, end.channel, alertKey(stored.body.alert));
  };
  await inParallel(alerts, settleOne, WIDTH);
}

/** The alerts of a queue that are still to be sent. The others leave it. */
async function stillPending(services: Services, channel: string, keys: readonly string[], error: string | null) {
  const pending = (await getAlerts(services, keys)).flatMap((stored) =>
    stored?.body.deliveries?.some((entry) => entry.channel === channel && entry.state === "pending") ? stored : [],
  );
  const wanted = new Set(pending.map(({ body }) => alertKey(body.alert)));
  const done = keys.filter((key) => !wanted.has(key));
  await inParallel(done, (key) => dequeue(services, channel, key), WIDTH);
  // Only a channel that fails loses alerts: a service that was merely stopped for a week still sends them.
  const isTooOld = ({ body }: Document<StoredAlert>) => error && services.now() - body.alert.at > ABANDON_SECONDS;
  const tooOld = pending.filter(isTooOld);
  if (tooOld.length > 0) services.log.error("Alerts abandoned", { channel, count: tooOld.length, cause: error });
  await settle(services, tooOld, { channel, state: "abandoned", error });
  return pending.filter((stored) => !tooOld.includes(stored));
}

function afterFailure(services: Services, channel: string, earlier: number, error: unknown): ChannelState {
  const known = error instanceof SendError ? error : new SendError(`an unexpected ${(error as Error).name}`);
  const failures = earlier + 1;
  const wait = Math.max(
    Math.min(2 ** earlier, LONGEST_BACKOFF_SECONDS),
    Math.min(known.retryAfterSeconds, LONGEST_RETRY_AFTER_SECONDS),
  );
  services.count(ALERT_METRICS.failures);
  services.log.warn("An alert channel failed", { channel, cause: known.message, failures, retryInSeconds: wait });
  return { busyUntil: services.now() + wait, failures, error: known.message };
}

/**
 * Each message is sent under a lease on its channel, and the alerts are read only once the lease is held, so twins
 * never send the same alert. They are marked after the send: a crash in between repeats them, with the same ids.
 */
async function drain(
  services: Services,
  alerting: Alerting,
  [channel, keys]: [string, string[]],
  known: Document<ChannelState> | null,
): Promise<void> {
  const started = services.now();
  if (started < (known?.body.busyUntil ?? 0)) return;
  let held = known;
  let { failures, error, sentAt = 0 } = known?.body ?? { failures: 0, error: null };
  const write = async (state: ChannelState) => {
    held = await writeChannelState(services, channel, held, state);
    return held !== null;
  };
  const sender = senderFor(services, alerting, channel);
  const leaseSeconds = (sender.seconds ?? SEND_SECONDS) + LEASE_SLACK_SECONDS;
  const lease = () => write({ busyUntil: services.now() + leaseSeconds, failures, error });
  if (!(await lease())) return;

  const pending = await stillPending(services, channel, keys.slice(0, ALERTS_PER_CALL), error);
  const alerts = pending.flatMap(({ body }) => (body.digest ? [] : body.alert));
  const zone = findZone(alerting.config.digest?.timezone ?? "UTC") ?? UTC;
  const digests = pending.flatMap(({ body: { alert, digest } }) =>
    digest ? digestMessage(alert, digest, zone, sender.layout) : [],
  );
  for (const message of [...messagesOf(alerts, sender.layout), ...digests]) {
    if (services.now() - started > CALL_SECONDS) break;
    const pauseMs = sender.pauseMs - Math.max(0, services.now() - sentAt) * 1000;
    if (pauseMs > 0) await sleep(pauseMs);
    if (!(await lease())) return;
    try {
      await sender.send(message);
    } catch (failure) {
      return void (await write(afterFailure(services, channel, failures, failure)));
    }
    [failures, error, sentAt] = [0, null, services.now()];
    const sent = pending.filter(({ body }) => message.alerts.includes(body.alert));
    await settle(services, sent, { channel, state: "delivered", error });
  }
  const rest = alerts.length > sender.layout.mostInFull ? REST_SECONDS : 0;
  await write({ busyUntil: rest && services.now() + rest, failures, error, sentAt });
}

/** Sends what is stored and not yet sent. Channels work side by side, so a dead one holds up no other. */
export async function deliverAlerts(services: Services, alerting: Alerting): Promise<void> {
  let waiting = await queues(services);
  const unrouted = waiting.get(UNROUTED);
  if (unrouted) {
    await route(services, alerting, unrouted.slice(0, ALERTS_PER_CALL));
    waiting = await queues(services);
    waiting.delete(UNROUTED);
  }
  if (waiting.size === 0) return;
  const states = await channelStates(services);
  const drainOne = (queue: [string, string[]]) => drain(services, alerting, queue, states.get(queue[0]) ?? null);
  await inParallel([...waiting], drainOne, waiting.size);
}
