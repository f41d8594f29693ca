import { supportingType } from "./support.ts";
import type { Role } from "./workflow.ts";

export interface IdEntry {
  role: Role;
  /** It has a `wf_uuid`, so that another directory with its id is the same workflow. */
  unique: boolean;
  /** The copy with the highest is the one shown. */
  rank: number;
}

/** Finds a workflow's key from its id. Its own id is made of both. */
export const WORKFLOW_IDS = supportingType<IdEntry, IdEntry, IdEntry>({
  name: "workflow-id",
  resolve: (_id, sources) => sources.flatMap(({ facts }) => facts).slice(-1),
  row: (entry) => entry,
});

export interface ParentLink {
  node: string;
  /** A submit file knows its workflow's `wf_uuid`; a DAG file knows its key. */
  uuid: string | null;
  key: string | null;
}

/** The node that runs a DAG, by the DAG's path on the submit host. */
export const PARENT_LINKS = supportingType<ParentLink, ParentLink>({
  name: "workflow-parent",
  resolve: (_id, sources) => sources.flatMap(({ facts }) => facts).slice(-1),
});
