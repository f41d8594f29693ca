/** What a record or a snapshot says of a job. It is stored, so whatever is not known is left out. */
export interface JobValues {
  /** The server's domain, if the id was written with it, such as `.example.org`. */
  domain?: string;
  user?: string;
  group?: string;
  account?: string;
  queue?: string;
  name?: string;
  machine?: string;
  cores?: number;
  /** 0 if none is named. Facts stored in format 1 lack it. */
  gpus?: number;
  ctime?: number;
  qtime?: number;
  /** 0 is Torque's mark of a job that never ran. */
  start?: number;
  end?: number;
  exit?: number;
  wall?: number;
  cpu?: number;
  memoryKb?: number;
  virtualKb?: number;
  wallAsked?: number;
  memoryAskedKb?: number;
}

/** One accounting record of a job. A new field also goes in `store.ts`. */
export interface JobRecord extends JobValues {
  /** The record's letter, but `C held` for a checkpoint that stopped the job. */
  type: string;
  /** The stamp, read in the file's zone, and that zone's offset then. */
  at: number;
  utcOffset?: number;
  /** The first stamp of its file, which orders files. */
  fileStart: number;
  /** The line had no ending yet, so it may be cut short. */
  unended?: true;
  /** Why a D or A record removed the job. */
  reason?: string;
}

/** Records of one shape keep V8's fast paths. JSON leaves out what stays undefined. */
export function blankRecord(type: string): JobRecord {
  const none = undefined;
  // biome-ignore format: a list of names
  return {
    type, at: 0, fileStart: 0, utcOffset: none, domain: none, user: none, group: none, account: none, queue: none,
    name: none, machine: none, cores: none, gpus: none, ctime: none, qtime: none, start: none, end: none, exit: none, wall: none,
    cpu: none, memoryKb: none, virtualKb: none, wallAsked: none, memoryAskedKb: none,
  };
}

export type LiveState = "Idle" | "Held" | "Running" | "Completed" | "Removed";

/** A job as one `qstat` snapshot lists it. */
export interface QstatJob extends JobValues {
  type: "listed";
  at: number;
  state: LiveState;
  mtime?: number;
  /** Why it is held, or still waits. */
  comment?: string;
  estimatedStart?: number;
  /** Of an array that is listed by its parent alone. */
  waitingSubjobs?: number;
  /** From a table, whose names may be cut. */
  abridged?: true;
  /** `out` is the entry that a moved job leaves behind, and `in` its entry at a server other than its first. */
  moved?: "in" | "out";
}

/** One version of a snapshot file. */
export interface SnapshotRef {
  at: number;
  path: string;
  version: number;
}

/** The first whole snapshot of the job's server that came after its last listed. */
export interface Absence extends SnapshotRef {
  type: "unlisted";
  /** The time of that last listing, which the service may not have stored with the job. */
  listedAt?: number;
}

export type JobFact = JobRecord | QstatJob | Absence;

export const HOLDING_CHECKPOINT = "C held";

/** Records that only a running job can cause. */
export function showsRunning(type: string): boolean {
  return type.length === 1 && "Czrsuce".includes(type);
}

export function isMain(type: string): boolean {
  return type === "Q" || type === "S" || type === "R" || type === "E";
}

export function isStart(type: string): boolean {
  return type === "S" || type === "T";
}

export function isRemoval(type: string): boolean {
  return type === "D" || type === "A" || type === "M";
}

/** The epoch attribute that names the same moment as the record's stamp. */
export function stampEpoch(record: JobRecord): number | undefined {
  const { type } = record;
  return (type === "Q" ? record.qtime : type === "S" ? record.start : isMain(type) ? record.end : 0) || undefined;
}

/** Converts an epoch attribute to the clock of the stamps. The two differ when the log is read in the wrong zone. */
export function onStampClock(record: JobRecord, attribute: number | undefined): number | undefined {
  const anchor = stampEpoch(record);
  return anchor && attribute ? record.at - (anchor - attribute) : undefined;
}

const QUARTER_HOUR = 900;
const MAX_DELAY_SECONDS = 60;

/** `seconds` rounded to a quarter of an hour, or null if it is too far from one to be a zone's offset. */
export function asZoneOffset(seconds: number): number | null {
  const offset = Math.round(seconds / QUARTER_HOUR) * QUARTER_HOUR + 0;
  return Math.abs(seconds - offset) <= MAX_DELAY_SECONDS ? offset : null;
}

/** Two files of one second may be parts of one listing, so neither is newer. Two versions of one file are in order. */
export function isNewer(a: SnapshotRef, b: SnapshotRef): boolean {
  return a.at > b.at || (a.at === b.at && a.path === b.path && a.version > b.version);
}
