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

/** A listing need not end the jobs that it lacks, as one without subjobs does not. Those that go on keep their figures. */
async function leftOut(database: Database, host: string, previous: Relisted, listed: readonly EntityUpdate[]) {
  const listedKeys = new Set(listed.map(({ kind, id }) => relistedKey(entityTypeNamed(kind), id)));
  const lacking = Object.entries(previous).flatMap(([key, last]) =>
    listedKeys.has(key) ? [] : { key, last, type: entityTypeNamed(key.slice(0, key.indexOf("/"))) },
  );
  const kept: Relisted = {};
  for (const some of groupsOf(lacking, ENTITIES_AT_ONCE)) {
    const keys = some.map(({ key, type }) => entityKey(type, host, key.slice(type.name.length + 1)));
    const entities = await entitiesOf(database).getMany(keys);
    for (const [at, { key, last, type }] of some.entries()) {
      const items = entities[at] ? resolveEntity(type, host, entities[at].body) : [];
      if (items.some((item) => type.status(item).activeFiles.length > 0)) kept[key] = { ...last, leftOut: true };
    }
  }
  return kept;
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
  // A file that is empty or cut short says nothing of the jobs that it lacks.
  const isWhole = batch.pieces.length > 0 && file.record.status === "read";
  const relisted = isWhole ? await leftOut(database, host, previous, listed) : { ...previous };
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
        (key in previous && !previous[key]?.leftOut) ||
        stored?.sources.some(({ path, version }) => path === source.path && version === source.version - 1);
      const item = stored && wasListedLast && unchangedItem(type, stored, update, batch);
      delete relisted[key];
      if (!item) continue;
      unchanged.add(update);
      const [known, next] = [previous[key], relistingOf(type, item)];
      relisted[key] = known && !known.leftOut && known.time > next.time ? known : next;
    }
  }
  const pieces = batch.pieces.filter((update) => !unchanged.has(update));
  return { batch: { ...batch, pieces }, file: Object.keys(relisted).length > 0 ? { ...file, relisted } : file };
}
