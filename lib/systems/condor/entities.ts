import type { EntityType } from "../../core/entity.ts";
import { defineJobType, type JobType } from "../../core/job-type.ts";
import { CONDOR_RULES } from "./job-rules.ts";
import { CLUSTER_SUBMIT } from "./model/codes.ts";
import type { CondorEvent } from "./model/events.ts";
import { type CondorFact, isJobAd } from "./model/job-ad.ts";
import { mergeSources } from "./model/merge.ts";
import { compactFacts, resolveJobs } from "./model/resolve.ts";
import { PackedEvents } from "./model/store/packed-events.ts";

export const CONDOR_JOBS: JobType<CondorFact> = {
  ...defineJobType<CondorFact>({
    hasUnmadeJobs: (reading) => [...reading.items(CONDOR_CLUSTERS)].some(({ isOpen }) => isOpen),
    system: "condor",
    rules: CONDOR_RULES,
    compact: compactFacts,
    resolve: resolveJobs,
    createStore: () => new PackedEvents(),
  }),
  isSelfContained: isJobAd,
};

/** A cluster whose jobs are made a few at a time (late materialization). */
export interface Cluster {
  id: string;
  /** More jobs will come. */
  isOpen: boolean;
  files: string[];
}

export const CONDOR_CLUSTERS: EntityType<CondorEvent, Cluster, Pick<Cluster, "id" | "isOpen">> = {
  name: "condor-cluster",
  system: "condor",
  states: [],
  changeFeed: null,
  listing: "by-id",
  aggregates: [],
  resolve: (id, sources) =>
    mergeSources(sources).map(({ events, files }) => ({ id, isOpen: events.at(-1)?.code === CLUSTER_SUBMIT, files })),
  status: ({ isOpen, files }) => ({ state: null, since: null, activeFiles: isOpen ? files : [] }),
  row: ({ id, isOpen }) => ({ id, isOpen }),
};
