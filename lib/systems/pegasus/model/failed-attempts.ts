import type { AddToTotals, Aggregate } from "../../../core/totals.ts";

/** By the key of the workflow. Samples are the names of nodes. */
export const FAILED_ATTEMPTS = {
  name: "workflow-badput",
  dimensions: ["workflow"],
  measures: ["attempts", "lost"],
  periods: ["day"],
  shards: 4,
} as const satisfies Aggregate;

/** `seconds` is how long its job ran as DAGMan saw it, or null if it never did. */
export function addFailedAttempt(
  add: AddToTotals,
  workflow: string,
  node: string,
  at: number,
  seconds: number | null,
): void {
  add(FAILED_ATTEMPTS, at, { workflow }, { attempts: 1, lost: Math.round(seconds ?? 0) }, node);
}
