import type { EntityType } from "../../core/entity.ts";
import { addItem } from "../../core/item-aggregates.ts";
import type { AddToTotals } from "../../core/totals.ts";
import { TotalsDelta } from "../../core/totals-delta.ts";
import { RUNS_WITHOUT_GPU_FACTS, USAGE } from "../../core/usage-aggregates.ts";
import type { Change, Move, StoredEntity } from "../store/entities.ts";

type Summary = Pick<StoredEntity, "states" | "pages">;

const everyAggregate = () => true;

/** What an entity's items add to the reports now, and how that differs from what they added before. */
export function summarize(
  kind: EntityType,
  entityId: string,
  items: readonly unknown[],
  before: Summary | undefined,
  lacksGpus = false,
): { summary: Summary; difference: Pick<Change, "moves" | "pages"> } {
  const delta = new TotalsDelta();
  const add: AddToTotals = (aggregate, time, ...rest) => {
    delta.add(aggregate, time, ...rest);
    if (lacksGpus && aggregate.name === USAGE.name) delta.add(RUNS_WITHOUT_GPU_FACTS, time, kind, { runs: 1 });
  };
  const states: Summary["states"] = [];
  const left = [...(before?.states ?? [])];
  const moves: Move[] = [];
  let latest: number | null = null;
  for (const item of items) {
    addItem(kind, item, add, everyAggregate);
    const { state, since, group = null, id = entityId } = kind.status(item);
    latest = since;
    if (state === null || kind.changeFeed === null) continue;
    const ownId: [string?] = id === entityId ? [] : [id];
    states.push([state, group, ...ownId]);
    const stayed = left.findIndex((old) => old[0] === state && old[1] === group);
    if (stayed === -1) moves.push([state, group, 1, since, ...ownId]);
    else left.splice(stayed, 1);
  }
  for (const [state, group, ...ownId] of left) moves.push([state, group, -1, latest, ...ownId]);
  const pages = delta.toPages();
  const added = before ? delta.addPages(before.pages, -1).toPages() : pages;
  return { summary: { states, pages }, difference: { moves, pages: added } };
}
