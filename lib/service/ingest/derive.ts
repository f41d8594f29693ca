import type { Host } from "../../core/entity.ts";
import { type DerivedFacts, type EntityRef, type Join, joinPath } from "../../core/system.ts";
import { entityTypeNamed } from "../../systems/index.ts";
import { groupsOf } from "../../util/concurrency.ts";
import type { Services } from "../services.ts";
import { METRICS } from "../settings.ts";
import { type EntityUpdate, getCursor, joinCursorKey, writeCursor } from "../store/cursors.ts";
import { entitiesOf, entityKey } from "../store/entities.ts";
import { getHostSettings } from "../store/host-settings.ts";
import { storedDataset } from "../store/stored-dataset.ts";
import { finishBatch } from "./finish-batch.ts";

const ENTITIES_AT_ONCE = 400;

/**
 * A join with a bug would throw on every retry, and its tick would hold up the reports of every host. So
 * that is counted for the alarm and passed over. A failure of the tables is worth the retry.
 */
async function derivedFacts(services: Services, join: Join, host: Host, changed: readonly EntityRef[]) {
  try {
    return await join.derive(changed, storedDataset(services), host);
  } catch (error) {
    if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
    services.log.error("A join failed", { join: join.name, host: host.name, entities: changed.slice(0, 5), error });
    services.count(METRICS.ingestFailures);
    return [];
  }
}

/** Leaves out the facts that are stored already, so that joins that watch each other stop. */
async function newUpdates(services: Services, host: string, path: string, derived: readonly DerivedFacts[]) {
  const latest = [...new Map(derived.map((facts) => [`${facts.kind}/${facts.id}`, facts])).values()];
  const updates: EntityUpdate[] = [];
  for (const group of groupsOf(latest, ENTITIES_AT_ONCE)) {
    const entities = await entitiesOf(services).getMany(
      group.map(({ kind, id }) => entityKey(entityTypeNamed(kind), host, id)),
    );
    for (const [at, { kind, id, facts }] of group.entries()) {
      const stored = entities[at]?.body.sources.find((source) => source.path === path)?.tail ?? [];
      if (JSON.stringify(stored) !== JSON.stringify(facts)) updates.push({ kind, id, facts: [], tail: facts });
    }
  }
  return updates;
}

/** Where a join writes to just one type and watches it too, it derives an entity's facts again when that is given to it. */
function canWait({ watches }: Join, updates: readonly EntityUpdate[]): boolean {
  return watches.some(({ name }) => updates.every(({ kind }) => kind === name));
}

/**
 * Runs a join and stores its facts as a batch of a cursor of its own. The cursor is read before the join's inputs,
 * so a slow worker cannot commit an older view over a newer one. Returns the entities past `limit` that it left for
 * another run.
 */
export async function runJoin(
  services: Services,
  join: Join,
  host: string,
  changed: readonly EntityRef[],
  limit = Infinity,
): Promise<EntityRef[]> {
  const key = joinCursorKey(host, join.name);
  const source = { path: joinPath(join.name), version: 1, rereads: 0 };
  const { site } = await getHostSettings(services, host);
  for (;;) {
    const found = await getCursor(services, key);
    const cursor = found && (await finishBatch(services, found));
    if (found && !cursor) continue;
    const derived = await derivedFacts(services, join, { name: host, site }, changed);
    const updates = await newUpdates(services, host, source.path, derived);
    const left = canWait(join, updates) ? updates.splice(limit) : [];
    const batch =
      updates.length > 0 ? { host, site, source, committed: Math.floor(services.now()), pieces: updates } : null;
    // Written even with no updates, so that a slower worker with older inputs loses the race.
    const committed = await writeCursor(services, key, cursor, { file: null, batch });
    if (!committed) continue;
    await finishBatch(services, committed);
    return left;
  }
}
