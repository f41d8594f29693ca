import { createHash } from "node:crypto";
import { splitAttempts } from "../model/attempts.ts";
import type { NodeEvent } from "../model/events.ts";
import { mergeVersions } from "../model/merge.ts";
import { supportingType } from "./support.ts";

export interface JobstateNode {
  attempts: NodeEvent[][];
  /** Tells, from a list, whether the node's workflow already has these events. */
  digest: string;
}

export function digestOf(text: string, length: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, length);
}

/** One node's lines in one `jobstate.log`, by the log's path and the node's name. A join hands them to the node. */
export const JOBSTATE_NODES = supportingType<NodeEvent, JobstateNode, string>({
  name: "workflow-jobstate",
  resolve(_id, sources) {
    const attempts = mergeVersions(sources.map(({ facts }) => splitAttempts(facts)));
    return [{ attempts, digest: digestOf(JSON.stringify(attempts), 16) }];
  },
  row: ({ digest }) => digest,
});
