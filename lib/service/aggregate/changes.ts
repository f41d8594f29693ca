import type { ChangeFilters, TickDetail, TickSummary } from "../../core/activity.ts";
import { QueryError } from "../../core/dataset.ts";
import { JOBS_FEED } from "../../core/job-type.ts";
import { type Part, pageThrough } from "../../core/paging.ts";
import { sumOf } from "../../core/rows.ts";
import { typesInFeed } from "../../questions/change-feed.ts";
import type { Services } from "../services.ts";
import {
  type ChangeCount,
  getCounts,
  isKept,
  listCounts,
  listMoves,
  type NetMove,
  type TickCounts,
} from "../store/changes.ts";
import type { Database } from "../store/table.ts";

type History = Database & Pick<Services, "now">;

function selection(filters: ChangeFilters, covers: (host: string) => boolean) {
  const { host, group } = filters;
  const types = typesInFeed(filters);
  const systemOf = new Map(types.map((type) => [type.name, type.system]));
  return {
    scope: { changeFeed: types[0]?.changeFeed ?? JOBS_FEED, host, group },
    systemOf,
    wanted: ([countHost, type]: ChangeCount) => covers(countHost) && systemOf.has(type),
    byState: <T>(empty: () => T) => new Map(types.flatMap((type) => type.states.map((state) => [state, empty()]))),
  };
}

function offsetOf(after: string | null): number | null {
  if (after !== null && !/^\d{1,12}$/.test(after)) throw new QueryError("cursor is not from this list");
  return after === null ? null : Number(after);
}

/** The ticks in which something entered or left a state, newest first. */
export async function listChanges(database: History, filters: ChangeFilters, covers: (host: string) => boolean) {
  const { scope, wanted, byState } = selection(filters, covers);
  const part: Part<TickCounts> = {
    name: "ticks",
    page: (after, limit) => listCounts(database, scope, offsetOf(after), limit),
    keyOf: ({ tick }) => String(tick),
  };
  const keep = (tick: TickCounts) => isKept(tick, database.now()) && tick.counts.some(wanted);
  const { entries, next } = await pageThrough([part], filters, keep);
  const ticks = entries.map(({ tick, at, counts }): TickSummary => {
    const states = byState(() => ({ entered: 0, exited: 0 }));
    for (const [, , state, entered, exited] of counts.filter(wanted)) {
      const sum = states.get(state) ?? { entered: 0, exited: 0 };
      states.set(state, { entered: sum.entered + entered, exited: sum.exited + exited });
    }
    return { tick, at, states: Object.fromEntries(states) };
  });
  return { ticks, next };
}

/** One page of the jobs behind a tick's numbers. Null if nothing that is asked for changed in that tick. */
export async function tickDetail(
  database: History,
  tick: number,
  filters: ChangeFilters,
  covers: (host: string) => boolean,
): Promise<TickDetail | null> {
  const { scope, systemOf, wanted, byState } = selection(filters, covers);
  const stored = await getCounts(database, scope, tick);
  if (!stored?.counts.some(wanted) || !isKept(stored, database.now())) return null;
  const parts = [...new Set(stored.counts.filter(wanted).map(([host]) => host))].map(
    (host): Part<[string, NetMove]> => ({
      name: host,
      async page(after) {
        const total = sumOf(stored.counts, ([each, , , entered, exited]) => (each === host ? entered + exited : 0));
        const page = await listMoves(database, { ...scope, host }, tick, { after: offsetOf(after) ?? 0, total });
        return { entries: page.entries.map((move) => [host, move]), next: page.next };
      },
    }),
  );
  const keep = ([, [type, , state]]: [string, NetMove]) => systemOf.has(type) && (filters.state ?? state) === state;
  const { entries, next } = await pageThrough(parts, filters, keep);
  const states = byState((): TickDetail["states"][string] => ({ entered: [], exited: [] }));
  for (const [host, [type, id, state, sign, at]] of entries) {
    states.get(state)?.[sign > 0 ? "entered" : "exited"].push({ host, system: systemOf.get(type) ?? type, id, at });
  }
  return { tick, at: stored.at, states: Object.fromEntries(states), next };
}
