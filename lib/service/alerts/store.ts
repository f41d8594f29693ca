import type { Alert, Delivery } from "../../core/alert.ts";
import type { Page } from "../../core/dataset.ts";
import { hideSecretsIn } from "../../parse/secrets.ts";
import type { Digest } from "../../questions/digest/answer.ts";
import { type Document, Documents, FORMAT_VERSION } from "../store/documents.ts";
import { numberKey } from "../store/key-parts.ts";
import { type Database, type Key, tableOf } from "../store/table.ts";

export const KEPT_SECONDS = 90 * 86_400;

const ALERTS = "alerts";
const QUEUE = "alert-queue";
const CHANNELS = "alert-channels";

/** The queue of alerts that have no channels yet. */
export const UNROUTED = "-";

export interface StoredAlert {
  alert: Alert;
  /** Null until it is routed. */
  deliveries: Delivery[] | null;
  /** What an alert of the kind `digest` says. */
  digest?: Digest;
}

/** Sorts by time, and names an alert in the queues. */
export function alertKey({ at, id }: Pick<Alert, "at" | "id">): string {
  return `${numberKey(at)}/${id}`;
}

function alertsOf(database: Database): Documents<StoredAlert> {
  return new Documents(tableOf(database, "reports"));
}

const keyOf = (key: string): Key => ({ pk: ALERTS, sk: key });
const expiry = ({ at }: Alert) => ({ expires: at + KEPT_SECONDS });

/** Safe to repeat, even after delivery: the alert is put only if absent, and its deliveries decide what is sent. */
export async function storeAlert(database: Database, alert: Alert, more?: Omit<StoredAlert, "alert">): Promise<void> {
  await alertsOf(database).write(
    keyOf(alertKey(alert)),
    null,
    hideSecretsIn({ alert, deliveries: null, ...more }),
    expiry(alert),
  );
  await enqueue(database, UNROUTED, alertKey(alert));
}

/** An alert that an earlier release stored may hold secrets. */
export async function getAlerts(
  database: Database,
  keys: readonly string[],
): Promise<(Document<StoredAlert> | null)[]> {
  const alerts = await alertsOf(database).getMany(keys.map(keyOf));
  return alerts.map((stored) => stored && { ...stored, body: hideSecretsIn(stored.body) });
}

/** Channels mark one alert at the same time, so a write that loses is made again on what won. */
export async function updateDeliveries(
  database: Database,
  firstRead: Document<StoredAlert>,
  update: (deliveries: Delivery[] | null) => Delivery[],
): Promise<Delivery[]> {
  const alerts = alertsOf(database);
  for (let stored: Document<StoredAlert> | null = firstRead; stored; stored = await alerts.get(firstRead.key)) {
    const { alert } = stored.body;
    const deliveries = update(stored.body.deliveries);
    if (await alerts.write(stored.key, stored, { ...stored.body, deliveries }, expiry(alert))) return deliveries;
  }
  return [];
}

/** Newest first. */
export async function pageOfAlerts(
  database: Database,
  after: string | null,
  limit: number,
): Promise<Page<StoredAlert>> {
  const alerts = alertsOf(database);
  const range = { partition: ALERTS, after: after === null ? undefined : keyOf(after), descending: true, limit };
  const { items, last } = await alerts.table.query(range);
  return { entries: (await alerts.openAll(items)).flatMap((stored) => stored?.body ?? []), next: last?.sk ?? null };
}

export async function enqueue(database: Database, channel: string, key: string): Promise<void> {
  await tableOf(database, "reports").put({ pk: QUEUE, sk: `${channel} ${key}`, format: FORMAT_VERSION });
}

export function dequeue(database: Database, channel: string, key: string): Promise<void> {
  return tableOf(database, "reports").delete({ pk: QUEUE, sk: `${channel} ${key}` });
}

/** The keys of the alerts that wait for each channel, oldest first. */
export async function queues(database: Database): Promise<Map<string, string[]>> {
  const waiting = new Map<string, string[]>();
  for (const { sk } of await tableOf(database, "reports").all({ partition: QUEUE })) {
    const [channel = "", key = ""] = sk.split(" ");
    if (!waiting.get(channel)?.push(key)) waiting.set(channel, [key]);
  }
  return waiting;
}

export interface ChannelState {
  /** Nobody sends before this: a worker is at it, or the channel is backing off or resting. */
  busyUntil: number;
  /** When its last message was taken. */
  sentAt?: number;
  /** Tries that have failed in a row. */
  failures: number;
  error: string | null;
}

function channelsOf(database: Database): Documents<ChannelState> {
  return new Documents(tableOf(database, "reports"));
}

export async function channelStates(database: Database): Promise<Map<string, Document<ChannelState>>> {
  const channels = channelsOf(database);
  const all = await channels.openAll(await channels.table.all({ partition: CHANNELS }));
  return new Map(all.flatMap((state) => (state ? [[state.key.sk, state]] : [])));
}

/** Null if another worker has written since `previous`, and so has the channel. */
export function writeChannelState(
  database: Database,
  channel: string,
  previous: Document<ChannelState> | null,
  state: ChannelState,
): Promise<Document<ChannelState> | null> {
  return channelsOf(database).write({ pk: CHANNELS, sk: channel }, previous, state);
}
