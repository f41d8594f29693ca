import type { EntityType } from "../core/entity.ts";
import { FILE_FLAWS } from "../core/file-flaws.ts";
import { ACTIVE_FILES, STATE_COUNTS } from "../core/item-aggregates.ts";
import { JOBS_FEED, type JobType } from "../core/job-type.ts";
import type { KnownFormat, System } from "../core/system.ts";
import type { Aggregate } from "../core/totals.ts";
import { RUNS_WITHOUT_GPU_FACTS } from "../core/usage-aggregates.ts";
import { condor } from "./condor/index.ts";
import { crab } from "./crab/index.ts";
import { pbs } from "./pbs/index.ts";
import { pegasus } from "./pegasus/index.ts";
import { slurm } from "./slurm/index.ts";

export const SYSTEMS: readonly System[] = [condor, pbs, pegasus, crab, slurm];

export const ENTITY_TYPES: readonly EntityType[] = [...SYSTEMS.flatMap((system) => system.entities), FILE_FLAWS];

export const JOB_TYPES = ENTITY_TYPES.filter((kind): kind is JobType => kind.changeFeed === JOBS_FEED);

export const SYSTEM_NAMES = SYSTEMS.map(({ name }) => name);

export const JOB_SYSTEMS = JOB_TYPES.map(({ system }) => system);

/** `usage` began as a question about this system alone, and still is one by default wherever it has jobs. */
export const DEFAULT_USAGE_SYSTEM = pbs.name;

export const JOINS = SYSTEMS.flatMap(({ joins = [] }) => joins);

export const STATUS_COMMANDS = SYSTEMS.flatMap(({ statusCommands = [] }) => statusCommands);

const AGGREGATES = [
  STATE_COUNTS,
  ACTIVE_FILES,
  RUNS_WITHOUT_GPU_FACTS,
  ...ENTITY_TYPES.flatMap((kind) => kind.aggregates),
];

export const FORMATS: readonly KnownFormat[] = SYSTEMS.flatMap((system) =>
  system.formats.map((format) => ({ system, format })),
);

export function withoutInternalFiles(names: readonly string[]): string[] {
  const internal = new Set(SYSTEMS.flatMap((system) => system.internalFiles?.(names) ?? []));
  return names.filter((name) => !internal.has(name));
}

export function entityTypeNamed(name: string): EntityType {
  const kind = ENTITY_TYPES.find((candidate) => candidate.name === name);
  if (!kind) throw new Error(`Stored data holds a kind "${name}" that this version of jobtrail does not know`);
  return kind;
}

export function aggregateNamed(name: string): Aggregate | undefined {
  return AGGREGATES.find((aggregate) => aggregate.name === name);
}

export function formatNamed(name: string): KnownFormat | undefined {
  return FORMATS.find(({ format }) => format.name === name);
}
