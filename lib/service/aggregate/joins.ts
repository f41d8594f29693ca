import type { EntityRef, Join } from "../../core/system.ts";
import { JOINS } from "../../systems/index.ts";
import { runJoin } from "../ingest/derive.ts";
import type { Services } from "../services.ts";
import { putRollup, type Rollup, rollupId } from "../store/rollups.ts";
import type { Tick } from "../store/ticks.ts";

const isWatchedBy = ({ watches }: Join, { kind }: EntityRef) => watches.some(({ name }) => name === kind);

/**
 * Runs the joins on up to `limit` of a host's changed entities, so that a large workflow does not hold up every host's
 * reports. The rest go in a rollup that changes nothing, which brings them to the next tick and keeps the host pending.
 */
export async function runJoins(
  services: Services,
  tick: Tick,
  host: string,
  changed: readonly EntityRef[],
  limit: number,
) {
  const watched = changed.filter((entity) => JOINS.some((join) => isWatchedBy(join, entity)));
  let left = watched.splice(limit);
  for (const join of JOINS) {
    const own = watched.filter((entity) => isWatchedBy(join, entity));
    if (own.length > 0) left = left.concat(await runJoin(services, join, host, own, limit));
  }
  if (left.length === 0) return;
  const subjects = left.map(({ kind, id }): Rollup["subjects"][number] => [kind, id, 0, []]);
  // If another worker has put this first, that worker has also done all that its rollup leaves out.
  await putRollup(services, rollupId(`joins/${host}`, tick.number), tick.at, {
    host,
    after: [],
    subjects,
    pages: [],
    refill: true,
  });
}
