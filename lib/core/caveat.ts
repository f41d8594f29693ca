import * as s from "./schema.ts";
import type { Window } from "./totals.ts";

const CAVEAT = s.object({
  kind: s.text("Such as `missing-days`"),
  host: s.textOrNull(),
  message: s.text("Names the days or files, and the cure"),
});
export type Caveat = s.Infer<typeof CAVEAT>;

/** An answer that has this field gets `--strict` from its command, which also prints each caveat. */
export const CAVEATS = s.list(CAVEAT, "What the answer lacks; empty when the input is whole");

export const FIRST_PAGE_CAVEATS = s.describe(CAVEATS, "What the answer lacks. Only the first page has them");

/** The part of the logs that an answer rests on. */
export interface Basis {
  /** By default, all. */
  systems?: readonly string[];
  window?: Window;
  /** The answer counts the jobs that were waiting at this time. */
  waitingAt?: number;
  /** Only the files in this one's folder and below. It is looked up only if some file has a flaw. */
  beside?(): Promise<{ host: string; path: string } | null>;
}
