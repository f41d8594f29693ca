import type { AddToTotals, Aggregate } from "../../../core/totals.ts";

/** Rows: workflow key. Samples are the names of nodes. */
export const FAILED_ATTEMPTS: Aggregate = { name: "workflow-badput", periods: ["day"], shards: 4 };

/** `seconds` is how long its job ran as DAGMan saw it, or null if it never did. */
export function addFailedAttempt(
  post: AddToTotals,
  workflow: string,
  node: string,
  at: number,
  seconds: number | null,
): void {
  post(FAILED_ATTEMPTS, at, [workflow], { attempts: 1, lost: Math.round(seconds ?? 0) }, node);
}
