import type { EntityType } from "../../core/entity.ts";
import { entityTypeNamed } from "../../systems/index.ts";
import { groupsOf } from "../../util/concurrency.ts";
import type { Batch, EntityUpdate, FileProgress, Relisted } from "../store/cursors.ts";
import { entitiesOf, entityKey, resolveEntity, type StoredEntity } from "../store/entities.ts";
import { relistedKey, relistingOf } from "../store/relisted.ts";
import type { Database } from "../store/table.ts";
import { withUpdate } from "./sources.ts";

const ENTITIES_AT_ONCE = 400;

/** The item less what moves in every listing. Whether a usage figure is known at all still counts. */
function stablePart({ time, usage }: NonNullable<EntityType["relisting"]>, item: unknown): string {
  const fields = item as Record<string, unknown>;
  const moving = fields.state === "Running" ? usage.map((name) => [name, fields[name] === null]) : [];
  return JSON.stringify({ ...fields, [time]: null, ...Object.fromEntries(moving) });
}

/** The entity's item after the update, if an earlier version of this listing has told all the rest already. */
function unchangedItem(type: EntityType, stored: StoredEntity, update: EntityUpdate, { host, site, source }: Batch) {
  const own = stored.sources.filter(({ path }) => path === source.path);
  if (!type.relisting || stored.site !== site || own.length === 0) return undefined;
  if (own.some(({ version }) => version >= source.version)) return undefined;
  const before = resolveEntity(type, host, stored);
  const after = resolveEntity(type, host, { ...stored, sources: withUpdate(type, stored.sources, source, update) });
  const isSame =
    after.length === 1 &&
    before.length === 1 &&
    stablePart(type.relisting, before[0]) === stablePart(type.relisting, after[0]);
  return isSame ? after[0] : undefined;
}

function isRestated(stored: StoredEntity, update: EntityUpdate, { site, source }: Batch): boolean {
  const [own, ...others] = stored.sources.filter(({ path }) => path === source.path);
  if (!own || others.length > 0 || own.version >= source.version || stored.site !== site) return false;
  return own.tail.length === 0 && JSON.stringify(own.facts) === JSON.stringify(update.facts);
}

async function restatedUpdates(database: Database, batch: Batch): Promise<EntityUpdate[]> {
  const candidates = batch.pieces.filter(
    ({ kind, facts, tail }) =>
      facts.length === 1 && tail.length === 0 && entityTypeNamed(kind).isSelfContained?.(facts[0]),
  );
  const restated: EntityUpdate[] = [];
  for (const updates of groupsOf(candidates, ENTITIES_AT_ONCE)) {
    const keys = updates.map(({ kind, id }) => entityKey(entityTypeNamed(kind), batch.host, id));
    const entities = await entitiesOf(database).getMany(keys);
    restated.push(...updates.filter((update, at) => entities[at] && isRestated(entities[at].body, update, batch)));
  }
  return restated;
}

/**
 * Takes out of a listing's batch the jobs that it only lists again, and keeps their running times with the file.
 * This comes before the commit, so that every worker that finishes the batch applies the same updates.
 */
export async function withoutUnchanged(database: Database, batch: Batch, file: FileProgress, previous: Relisted = {}) {
  const { source, host } = batch;
  if (source.version === 1 || source.replacesFrom !== undefined || source.rebuilds) return { batch, file };
  const listed = batch.pieces.filter(
    ({ kind, facts, tail }) => facts.length === 0 && tail.length > 0 && entityTypeNamed(kind).relisting,
  );
  // A listing that is empty or cut short says nothing of the jobs that it lacks.
  const relisted: Relisted = listed.length > 0 && file.record.status === "read" ? {} : { ...previous };
  const unchanged = new Set(await restatedUpdates(database, batch));
  for (const updates of groupsOf(listed, ENTITIES_AT_ONCE)) {
    const entities = await entitiesOf(database).getMany(
      updates.map(({ kind, id }) => entityKey(entityTypeNamed(kind), host, id)),
    );
    for (const [at, update] of updates.entries()) {
      const [type, stored] = [entityTypeNamed(update.kind), entities[at]?.body];
      const key = relistedKey(type, update.id);
      // The listing before may have lacked it, and then a join can still mark it as gone.
      const wasListedLast =
        key in previous ||
        stored?.sources.some(({ path, version }) => path === source.path && version === source.version - 1);
      const item = stored && wasListedLast && unchangedItem(type, stored, update, batch);
      delete relisted[key];
      if (!item) continue;
      unchanged.add(update);
      const [known, next] = [previous[key], relistingOf(type, item)];
      relisted[key] = known && known.time > next.time ? known : next;
    }
  }
  const pieces = batch.pieces.filter((update) => !unchanged.has(update));
  return { batch: { ...batch, pieces }, file: Object.keys(relisted).length > 0 ? { ...file, relisted } : file };
}
