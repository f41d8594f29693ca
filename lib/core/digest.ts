import type { Caveat } from "./caveat.ts";
import type { Scope } from "./dataset.ts";
import * as s from "./schema.ts";

export const NEWS = s.object({
  host: s.text(),
  system: s.text(),
  name: s.text("Of a task or a workflow"),
  owner: s.textOrNull(),
  at: s.int("When it was first seen so"),
  summary: s.text(),
});

export const TROUBLE = s.object({
  ...NEWS.fields,
  cause: s.text("The same words for all with that cause"),
  advice: s.text(),
  command: s.textOrNull("Quoted for a POSIX shell"),
  needsPerson: s.boolean("Running the command is not enough"),
});

export const PROGRESS = s.object({
  system: s.text(),
  noun: s.text("What `total` counts, such as `task`"),
  total: s.int(),
  finished: s.int(),
  jobsTotal: s.int(),
  jobsFinished: s.int(),
  period: s.orNull(s.object({ finished: s.int(), failed: s.int() }), "Its jobs that ended so in the period"),
  before: s.orNull(s.object({ finished: s.int(), failed: s.int() }), "And in the period before"),
});

export interface DigestScope extends Required<Scope> {
  owner?: string;
}

/** What a system of tasks or workflows adds to a digest. Jobs are covered by usage and the diagnosis. */
export interface SystemDigest {
  progress: s.Infer<typeof PROGRESS>;
  /** Within the period. */
  finished: s.Infer<typeof NEWS>[];
  /** All that needs its owner now, since whenever. */
  broken: s.Infer<typeof TROUBLE>[];
  caveats: Caveat[];
}
