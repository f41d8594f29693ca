import type { Dataset } from "../../core/dataset.ts";
import { listFileRecords } from "./cursors.ts";
import { entitiesOf, entityKey, resolveEntity } from "./entities.ts";
import { listEntities } from "./entity-list.ts";
import { getHostSettings } from "./host-settings.ts";
import { lastUploads } from "./hosts.ts";
import { refillingHosts } from "./refills.ts";
import type { Database } from "./table.ts";
import { readTotals } from "./totals.ts";

/** The service's tables. Items and rows change as a file is read; totals follow at the next tick. */
export function storedDataset(database: Database): Dataset {
  return {
    hosts: async () => [...(await lastUploads(database)).keys()],
    async items(kind, host, id) {
      const entity = await entitiesOf(database).get(entityKey(kind, host, id));
      return entity ? resolveEntity(kind, host, entity.body) : [];
    },
    rows: (kind, host, range) => listEntities(database, kind, host, range),
    totals: (aggregate, query) => readTotals(database, aggregate, query),
    statedCores: async (host) => (await getHostSettings(database, host)).cores ?? null,
    refillingHosts: () => refillingHosts(database),
    files: (host, range) => listFileRecords(database, host, range),
  };
}
