import * as s from "./schema.ts";

const CAVEAT = s.object({
  kind: s.text("Such as `missing-days`"),
  host: s.textOrNull(),
  message: s.text("Names the days or files, and the cure"),
});
export type Caveat = s.Infer<typeof CAVEAT>;

/** An answer that has this field gets `--strict` from its command, which also prints each caveat. */
export const CAVEATS = s.list(CAVEAT, "What the answer lacks; empty when the input is whole");
