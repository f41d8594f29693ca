import type { ChangeFilters } from "../core/activity.ts";
import { QueryError } from "../core/dataset.ts";
import type { EntityType } from "../core/entity.ts";
import { JOBS_FEED } from "../core/job-type.ts";
import { ENTITY_TYPES } from "../systems/index.ts";

/** The types whose Entered and Exited are asked for. They share one feed. */
export function typesInFeed({ host, system, group }: ChangeFilters): EntityType[] {
  if (group !== undefined && host === undefined) throw new QueryError("group needs host");
  return ENTITY_TYPES.filter((type) =>
    system ? type.system === system && type.changeFeed : type.changeFeed === JOBS_FEED,
  );
}
