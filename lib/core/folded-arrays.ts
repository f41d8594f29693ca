import type { Job } from "./job.ts";
import type { AddToTotals, Aggregate } from "./totals.ts";

/** Holds only the live arrays whose waiting tasks the logs give in one line, and how many jobs the counts lack by that. */
export const FOLDED_ARRAYS = {
  name: "folded-arrays",
  dimensions: ["system", "id"],
  measures: ["uncounted", "submitted"],
  periods: ["all"],
  shards: 1,
} as const satisfies Aggregate;

export function addFoldedArray({ system, id, submitted }: Job, uncounted: number, add: AddToTotals): void {
  if (uncounted > 0) add(FOLDED_ARRAYS, 0, { system, id }, { uncounted, submitted: submitted ?? 0 });
}
