import type { Book, Post } from "../../../core/totals.ts";

/** Rows: workflow key. Samples are the names of nodes. */
export const BADPUT_BOOK: Book = { name: "workflow-badput", periods: ["day"], shards: 4 };

/** `seconds` is how long its job ran as DAGMan saw it, or null if it never did. */
export function postFailedAttempt(
  post: Post,
  workflow: string,
  node: string,
  at: number,
  seconds: number | null,
): void {
  post(BADPUT_BOOK, at, [workflow], { attempts: 1, lost: Math.round(seconds ?? 0) }, node);
}
