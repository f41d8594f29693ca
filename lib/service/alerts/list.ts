import { type AlertFilters, type ListedAlert, matchesFilters } from "../../core/alert.ts";
import { type Paging, pageThrough } from "../../core/paging.ts";
import type { Database } from "../store/table.ts";
import { alertKey, channelStates, KEPT_SECONDS, pageOfAlerts, type StoredAlert } from "./store.ts";

/** Alerts as the API shows them: one that waits also shows why its channel last failed. */
export async function listedAlerts(database: Database, stored: readonly StoredAlert[]): Promise<ListedAlert[]> {
  const states = await channelStates(database);
  return stored.map(({ alert, deliveries }) => ({
    ...alert,
    delivered: deliveries?.every(({ state }) => state === "delivered") ?? false,
    deliveries: (deliveries ?? []).map((delivery) =>
      delivery.state === "pending"
        ? { ...delivery, error: states.get(delivery.channel)?.body.error ?? null }
        : delivery,
    ),
  }));
}

/** Newest first. With a filter, a page may be short or empty with `next` set. */
export async function listAlerts(
  database: Database,
  now: number,
  covers: (host: string) => boolean,
  query: AlertFilters & Paging,
): Promise<{ alerts: ListedAlert[]; next: string | null }> {
  const part = {
    name: "alerts",
    page: (after: string | null, limit: number) => pageOfAlerts(database, after, limit),
    keyOf: ({ alert }: StoredAlert) => alertKey(alert),
  };
  const wanted = ({ alert }: StoredAlert) =>
    now - alert.at < KEPT_SECONDS && covers(alert.host) && matchesFilters(alert, query);
  const { entries, next } = await pageThrough([part], query, wanted);
  return { alerts: await listedAlerts(database, entries), next };
}
