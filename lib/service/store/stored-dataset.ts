import type { Dataset } from "../../core/dataset.ts";
import type { ListedJob } from "../../core/job-type.ts";
import { joinPath } from "../../core/system.ts";
import { batchedReader } from "./batched-reader.ts";
import { entitiesOf, entityKey, resolveEntity } from "./entities.ts";
import { listEntities } from "./entity-list.ts";
import { listFileRecords } from "./file-records.ts";
import { getHostSettings } from "./host-settings.ts";
import { lastUploads } from "./hosts.ts";
import { refillingHosts } from "./refills.ts";
import { Relistings } from "./relisted.ts";
import type { Database } from "./table.ts";
import { readTotals, type TotalsRead } from "./totals.ts";

/**
 * The service's tables. Items and rows change as a file is read; totals follow at the next tick.
 * With `totalsRead` it reads each part of the totals once, and so serves one answer only.
 */
export function storedDataset(database: Database, totalsRead?: TotalsRead): Dataset {
  const readEntity = batchedReader(entitiesOf(database));
  const relistings = new Relistings(database);
  return {
    hosts: async () => [...(await lastUploads(database)).keys()],
    async items(type, host, id) {
      const entity = await readEntity(entityKey(type, host, id));
      if (!entity) return [];
      const items = resolveEntity(type, host, entity.body);
      if (!type.relisting) return items;
      // All of a listing's facts are provisional.
      const listings = entity.body.sources.filter(
        ({ path, facts }) => facts.length === 0 && !path.startsWith(joinPath("")),
      );
      const paths = [...new Set(listings.map(({ path }) => path))];
      return Promise.all(items.map((item) => relistings.applied(type, host, id, item, paths)));
    },
    async rows(type, host, range) {
      const page = await listEntities(database, type, host, range);
      const usage = type.relisting?.usage;
      if (!usage || range.brief) return page;
      const entries = page.entries.map(async ({ id, row }) => {
        const job = row as ListedJob & Record<string, unknown>;
        const moves = job.state === "Running" && usage.some((name) => job[name] !== null);
        return { id, row: moves ? await relistings.applied(type, host, id, row, job.files) : row };
      });
      return { ...page, entries: await Promise.all(entries) };
    },
    totals: (aggregate, query) => readTotals(database, aggregate, query, totalsRead),
    statedCores: async (host) => (await getHostSettings(database, host)).cores ?? null,
    refillingHosts: () => refillingHosts(database),
    files: (host, range) => listFileRecords(database, host, range),
  };
}
