import { getRollups, type StoredRollup, type UntakenRollup, untakenRollups } from "../store/rollups.ts";
import type { Database } from "../store/table.ts";

/** A tick stops taking rollups at either of the first two, but always includes the earlier ones that a rollup needs. */
export interface TickLimits {
  rollups: number;
  entities: number;
  /** The most entities of a host that a refill examines between two ticks. */
  refilled: number;
  /** The most entities of a host that a tick gives to the joins, or that a join rewrites in it. */
  joined: number;
}

export const TICK_LIMITS: TickLimits = { rollups: 1000, entities: 30_000, refilled: 2000, joined: 2000 };

/** Rollups that wait for a stuck batch must not hide those behind them, nor cost every tick without bound. */
const MAX_ROLLUPS_EXAMINED = 20_000;

function* groupsWithin(listed: readonly UntakenRollup[], limits: TickLimits): Generator<string[]> {
  let group: string[] = [];
  let entities = 0;
  for (const rollup of listed) {
    entities += rollup.subjects;
    if (group.push(rollup.id) < limits.rollups && entities < limits.entities) continue;
    yield group;
    [group, entities] = [[], 0];
  }
  if (group.length > 0) yield group;
}

/** Read from the table, since the index may still show a rollup that is taken. */
async function withEarlier(database: Database, ids: readonly string[]): Promise<Map<string, StoredRollup | null>> {
  const found = new Map<string, StoredRollup | null>();
  for (let wanted = [...new Set(ids)]; wanted.length > 0; ) {
    const rollups = await getRollups(database, wanted);
    for (const [at, id] of wanted.entries()) found.set(id, rollups[at] ?? null);
    wanted = [...new Set(rollups.flatMap((rollup) => rollup?.body?.after ?? []))].filter((id) => !found.has(id));
  }
  return found;
}

/**
 * A rollup is taken only with or after those that hold its entities' earlier changes, or a job would leave a state
 * before it entered it. Two racing batches can each hold an earlier change than the other, hence "with".
 */
function takeable(found: ReadonlyMap<string, StoredRollup | null>): string[] {
  const followers = new Map<string, string[]>();
  for (const [id, rollup] of found) {
    for (const earlier of rollup?.body?.after ?? []) {
      const known = followers.get(earlier) ?? [];
      followers.set(earlier, known);
      known.push(id);
    }
  }
  // A set's iterator also visits what is added while it runs.
  const waiting = new Set([...found.keys()].filter((id) => !found.get(id)));
  for (const id of waiting) for (const follower of followers.get(id) ?? []) waiting.add(follower);
  return [...found.keys()].filter((id) => found.get(id)?.body && !waiting.has(id));
}

/** The rollups for the next tick, by id, oldest first; none if there is nothing to do. */
export async function selectRollups(database: Database, limits: TickLimits): Promise<Map<string, StoredRollup | null>> {
  let examined = 0;
  for await (const listed of untakenRollups(database)) {
    for (const group of groupsWithin(listed, limits)) {
      const found = await withEarlier(database, group);
      const ids = takeable(found);
      if (ids.length > 0) return new Map(ids.map((id) => [id, found.get(id) ?? null]));
    }
    examined += listed.length;
    if (examined >= MAX_ROLLUPS_EXAMINED) break;
  }
  return new Map();
}
