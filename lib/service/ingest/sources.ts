import { compareSources, type EntityType } from "../../core/entity.ts";
import { joinPath } from "../../core/system.ts";
import type { BatchSource, EntityUpdate } from "../store/cursors.ts";
import type { StoredSource } from "../store/entities.ts";

function isReplaced(stored: StoredSource, source: BatchSource): boolean {
  if (source.rebuilds && stored.rereads < source.rereads && !stored.path.startsWith(joinPath(""))) return true;
  const earlier = stored.path === source.path && stored.version < source.version;
  return earlier && stored.version >= (source.replacesFrom ?? Infinity);
}

/** An earlier version of a file adds nothing if a later one begins with the same facts. */
function isRepeatedBy(earlier: StoredSource, later: StoredSource): boolean {
  if (earlier.path !== later.path || earlier.version >= later.version) return false;
  const facts = earlier.facts.concat(earlier.tail);
  return JSON.stringify(facts) === JSON.stringify(later.facts.slice(0, facts.length));
}

/** The newest source's provisional facts are left out: they may be withdrawn, so must not displace any other. */
function compacted(kind: EntityType, sources: readonly StoredSource[], newest: StoredSource): StoredSource[] {
  const offered = sources
    .map((source) => ({ ...source, facts: source === newest ? source.facts : source.facts.concat(source.tail) }))
    .filter(({ facts }) => facts.length > 0);
  const kept = offered.length > 0 && kind.compact ? kind.compact(offered) : offered;
  return sources.map((source) => {
    const facts = kept.find((candidate) => compareSources(candidate, source) === 0)?.facts ?? [];
    if (source === newest || source.tail.length === 0) return { ...source, facts };
    const lasting = new Set(source.facts);
    return { ...source, facts: facts.filter((f) => lasting.has(f)), tail: facts.filter((f) => !lasting.has(f)) };
  });
}

/** An entity's sources once an update has been added. */
export function withUpdate(
  kind: EntityType,
  sources: readonly StoredSource[],
  source: BatchSource,
  update: Pick<EntityUpdate, "facts" | "tail">,
): StoredSource[] {
  const { path, version, rereads } = source;
  const own = sources.find((stored) => compareSources(stored, source) === 0);
  const grown = {
    path,
    version,
    rereads,
    facts: own ? own.facts.concat(update.facts) : update.facts,
    tail: update.tail,
    format: own?.format,
  };
  const others = sources.filter((other) => other !== own && !isReplaced(other, source) && !isRepeatedBy(other, grown));
  const all = [...others, grown].sort(compareSources);
  return (kind.compact ? compacted(kind, all, grown) : all).filter(({ facts, tail }) => facts.length + tail.length > 0);
}
