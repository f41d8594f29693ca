import type { Activity, ChangeFilters, TickDetail } from "../core/activity.ts";
import type { Basis } from "../core/caveat.ts";
import { allEntries } from "../core/dataset.ts";
import { MAX_LIMIT, pageOfList } from "../core/paging.ts";
import type { OfflineReading } from "../offline/read.ts";
import type { AlertConfig } from "../questions/alerts/config.ts";
import { caveatsOf } from "../questions/caveats.ts";
import { typesInFeed } from "../questions/change-feed.ts";
import { Client } from "./client.ts";

export type ReadFiles = Pick<OfflineReading, "host" | "dataset" | "files">;

interface FileOptions {
  /** By default the clock's time at each question. */
  now?: number;
  /** Without it, the rules that are on by default. */
  alertConfig?: AlertConfig;
}

/** A service that is given all the files at once makes one tick, in which everything enters its present state. */
async function onlyTick({ dataset, host }: ReadFiles, at: number, filters: ChangeFilters): Promise<TickDetail | null> {
  const types = typesInFeed(filters);
  const entered = [];
  for (const type of types) {
    const ids = new Set<string>();
    for await (const { id } of allEntries((after) => dataset.rows(type, host, { after, limit: MAX_LIMIT })))
      ids.add(id);
    for (const id of ids) {
      for (const status of (await dataset.items(type, host, id)).map(type.status)) {
        const isWanted = status.state !== null && status.group === (filters.group ?? status.group);
        if (isWanted) entered.push({ system: type.system, id, ...status });
      }
    }
  }
  if (entered.length === 0) return null;
  const { entries, next } = pageOfList(
    entered.filter(({ state }) => state === (filters.state ?? state)),
    filters,
  );
  const states: TickDetail["states"] = {};
  for (const state of types.flatMap((type) => type.states)) states[state] = { entered: [], exited: [] };
  for (const { state, system, id, since } of entries)
    states[state ?? ""]?.entered.push({ host, system, id, at: since });
  return { tick: 1, at, states, next };
}

function activityOf(reading: ReadFiles, isAsked: boolean, now: number, alertConfig?: AlertConfig): Activity {
  const tickOf = (filters: ChangeFilters) => (isAsked ? onlyTick(reading, now, filters) : null);
  return {
    async hosts() {
      const { host, files } = reading;
      const lastUpload = files.reduce((latest, { modified }) => Math.max(latest, modified), 0);
      return isAsked ? [{ host, lastUpload, pending: 0, timezone: files[0]?.timezone ?? null, site: null }] : [];
    },
    async ticks(filters) {
      const tick = await tickOf({ ...filters, limit: Number.POSITIVE_INFINITY, cursor: null });
      const counts = Object.entries(tick?.states ?? {}).map(([state, { entered }]) => [
        state,
        { entered: entered.length, exited: 0 },
      ]);
      return { ticks: tick ? [{ tick: 1, at: now, states: Object.fromEntries(counts) }] : [], next: null };
    },
    tick: async (tick, filters) => (tick === 1 ? tickOf(filters) : null),
    async alerts(filters) {
      const { previewAlerts } = await import("../questions/alerts/preview.ts");
      const { entries, next } = pageOfList(await previewAlerts(reading, alertConfig, now, filters), filters);
      return { alerts: entries, next };
    },
  };
}

/** Answers from files that were just read. */
export function filesClient(reading: ReadFiles, options: FileOptions = {}): Client {
  return new Client((question, params: { host?: string }) => {
    const { dataset, host } = reading;
    const { now = Math.floor(Date.now() / 1000), alertConfig } = options;
    const isAsked = host === (params.host ?? host);
    const activity = activityOf(reading, isAsked, now, alertConfig);
    const hosts = isAsked ? [host] : [];
    const caveats = (basis: Basis) => caveatsOf(dataset, { ...basis, hosts, now });
    return question.run({ dataset, hosts, now, activity, caveats }, params as never);
  }, Number.POSITIVE_INFINITY);
}
