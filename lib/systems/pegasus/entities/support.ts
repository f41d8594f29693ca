import type { EntityType, Source } from "../../../core/entity.ts";

export const SYSTEM = "pegasus";

type SupportParts<Fact, Item, Row> = Pick<EntityType<Fact, Item, Row>, "name" | "resolve"> &
  Partial<Pick<EntityType<Fact, Item, Row>, "row" | "compact">>;

/** An entity type that only helps to join files: it has no states, and is listed only if it has a `row`. */
export function supportingType<Fact, Item, Row = null>(
  parts: SupportParts<Fact, Item, Row>,
): EntityType<Fact, Item, Row> {
  return {
    system: SYSTEM,
    states: [],
    changeFeed: null,
    listing: parts.row ? "by-id" : "by-state",
    aggregates: [],
    status: () => ({ state: null, since: null, activeFiles: [] }),
    row: () => null as Row,
    ...parts,
  };
}

/** Of each path, the newest version. */
export function newestVersions<Fact>(sources: readonly Source<Fact>[]): Source<Fact>[] {
  return sources.filter((source, index) => sources[index + 1]?.path !== source.path);
}

export type OfType<Fact, Type> = Extract<Fact, { type: Type }>;

export function factsOfType<Fact extends { type: string }, Type extends Fact["type"]>(
  sources: readonly Source<Fact>[],
  type: Type,
): OfType<Fact, Type>[] {
  return sources.flatMap(({ facts }) => facts.filter((fact): fact is OfType<Fact, Type> => fact.type === type));
}

/** Later parts win. */
export function mergeParts<Part extends object>(parts: readonly Part[]): Partial<Part> {
  const merged: Partial<Part> = {};
  for (const part of parts) Object.assign(merged, part);
  return merged;
}
