import { compareText, naturalKey } from "../../core/entity.ts";
import { groupBy } from "../../core/rows.ts";
import { entityTypeNamed } from "../../systems/index.ts";
import { inParallel } from "../../util/concurrency.ts";
import {
  type ChangeCount,
  type ChangeScope,
  type NetMove,
  putCounts,
  putMoves,
  type TickCounts,
} from "../store/changes.ts";
import type { Rollup } from "../store/rollups.ts";
import type { Database } from "../store/table.ts";

interface Net {
  type: string;
  id: string;
  state: string;
  count: number;
  /** Of the entity's latest change that touched this state. */
  version: number;
  at: number | null;
}

interface ScopeMoves {
  scope: ChangeScope & { host: string };
  nets: Map<string, Net>;
}

/** A job that enters and leaves a state within one tick cancels out: what is left is the difference of two sets. */
function netByScope(rollups: readonly Rollup[]): ScopeMoves[] {
  const scopes = new Map<string, ScopeMoves>();
  const netsOf = (scope: ScopeMoves["scope"]) => {
    const name = `${scope.changeFeed}/${scope.host}/${scope.group ?? ""}`;
    const known = scopes.get(name) ?? { scope, nets: new Map<string, Net>() };
    scopes.set(name, known);
    return known.nets;
  };
  for (const { host, subjects } of rollups) {
    for (const [type, entityId, version, moves] of subjects) {
      const { changeFeed } = entityTypeNamed(type);
      if (changeFeed === null) continue;
      for (const [state, group, sign, at, id = entityId] of moves) {
        for (const nets of group
          ? [netsOf({ changeFeed, host }), netsOf({ changeFeed, host, group })]
          : [netsOf({ changeFeed, host })]) {
          const key = `${type}\0${naturalKey(entityId)}\0${state}`;
          const net = nets.get(key) ?? { type, id, state, count: 0, version, at };
          nets.set(key, { ...net, count: net.count + sign, ...(version > net.version ? { id, version, at } : {}) });
        }
      }
    }
  }
  return [...scopes].sort(([a], [b]) => compareText(a, b)).map(([, scope]) => scope);
}

/** Sorted, so that another worker cuts the list into the same stored items. */
function movesOf(nets: ReadonlyMap<string, Net>): NetMove[] {
  return [...nets]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, { type, id, state, count, at }]) =>
      Array.from({ length: Math.abs(count) }, (): NetMove => [type, id, state, count > 0 ? 1 : -1, at]),
    );
}

function countsOf(host: string, moves: readonly NetMove[]): ChangeCount[] {
  return groupBy(moves, ([type, , state]) => [type, state]).map((group) => {
    const [[type, , state], entered] = [group[0], group.filter(([, , , sign]) => sign > 0).length];
    return [host, type, state, entered, group.length - entered];
  });
}

/** Stores a tick's Entered and Exited: for each host and group with their lists, then for all hosts together. */
export async function recordChanges(database: Database, tick: Omit<TickCounts, "counts">, rollups: readonly Rollup[]) {
  const changed = netByScope(rollups)
    .map(({ scope, nets }) => ({ scope, moves: movesOf(nets) }))
    .filter(({ moves }) => moves.length > 0)
    .map(({ scope, moves }) => ({ scope, moves, counts: countsOf(scope.host, moves) }));
  await inParallel(
    changed,
    async ({ scope, moves, counts }) => {
      await putMoves(database, scope, tick, moves);
      await putCounts(database, scope, { ...tick, counts });
    },
    8,
  );
  for (const changeFeed of new Set(changed.map(({ scope }) => scope.changeFeed))) {
    const counts = changed.flatMap(({ scope, counts }) =>
      scope.changeFeed === changeFeed && !scope.group ? counts : [],
    );
    await putCounts(database, { changeFeed }, { ...tick, counts });
  }
}
