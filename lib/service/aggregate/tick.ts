import { type Group, groupBy } from "../../core/rows.ts";
import type { EntityRef } from "../../core/system.ts";
import { TotalsDelta } from "../../core/totals-delta.ts";
import { inParallel } from "../../util/concurrency.ts";
import type { Services } from "../services.ts";
import { METRICS } from "../settings.ts";
import { getRollups, markTaken, type Rollup, type StoredRollup } from "../store/rollups.ts";
import { closeTick, lastTick, openTick, type StoredTick } from "../store/ticks.ts";
import { addToTotals } from "./add-to-totals.ts";
import type { TickNews, TickStep } from "./hooks.ts";
import { runJoins } from "./joins.ts";
import { recordChanges } from "./record-changes.ts";
import { selectRollups, type TickLimits } from "./select.ts";

function changedEntities(rollups: readonly Rollup[]): TickNews["changed"] {
  const ofHost = (own: readonly Rollup[]) => {
    const refs = own
      .flatMap((rollup) => rollup.subjects)
      .map(([kind, id]): [string, EntityRef] => [`${kind}/${id}`, { kind, id }]);
    return [...new Map(refs).values()];
  };
  return new Map(groupBy(rollups, ({ host }) => host).map((own) => [own[0].host, ofHost(own)]));
}

async function takeRollups(
  services: Services,
  tick: StoredTick,
  rollups: readonly Rollup[],
  limits: TickLimits,
  steps: readonly TickStep[],
) {
  const { number, at } = tick.body;
  const addHost = (own: Group<Rollup>) => {
    const delta = new TotalsDelta();
    for (const { pages } of own) delta.addPages(pages);
    return addToTotals(services, number, own[0].host, delta.toPages());
  };
  await inParallel(
    groupBy(rollups, ({ host }) => host),
    addHost,
    4,
  );
  const { tickHistorySeconds } = services.settings;
  const expires = tickHistorySeconds ? at + Math.ceil(tickHistorySeconds) : undefined;
  await recordChanges(services, { tick: number, at, expires }, rollups);
  for (const [host, entities] of changedEntities(rollups))
    await runJoins(services, tick.body, host, entities, limits.joined);
  const changed = changedEntities(rollups.filter(({ refill }) => !refill));
  for (const step of steps) await step(services, { number, at, changed });
}

/** Null if another worker closed the tick first. */
async function finishTick(
  services: Services,
  tick: StoredTick,
  stored: readonly (StoredRollup | null)[],
  limits: TickLimits,
  steps: readonly TickStep[],
): Promise<StoredTick | null> {
  const untaken = stored.filter((rollup): rollup is StoredRollup & { body: Rollup } => Boolean(rollup?.body));
  // Marking comes last, so one tombstone among them means that all the rest of the tick has been done.
  if (untaken.length === stored.length) {
    const rollups = untaken.map(({ body }) => body);
    await takeRollups(services, tick, rollups, limits, steps);
  }
  await inParallel(untaken, (rollup) => markTaken(services, rollup));
  const closed = await closeTick(services, tick);
  if (closed) {
    services.count(METRICS.ticks);
    services.log.info("Tick closed", { tick: tick.body.number, rollups: stored.length });
  }
  return closed;
}

/** Finishes the open tick, or else runs a new one. False if there was nothing to do. */
export async function advance(services: Services, limits: TickLimits, steps: readonly TickStep[]): Promise<boolean> {
  // The last tick first: a list made before it closed could name rollups that it has taken.
  const last = await lastTick(services);
  if (last?.body.rollups) {
    await finishTick(services, last, await getRollups(services, last.body.rollups), limits, steps);
    return true;
  }
  const selected = await selectRollups(services, limits);
  if (selected.size === 0) return false;
  const tick = await openTick(services, last, Math.floor(services.now()), [...selected.keys()]);
  if (tick) await finishTick(services, tick, [...selected.values()], limits, steps);
  return true;
}
