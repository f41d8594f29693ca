import { ALERT_METRICS, type Alert } from "../../core/alert.ts";
import { mergedItem } from "../../core/dataset.ts";
import type { OnHost } from "../../core/entity.ts";
import type { ActiveRule } from "../../questions/alerts/config.ts";
import { evaluate, HOSTS, NEW_WATCH, type Watch, type Watched, watchedType } from "../../questions/alerts/evaluate.ts";
import { entityTypeNamed } from "../../systems/index.ts";
import { inParallel } from "../../util/concurrency.ts";
import type { Services } from "../services.ts";
import { type Document, Documents, FORMAT_VERSION } from "../store/documents.ts";
import { lastUploads } from "../store/hosts.ts";
import { fitKey, numberKey, shortHash } from "../store/key-parts.ts";
import { storedDataset } from "../store/stored-dataset.ts";
import { type Key, tableOf } from "../store/table.ts";
import { storeAlert } from "./store.ts";

const WAKES = "alert-wakes";
const WAKES_PER_CALL = 500;
const WIDTH = 8;

interface StoredWatch {
  watch: Watch;
  /** Alerts that the memory already counts as raised, until each is known to have an item of its own. */
  outbox: Alert[];
}

function watchesOf(services: Services): Documents<StoredWatch> {
  return new Documents(tableOf(services, "reports"));
}

function watchKey({ host, kind, id }: Watched): Key {
  return { pk: `alert-watch/${kind}/${host}`, sk: fitKey(id) };
}

/** An entity that is the same on every host has one watch. Format 1 kept one for each host, and the first of those goes on. */
async function sharedWatchKey(services: Services, hosts: readonly string[], watched: Watched): Promise<Key> {
  const released = await watchesOf(services).getMany(hosts.map((host) => watchKey({ ...watched, host })));
  return released.find((stored) => stored !== null)?.key ?? watchKey({ ...watched, host: "*" });
}

async function emptyOutbox(services: Services, stored: Document<StoredWatch>): Promise<void> {
  await inParallel(stored.body.outbox, (alert) => storeAlert(services, alert), WIDTH);
  await watchesOf(services).write(stored.key, stored, { ...stored.body, outbox: [] });
}

/** Before the watch is written: a wake that nothing asked for does no harm, but one that is lost does. */
async function putWakes(services: Services, watched: Watched, before: Watch, after: Watch): Promise<void> {
  if (watched.kind === HOSTS) return;
  const body = JSON.stringify(watched);
  for (const [rule, at] of Object.entries(after.wakeAt)) {
    if (at === before.wakeAt[rule]) continue;
    const sk = `${numberKey(at)}/${shortHash(body)}`;
    await tableOf(services, "reports").put({ pk: WAKES, sk, watched: body, format: FORMAT_VERSION });
  }
}

/**
 * New memory and the alerts that go with it are one conditional write, so no crash or race can raise an alert twice
 * or lose it. The item is read after the watch: a worker with an older item then also has an older watch, and loses.
 */
async function review(
  services: Services,
  rules: readonly ActiveRule[],
  watched: Watched,
  key: Key,
  readItem: () => Promise<OnHost<unknown> | undefined>,
): Promise<void> {
  for (;;) {
    const stored = await watchesOf(services).get(key);
    if (stored?.body.outbox.length) {
      await emptyOutbox(services, stored);
      continue;
    }
    const found = await readItem();
    if (!found) return;
    const before = stored?.body.watch ?? NEW_WATCH;
    // Thrown on, it would keep the tick open, and one odd subject would stop every report.
    const onError = (rule: string, error: unknown) => {
      services.count(ALERT_METRICS.failures);
      services.log.error("An alert rule failed", { rule, ...watched, error });
    };
    const evaluation = { dataset: storedDataset(services), now: services.now(), rules, onError };
    const { watch, alerts } = await evaluate(evaluation, { ...watched, host: found.host }, found.item, before);
    if (JSON.stringify(watch) === JSON.stringify(before)) return;
    await putWakes(services, watched, before, watch);
    const written = await watchesOf(services).write(key, stored, { watch, outbox: alerts });
    if (!written) continue;
    if (alerts.length === 0) return;
    services.count(ALERT_METRICS.raised, alerts.length);
    for (const { id, kind, host, subject } of alerts) services.log.info("Alert raised", { id, kind, host, subject });
    return emptyOutbox(services, written);
  }
}

/** Runs the rules on subjects that have changed. It is safe to run again. */
export async function reviewEntities(
  services: Services,
  rules: readonly ActiveRule[],
  subjects: readonly Watched[],
): Promise<void> {
  const kinds = new Set(rules.map(watchedType));
  const dataset = storedDataset(services);
  const wanted = subjects.filter(({ kind }) => kinds.has(kind));
  const allHosts = wanted.some(({ kind }) => entityTypeNamed(kind).merge) ? await dataset.hosts() : [];
  const reviewEntity = async (watched: Watched) => {
    const type = entityTypeNamed(watched.kind);
    const hosts = type.merge ? allHosts : [watched.host];
    const key = type.merge ? await sharedWatchKey(services, hosts, watched) : watchKey(watched);
    return review(services, rules, watched, key, () => mergedItem(dataset, type, hosts, watched.id));
  };
  await inParallel(wanted, reviewEntity, WIDTH);
}

/** Runs the rules that go by the clock: on subjects whose time has come, and on each host. */
export async function reviewDue(services: Services, rules: readonly ActiveRule[]): Promise<void> {
  const table = tableOf(services, "reports");
  const between: [string, string] = ["0", `${numberKey(Math.floor(services.now()))}~`];
  const { items } = await table.query({ partition: WAKES, between, limit: WAKES_PER_CALL });
  const woken = items.map((item): Watched => JSON.parse(String(item.watched)));
  await reviewEntities(services, rules, woken);
  await inParallel(items, (item) => table.delete(item), WIDTH);

  if (!rules.some((active) => watchedType(active) === HOSTS)) return;
  const reviewHost = ([host, lastUpload]: [string, number]) => {
    const watched = { host, kind: HOSTS, id: host };
    return review(services, rules, watched, watchKey(watched), async () => ({ host, item: lastUpload }));
  };
  await inParallel([...(await lastUploads(services))], reviewHost, WIDTH);
}
